#include "scf/band_convergence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/timer.hpp"
#include "scf/initial_guess.hpp"
#include "scf/scf.hpp"

namespace swell {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The tolerances for the next pass; infinite in the blocks that are finished.
std::vector<double> next_tolerances(const Basis& basis, const Bands& bands, Index n_wanted,
                                    const std::vector<double>& targets,
                                    const std::vector<double>& gains) {
  const std::vector<double> levels = band_table(basis, bands.eigenvalues);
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

/// Makes passes until no band gains more than its target. `gains` holds those of the last pass, or
/// infinities. Tables are [spin][k][band].
BandConvergence make_passes(const Hamiltonian& H, Bands& bands, Index n_wanted,
                            const std::vector<double>& targets, std::vector<double>& gains,
                            const std::function<bool()>& should_stop) {
  constexpr int max_passes = 40;
  BandConvergence result;
  for (int pass = 0;; ++pass) {
    const std::vector<double> tolerances =
        next_tolerances(H.basis(), bands, n_wanted, targets, gains);
    const Index n_idle = std::count(tolerances.begin(), tolerances.end(), infinity);
    result.n_unconverged = (std::ssize(tolerances) - n_idle) / bands.eigenvalues.extent(0);
    if (result.n_unconverged == 0 || pass == max_passes || should_stop()) return result;
    EigensolverPass done = improve_bands(H, bands, tolerances);
    result.applications += done.applications;
    gains = std::move(done.gains);
  }
}

/// The blocks that have not converged, or whose buffer ends so close above the wanted bands that
/// it may have cut through a cluster of levels. Small gains prove nothing there.
std::vector<bool> doubtful_blocks(const Basis& basis, const Bands& bands, Index n_wanted,
                                  const std::vector<double>& tolerances) {
  constexpr double least_margin = 1e-3;
  const std::vector<double> levels = band_table(basis, bands.eigenvalues);
  const Index stride = bands.eigenvalues.extent(0);
  std::vector<bool> doubtful;
  for (Index first = 0; first < std::ssize(levels); first += stride) {
    const double margin = levels[first + stride - 1] - levels[first + n_wanted - 1];
    doubtful.push_back(tolerances[first] < infinity || margin < least_margin);
  }
  return doubtful;
}

}  // namespace

BandConvergence converge_bands(const Hamiltonian& H, Bands& bands, Index n_wanted, double target,
                               const std::function<bool()>& should_stop) {
  constexpr int max_enlargements = 5;
  const Index most_bands = H.basis().waves().smallest_dimension();
  std::vector<bool> doubtful(H.basis().waves().n_kpoints() * H.basis().n_spins(), true);
  double applications = 0;
  for (int round = 0;; ++round) {
    const Index n_bands = bands.eigenvalues.extent(0);
    const std::vector<double> targets(n_bands * doubtful.size(), target);
    std::vector<double> gains;
    for (const bool is_open : doubtful) gains.insert(gains.end(), n_bands, is_open ? infinity : 0);
    const BandConvergence done = make_passes(H, bands, n_wanted, targets, gains, should_stop);
    applications += done.applications;

    doubtful = doubtful_blocks(H.basis(), bands, n_wanted,
                               next_tolerances(H.basis(), bands, n_wanted, targets, gains));
    const bool is_sure = std::find(doubtful.begin(), doubtful.end(), true) == doubtful.end();
    if (is_sure || round == max_enlargements || should_stop()) {
      return {done.n_unconverged, applications};
    }
    const Index enlarged = std::min(n_bands + 4 + (n_bands - n_wanted) / 2, most_bands);
    if (enlarged > n_bands) bands = initial_bands(H, enlarged, std::move(bands.psi));
  }
}

void converge_empty_bands(ScfSolution& solution, const Calculation& calculation) {
  const Timer timer{solution.H->basis().executor(), "empty bands"};
  // pw.x leaves empty bands 1e-5 Ry off unless diago_full_acc is set.
  const double target = calculation.scf.accurate_empty_bands ? 1e-9 : 5e-6;
  std::vector<double> targets = solution.occupations.fillings;
  // The loop has seen to the occupied bands.
  for (double& entry : targets) entry = std::abs(entry) < 0.01 ? target : 1e5 * target;
  make_passes(*solution.H, solution.bands, calculation.electrons.n_bands, targets, solution.gains,
              [] { return false; });
  solution.eigenvalues = band_table(solution.H->basis(), solution.bands.eigenvalues);
}

}  // namespace swell
