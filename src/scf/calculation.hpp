// A ground-state problem with every default resolved, in Hartree atomic units.
#pragma once

#include <optional>
#include <vector>

#include "basis/batching.hpp"
#include "basis/discretization.hpp"
#include "crystal/crystal.hpp"
#include "crystal/symmetry.hpp"
#include "crystal/tetrahedra.hpp"
#include "hamiltonian/long_range.hpp"
#include "pseudo/species.hpp"
#include "xc/functional.hpp"

namespace swell {

enum class Smearing { none, gaussian, methfessel_paxton, marzari_vanderbilt, fermi_dirac };

struct Electrons {
  double count = 0;
  /// N↑ − N↓, if it is held fixed; each spin then has its own Fermi level.
  std::optional<double> magnetization;
  /// Per k-point and spin.
  int n_bands = 0;
  /// `none` fills the lowest bands at every k-point.
  Smearing smearing = Smearing::none;
  double smearing_width = 0;
  /// If present, these take the place of smearing.
  std::optional<Tetrahedra> tetrahedra;
};

struct ScfOptions {
  /// Of the estimated error in the total energy.
  double tolerance = 0.5e-6;
  int max_steps = 100;
  /// Converge empty bands as tightly as occupied ones.
  bool accurate_empty_bands = false;
  Precision precision = Precision::mixed;
};

/// `nscf` and `bands` keep the density of an earlier run. The k-points of `bands` do not sample the
/// zone, so nothing is occupied there.
enum class Task { scf, nscf, bands };

struct Calculation {
  Task task = Task::scf;
  Crystal crystal;
  std::vector<Species> species;
  Symmetry symmetry;
  Functional functional;
  Discretization discretization;
  Electrons electrons;
  ScfOptions scf;
  LongRange long_range;
  bool wants_forces = false;
  bool wants_stress = false;
  bool wants_potentials = false;
  /// Of the bands on the atomic orbitals.
  bool wants_projections = false;
};

}  // namespace swell
