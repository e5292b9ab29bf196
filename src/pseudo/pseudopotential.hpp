// One element's pseudopotential, in Hartree atomic units, whatever its source:
//
//   V = V_local(r) + Σ_ij D_ij Σ_m |β_i Y_lm⟩⟨β_j Y_lm|,
//   S = 1 + Σ_ij q_ij Σ_m |β_i Y_lm⟩⟨β_j Y_lm|.
//
// Every RadialFunction here spans the whole mesh, unless it is said to be empty.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/types.hpp"
#include "pseudo/radial_mesh.hpp"

namespace swell {

/// The highest l of a projector or an atomic orbital.
inline constexpr int max_angular_momentum = 3;

struct Projector {
  int l = 0;
  /// r β(r)
  RadialFunction r_beta;
};

struct AtomicOrbital {
  /// Such as "3D"; may be empty.
  std::string label;
  int l = 0;
  /// Electrons in the whole shell; never negative.
  double occupation = 0;
  /// r χ(r), with ⟨χ|S|χ⟩ = 1.
  RadialFunction r_chi;
  /// Solved for by swell, because the pseudopotential came without orbitals.
  bool computed = false;
};

/// The multipole L of the augmentation charge of projectors i ≤ j.
struct AugmentationChannel {
  int i = 0;
  int j = 0;
  /// L
  int l = 0;
  /// r² Q_ij^L(r)
  RadialFunction r2_q;
};

struct Augmentation {
  /// Every i ≤ j and L = |l_i − l_j|, …, l_i + l_j in steps of 2, ordered by i, then j, then L.
  std::vector<AugmentationChannel> channels;
  /// q_ij = ∫ r² Q_ij^0 dr, n × n; zero between different l.
  std::vector<double> overlap;
};

/// What the one-centre terms need beyond the Augmentation. The mesh is logarithmic.
struct Paw {
  /// r φ_i(r) and r φ̃_i(r), one per projector. Like Q, they are zero from `cutoff_points` on.
  std::vector<RadialFunction> all_electron_waves;
  std::vector<RadialFunction> pseudo_waves;
  /// The small components of the all-electron waves; empty without spin-orbit coupling.
  std::vector<RadialFunction> small_waves;
  /// n_c(r), without 4πr².
  RadialFunction all_electron_core_density;
  /// Electrons in each projector's shell in the free atom.
  std::vector<double> occupations;
  /// One-centre densities are expanded up to this l.
  int l_max_rho = 0;
  /// The points inside the augmentation sphere.
  Index cutoff_points = 0;
  /// The frozen core's energy, which is no part of the total.
  double core_energy = 0;
};

struct Pseudopotential {
  /// The file's name without its folder, or a built-in name.
  std::string name;
  /// Where the file was read; empty for a built-in.
  std::string path;
  /// CRC-32 of the file's bytes, or of a built-in's parameters, as "crc32:" and 8 hex digits.
  std::string checksum;
  /// The chemical symbol, such as "Fe".
  std::string element;
  /// As the file spells it.
  std::string functional;
  /// Z
  double valence = 0;
  /// Zero where the file suggests none.
  double suggested_wave_cutoff = 0;
  double suggested_density_cutoff = 0;

  RadialMesh mesh;
  /// The points over which projectors and augmentation charges are integrated (pw.x's kkbeta).
  Index projector_points = 0;

  /// V_local(r), which tends to −Z/r.
  RadialFunction local_potential;
  std::vector<Projector> projectors;
  /// With spin-orbit coupling, the j = l ± ½ on which alone each projector acts; otherwise empty.
  std::vector<double> projector_j;
  /// D_ij, n × n and symmetric; zero between different l.
  std::vector<double> coupling;
  /// ρ_core(r), without 4πr²; empty without a core correction.
  RadialFunction core_density;
  /// 4πr² ρ(r) of the valence electrons. It need not integrate to Z.
  RadialFunction atomic_density;
  /// Empty only if the file has none, and is ultrasoft, PAW or of no known element.
  std::vector<AtomicOrbital> orbitals;

  /// Present for ultrasoft and PAW.
  std::optional<Augmentation> augmentation;
  std::optional<Paw> paw;

  int n_projectors() const { return static_cast<int>(projectors.size()); }
};

}  // namespace swell
