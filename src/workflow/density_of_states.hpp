// The density of states, in all and on each atomic orbital.
#pragma once

#include <vector>

#include "scf/calculation.hpp"
#include "scf/results.hpp"

namespace swell {

/// States per energy and cell, of both spins if the calculation has no spin. Each value is the mean
/// over one step about its energy, so even a flat band is counted in full.
struct DensityOfStates {
  /// Equally spaced.
  std::vector<double> energies;
  /// [spin][energy]
  std::vector<double> total;
  /// [spin][energy][orbital]; empty without projections.
  std::vector<double> projected;
};

/// With the calculation's tetrahedra or smearing; fixed occupations get a narrow Gaussian.
DensityOfStates density_of_states(const Calculation& calculation, const GroundState& state);

}  // namespace swell
