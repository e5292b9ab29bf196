#include "scf/band_convergence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/timer.hpp"
#include "scf/scf.hpp"

namespace swell {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The tolerances for the next pass; infinite in the blocks that are finished.
std::vector<double> next_tolerances(const Bands& bands, Index n_wanted,
                                    const std::vector<double>& targets,
                                    const std::vector<double>& gains) {
  const std::vector<double> levels = to_host(bands.eigenvalues);
  const Index stride = bands.eigenvalues.extent(0);
  std::vector<double> tolerances(levels.size());
  for (Index first = 0; first < std::ssize(levels); first += stride) {
    bool is_finished = true;
    for (Index i = first; i < first + stride; ++i) {
      // A buffer band that would need a thousand more such passes to come down stays where it is.
      const double height = levels[i] - levels[first + n_wanted - 1];
      const double target = std::max(targets[i], height / 1000);
      tolerances[i] = target / 10;
      is_finished &= gains[i] <= target;
    }
    if (is_finished) std::fill_n(tolerances.begin() + first, stride, infinity);
  }
  return tolerances;
}

}  // namespace

BandConvergence converge_bands(const Hamiltonian& H, Bands& bands, Index n_wanted,
                               const std::vector<double>& targets, std::vector<double>& gains,
                               const std::function<bool()>& should_stop) {
  constexpr int max_passes = 200;
  // Few bands are left, so iterations cost less than passes.
  constexpr Effort thorough{.max_iterations = 16, .relative_gain = 0.002};
  BandConvergence result;
  for (int pass = 0;; ++pass) {
    const std::vector<double> tolerances = next_tolerances(bands, n_wanted, targets, gains);
    const Index n_idle = std::count(tolerances.begin(), tolerances.end(), infinity);
    result.n_unconverged = (std::ssize(tolerances) - n_idle) / bands.eigenvalues.extent(0);
    if (result.n_unconverged == 0 || pass == max_passes || should_stop()) return result;
    EigensolverPass done = improve_bands(H, bands, tolerances, thorough);
    result.applications += done.applications;
    gains = std::move(done.gains);
  }
}

void converge_empty_bands(ScfSolution& solution, const Calculation& calculation) {
  const Timer timer{solution.H->basis().executor(), "empty bands"};
  // pw.x leaves empty bands 1e-5 Ry off unless diago_full_acc is set.
  const double target = calculation.scf.accurate_empty_bands ? 1e-9 : 5e-6;
  std::vector<double> targets = solution.occupations.fillings;
  // The loop has seen to the occupied bands.
  for (double& entry : targets) entry = std::abs(entry) < 0.01 ? target : 1e5 * target;
  converge_bands(*solution.H, solution.bands, calculation.electrons.n_bands, targets,
                 solution.gains);
  solution.eigenvalues = to_host(solution.bands.eigenvalues);
}

}  // namespace swell
