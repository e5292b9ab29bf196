// The shell of a species on which DFT+U acts.
#pragma once

#include <string>
#include <vector>

namespace swell {

/// What the occupations are projected on: the atomic orbitals, or their Löwdin orthonormal set.
enum class HubbardProjection { atomic, ortho_atomic };

struct HubbardShell {
  /// Takes the place of one eigenvalue of the occupations that the first SCF step finds.
  struct StartingEigenvalue {
    /// From 0, in ascending order.
    int rank = 0;
    int spin = 0;
    double value = 0;
  };

  /// Such as "3d".
  std::string name;
  /// Its place among the pseudopotential's orbitals.
  int orbital = 0;
  int l = 0;
  double U = 0;
  /// The same for all species.
  HubbardProjection projection = HubbardProjection::atomic;
  /// The electrons in the whole shell at the start.
  double occupation = 0;
  std::vector<StartingEigenvalue> starting_eigenvalues;

  int size() const { return 2 * l + 1; }
};

}  // namespace swell
