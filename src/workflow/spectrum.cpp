#include "workflow/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace swell {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The highest full and the lowest empty level at one k-point.
struct Edges {
  double below = -infinity;
  double above = infinity;
};

/// If the lowest `n_full` of the levels are full. Unless that is a whole number, there is no gap.
Edges edges_of(std::vector<double> levels, double n_full) {
  const Index n = std::lround(n_full);
  if (std::abs(n_full - static_cast<double>(n)) > 1e-8 || n > std::ssize(levels))
    return {infinity, -infinity};
  std::sort(levels.begin(), levels.end());
  return {n > 0 ? levels[n - 1] : -infinity, n < std::ssize(levels) ? levels[n] : infinity};
}

/// In an insulator, every k-point holds the same number of electrons.
Edges edges_at(const Calculation& calculation, const GroundState& state, Index k) {
  const Electrons& electrons = calculation.electrons;
  const auto levels_of = [&](Index spin) {
    const Index block = k + spin * std::ssize(calculation.discretization.kpoints);
    const auto first = state.eigenvalues.begin() + block * electrons.n_bands;
    return std::vector(first, first + electrons.n_bands);
  };
  std::vector<double> up = levels_of(0);
  if (calculation.discretization.n_spins == 1)
    return edges_of(up, electrons.count / calculation.discretization.band_capacity());
  const std::vector<double> down = levels_of(1);
  if (electrons.magnetization) {
    const Edges a = edges_of(up, (electrons.count + *electrons.magnetization) / 2);
    const Edges b = edges_of(down, (electrons.count - *electrons.magnetization) / 2);
    return {std::max(a.below, b.below), std::min(a.above, b.above)};
  }
  up.insert(up.end(), down.begin(), down.end());
  return edges_of(up, electrons.count);
}

}  // namespace

std::vector<double> without_buffer(const std::vector<double>& table, Index stride, Index n_bands) {
  std::vector<double> kept;
  for (Index i = 0; i < std::ssize(table); ++i) {
    if (i % stride < n_bands) kept.push_back(table[i]);
  }
  return kept;
}

void find_band_edges(GroundState& result) {
  for (std::size_t i = 0; i < result.eigenvalues.size(); ++i) {
    const double level = result.eigenvalues[i];
    if (result.occupations[i] > 0) {
      result.highest_occupied = std::max(level, result.highest_occupied.value_or(level));
    } else {
      result.lowest_unoccupied = std::min(level, result.lowest_unoccupied.value_or(level));
    }
  }
}

std::optional<BandGap> find_band_gap(const Calculation& calculation, const GroundState& state) {
  // Of k-points that differ by less than the eigenvalues' error, the first is named.
  constexpr double resolution = 1e-5;
  BandGap gap{.valence_top = -infinity, .conduction_bottom = infinity, .direct = infinity};
  for (int k = 0; k < std::ssize(calculation.discretization.kpoints); ++k) {
    const Edges edges = edges_at(calculation, state, k);
    if (edges.below > gap.valence_top + resolution) gap.valence_kpoint = k;
    if (edges.above < gap.conduction_bottom - resolution) gap.conduction_kpoint = k;
    gap.valence_top = std::max(gap.valence_top, edges.below);
    gap.conduction_bottom = std::min(gap.conduction_bottom, edges.above);
    gap.direct = std::min(gap.direct, edges.above - edges.below);
  }
  if (!std::isfinite(gap.width()) || gap.width() < 4 * resolution) return std::nullopt;
  return gap;
}

double filling_of_highest_band(const Calculation& calculation, const GroundState& state) {
  const Index n_bands = calculation.electrons.n_bands;
  double largest = 0;
  for (Index i = n_bands - 1; i < std::ssize(state.occupations); i += n_bands) {
    largest = std::max(largest, std::abs(state.occupations[i]));
  }
  return largest;
}

std::vector<OrbitalLabel> orbital_labels(const Calculation& calculation) {
  std::vector<OrbitalLabel> labels;
  const std::vector<Atom>& atoms = calculation.crystal.atoms;
  for (int atom = 0; atom < std::ssize(atoms); ++atom) {
    const auto& shells = calculation.species[atoms[atom].species].pseudo.orbitals;
    for (int shell = 0; shell < std::ssize(shells); ++shell) {
      const int l = shells[shell].l;
      for (int m = -l; m <= l; ++m) labels.push_back({atom, shell, l, m});
    }
  }
  return labels;
}

std::vector<double> loewdin_populations(const Calculation& calculation, const GroundState& state) {
  if (state.occupations.empty()) return {};
  const Discretization& discretization = calculation.discretization;
  const Index n_kpoints = std::ssize(discretization.kpoints);
  const Index n_orbitals = std::ssize(state.projections) / std::ssize(state.occupations);
  std::vector<double> populations(discretization.n_spins * n_orbitals);
  for (Index i = 0; i < std::ssize(state.occupations); ++i) {
    const Index block = i / calculation.electrons.n_bands;
    const double electrons = state.occupations[i] * discretization.band_capacity() *
                             discretization.kpoints[block % n_kpoints].weight;
    for (Index orbital = 0; orbital < n_orbitals; ++orbital) {
      populations[block / n_kpoints * n_orbitals + orbital] +=
          electrons * state.projections[i * n_orbitals + orbital];
    }
  }
  return populations;
}

}  // namespace swell
