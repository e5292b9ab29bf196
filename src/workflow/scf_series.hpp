// Ground states of one structure after another, for a caller that moves the atoms itself.
#pragma once

#include <memory>
#include <vector>

#include "core/executor.hpp"
#include "scf/calculation.hpp"
#include "scf/results.hpp"
#include "workflow/hooks.hpp"

namespace swell {

/// Keeps the latest solution on the device. Each calculation is solved in its own basis and with
/// its own symmetry, so it may differ from the last in anything: the past only gives a start, and
/// only to a nearby geometry of the same system.
class ScfSeries {
 public:
  virtual ~ScfSeries() = default;

  /// Gives the history and the energy. Throws InputError if the device lacks the memory. After an
  /// exception, or if the SCF has not converged, nothing is kept.
  virtual GroundState solve(Calculation calculation, const RunHooks& hooks) = 0;

  // The rest is of the latest solution, and throws ArgumentError if there is none.

  virtual std::vector<Vec3> forces() const = 0;
  virtual Mat3 stress() const = 0;
  /// All that find_ground_state gives. Its orbitals can be fetched until the next `solve`.
  virtual GroundState ground_state() = 0;
};

std::unique_ptr<ScfSeries> open_scf_series(const Executor& exec);

}  // namespace swell
