#include "workflow/density_of_states.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/gemm.hpp"
#include "scf/occupations.hpp"
#include "scf/tetrahedron_method.hpp"

namespace swell {
namespace {

/// Bin i is centred on i · step.
struct Bins {
  double step;
  Index first;
  Index count;

  static Bins covering(double step, double low, double high) {
    const Index first = std::lround(low / step);
    return {step, first, std::lround(high / step) - first + 1};
  }
  Bins within(double low, double high) const {
    const Bins other = covering(step, low, high);
    const Index from = std::max(first, other.first);
    return {step, from, std::min(end(), other.first + other.count) - from};
  }
  Index end() const { return first + count; }
  double lower_edge(Index bin) const { return (static_cast<double>(bin) - 0.5) * step; }
};

/// How one band's states are spread over energy.
class Broadening {
 public:
  explicit Broadening(const Calculation& calculation)
      : electrons_{calculation.electrons}, kpoints_{calculation.discretization.kpoints} {
    if (electrons_.smearing == Smearing::none) return;
    smearing_ = electrons_.smearing;
    width_ = electrons_.smearing_width;
  }

  /// Energies between which all of the band's states lie.
  std::pair<double, double> range(const BandOverZone& band) const {
    const auto [lowest, highest] = std::minmax_element(band.begin(), band.end());
    const double margin = electrons_.tetrahedra ? overshoot() * (*highest - *lowest) : tail();
    return {*lowest - margin, *highest + margin};
  }

  /// The share of the band that each k-point has in each bin, as [bin][k].
  std::vector<double> shares(const BandOverZone& band, Bins bins) const {
    std::vector<double> table(bins.count * band.size());
    const auto view = host_view(table).reshaped(band.size(), bins.count);
    if (electrons_.tetrahedra) {
      add_tetrahedra(band, bins, view);
    } else {
      add_smeared_levels(band, bins, view);
    }
    return table;
  }

 private:
  double tail() const { return width_ * (smearing_ == Smearing::fermi_dirac ? 20 : 5.5); }

  /// The negative coefficients of the optimized stencil sum to −0.23.
  double overshoot() const {
    return electrons_.tetrahedra->scheme == TetrahedronScheme::optimized ? 0.23 : 0;
  }

  void add_smeared_levels(const BandOverZone& band, Bins bins, MatrixView<double> table) const {
#pragma omp parallel for
    for (Index k = 0; k < std::ssize(band); ++k) {
      const auto below = [&](Index bin) {
        return smeared_step(smearing_, (bins.lower_edge(bin) - band[k]) / width_).occupation;
      };
      const Bins reached = bins.within(band[k] - tail(), band[k] + tail());
      for (Index bin = reached.first; bin < reached.end(); ++bin) {
        table(k, bin - bins.first) = kpoints_[k].weight * (below(bin + 1) - below(bin));
      }
    }
  }

  void add_tetrahedra(const BandOverZone& band, Bins bins, MatrixView<double> table) const {
    for (Index t = 0; t < electrons_.tetrahedra->size(); ++t) {
      const LinearBand piece{*electrons_.tetrahedra, t, band};
      // A flat piece may lie on the edge between two bins.
      const Bins reached = bins.within(piece.lowest() - 1e-9, piece.highest() + 1e-9);
      Corners below = piece.weights(bins.lower_edge(reached.first));
      for (Index bin = reached.first; bin < reached.end(); ++bin) {
        const Corners above = piece.weights(bins.lower_edge(bin + 1));
        Corners inside{};
        for (int i = 0; i < 4; ++i) inside[i] = above[i] - below[i];
        piece.add_to_kpoints(inside, &table(0, bin - bins.first));
        below = above;
      }
    }
  }

  const Electrons& electrons_;
  const std::vector<KPoint>& kpoints_;
  Smearing smearing_ = Smearing::gaussian;
  double width_ = 0.0025;
};

/// As [spin][band].
std::vector<BandOverZone> bands_over_zone(const Calculation& calculation,
                                          const std::vector<double>& eigenvalues) {
  const Index n_bands = calculation.electrons.n_bands;
  const Index per_spin = n_bands * std::ssize(calculation.discretization.kpoints);
  std::vector<BandOverZone> bands(n_bands * calculation.discretization.n_spins);
  for (Index i = 0; i < std::ssize(eigenvalues); ++i) {
    bands[i % n_bands + i / per_spin * n_bands].push_back(eigenvalues[i]);
  }
  return bands;
}

Bins choose_bins(const Broadening& broadening, const std::vector<BandOverZone>& bands) {
  constexpr double usual_step = 5e-4;
  constexpr double most_bins = 20'000;
  auto [low, high] = broadening.range(bands[0]);
  for (const BandOverZone& band : bands) {
    low = std::min(low, broadening.range(band).first);
    high = std::max(high, broadening.range(band).second);
  }
  const double step = usual_step * (1 + std::floor((high - low) / usual_step / most_bins));
  return Bins::covering(step, low - step, high + step);
}

}  // namespace

DensityOfStates density_of_states(const Calculation& calculation, const GroundState& state) {
  const Index n_spins = calculation.discretization.n_spins;
  const Index n_kpoints = std::ssize(calculation.discretization.kpoints);
  const Index n_bands = calculation.electrons.n_bands;
  const Index n_orbitals = std::ssize(state.projections) / std::ssize(state.eigenvalues);
  const Broadening broadening{calculation};
  const std::vector<BandOverZone> bands = bands_over_zone(calculation, state.eigenvalues);
  const Bins all = choose_bins(broadening, bands);
  const double factor = calculation.discretization.band_capacity() / all.step;

  DensityOfStates dos{.total = std::vector<double>(n_spins * all.count),
                      .projected = std::vector<double>(n_spins * all.count * n_orbitals)};
  for (Index bin = all.first; bin < all.end(); ++bin) {
    dos.energies.push_back(static_cast<double>(bin) * all.step);
  }
  const auto add = [&](Index spin, Index n, Bins bins) {
    const std::vector<double> shares = broadening.shares(bands[n + n_bands * spin], bins);
    const Index first = spin * all.count + bins.first - all.first;
    for (Index i = 0; i < std::ssize(shares); ++i) {
      dos.total[first + i / n_kpoints] += factor * shares[i];
    }
    if (n_orbitals == 0) return;
    const MatrixView<const double> projections{
        &state.projections[n_orbitals * (n + n_bands * n_kpoints * spin)],
        {n_orbitals, n_kpoints},
        {1, n_orbitals * n_bands},
        Memory::host};
    const auto projected = host_view(dos.projected).reshaped(n_orbitals, n_spins * all.count);
    linalg::gemm<double>(Executor::cpu(), linalg::Op::none, linalg::Op::none, factor, projections,
                         host_view(shares).reshaped(n_kpoints, bins.count), 1,
                         projected.slice(1, first, bins.count));
  };

  const Index bins_at_once = ceil_div(Index{1} << 22, n_kpoints);
  for (Index i = 0; i < std::ssize(bands); ++i) {
    const auto [low, high] = broadening.range(bands[i]);
    const Bins bins = all.within(low - all.step, high + all.step);
    for (Index first = bins.first; first < bins.end(); first += bins_at_once) {
      add(i / n_bands, i % n_bands, {all.step, first, std::min(bins_at_once, bins.end() - first)});
    }
  }
  return dos;
}

}  // namespace swell
