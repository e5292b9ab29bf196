// What a ground-state run found, on the host and in Hartree atomic units.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/complex.hpp"
#include "core/vec3.hpp"

namespace swell {

struct ScfStep {
  /// The Harris-Foulkes energy of the step's input density.
  double energy = 0;
  /// The estimated error of that energy.
  double accuracy = 0;
  /// Applications of the Hamiltonian per band.
  double applications = 0;
  /// ∫m and ∫|m|, in Bohr magnetons. The first is the length of `moment` if m is a vector.
  double magnetization = 0;
  double absolute_magnetization = 0;
  double seconds = 0;
  Vec3 moment{};
};

struct EnergyTerm {
  /// kinetic, local, nonlocal, hartree, xc, ewald or smearing (−TS).
  std::string name;
  double value = 0;
};

/// ρ(r) = Σ_G ρ(G) exp(iG·r). Only G with a first index ≥ 0 are listed, as ρ(−G) = ρ(G)*.
struct DensityCoefficients {
  std::vector<Int3> miller;
  /// [spin][G]: the total density; or ρ↑ and ρ↓; or ρ, m_x, m_y and m_z.
  std::vector<Complex<double>> values;
  /// [spin][element]: those of Density, if any potential is ultrasoft or PAW.
  std::vector<double> occupancies;
  /// Likewise, with DFT+U.
  std::vector<double> hubbard;
};

struct MixerStep {
  DensityCoefficients input;
  DensityCoefficients output;
};

/// The SCF steps that the mixer remembers, oldest first, fetched one at a time and by all ranks.
struct MixerHistory {
  int n_steps = 0;
  std::function<MixerStep(int step)> step;
};

/// ψ(r) = Ω^(−1/2) Σ_G c(G) exp(i(k+G)·r), with Σ|c|² = 1 over the whole sphere.
/// Real orbitals list one of each pair ±G.
struct OrbitalCoefficients {
  std::vector<Int3> miller;
  /// [band][G], or [band][up or down][G] for spinors.
  std::vector<Complex<double>> values;
};

/// Orbitals that lie elsewhere, on a device or in a file, and are fetched a few bands at a time.
struct OrbitalSource {
  Index n_bands = 0;
  std::function<OrbitalCoefficients(int spin, int k, Range bands)> fetch;

  explicit operator bool() const { return n_bands > 0; }
  /// All bands of one spin and k-point.
  OrbitalCoefficients operator()(int spin, int k) const { return fetch(spin, k, {0, n_bands}); }
};

/// An electron's electrostatic energy, averaged over each plane of the dense grid across one axis.
struct PlanarPotential {
  int axis = 0;
  std::vector<double> values;
  /// None if the vacuum holds a field; two, above and below the slab, if they can differ.
  std::vector<double> vacuum_levels;
};

struct GroundState {
  bool converged = false;
  /// Asked to stop before it converged.
  bool stopped = false;
  std::vector<ScfStep> history;

  /// The sum of the terms: with smearing, the free energy.
  double energy = 0;
  std::vector<EnergyTerm> terms;

  /// [spin][k][band]; a full band has occupation 1.
  std::vector<double> eigenvalues;
  std::vector<double> occupations;
  /// [spin][k][band][orbital], if asked for: see project_on_atoms.
  std::vector<double> projections;
  /// With smearing or tetrahedra: one, or one per spin if the magnetization is fixed.
  std::vector<double> fermi_levels;
  /// Without smearing; the second only if there are empty bands.
  std::optional<double> highest_occupied;
  std::optional<double> lowest_unoccupied;

  /// Cartesian. Present if asked for and converged, like the stress.
  std::vector<Vec3> forces;
  /// −(1/Ω) ∂E/∂ε, so that a third of its trace is the pressure.
  std::optional<Mat3> stress;

  /// For a slab.
  std::optional<PlanarPotential> planar_potential;
  /// If asked for: what the energy would gain without the periodic images.
  std::optional<double> makov_payne;

  /// Per k-point; half the sphere for real orbitals.
  std::vector<int> n_plane_waves;
  DensityCoefficients density;
  /// If asked for, on the density's G: V_local + V_Hartree, and that plus V_xc as [spin][G].
  std::vector<Complex<double>> electrostatic_potential;
  std::vector<Complex<double>> local_potential;
  /// They are on the device. Several ranks must all fetch them together, and the root gets them.
  OrbitalSource orbitals;

  /// If it has not converged: the input of the next step, and the steps that led there.
  DensityCoefficients next_density;
  MixerHistory mixer;
  /// Keeps alive what `orbitals` and `mixer` fetch from.
  std::shared_ptr<const void> storage;
};

}  // namespace swell
