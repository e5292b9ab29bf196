#include "scf/occupations.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "scf/tetrahedron_method.hpp"

namespace swell {
namespace {

/// A band that can hold electrons.
struct Level {
  Index index;
  int band;
  double energy;
  /// Its electrons when full.
  double capacity;
};

/// Levels that share a Fermi energy.
struct Reservoir {
  double electrons;
  std::vector<Level> levels;
};

std::vector<Reservoir> reservoirs(const std::vector<double>& eigenvalues,
                                  const Discretization& discretization,
                                  const Electrons& electrons) {
  std::vector<Reservoir> result{{electrons.count}};
  if (electrons.magnetization && discretization.n_spins == 2) {
    result = {{(electrons.count + *electrons.magnetization) / 2},
              {(electrons.count - *electrons.magnetization) / 2}};
  }
  const Index n_kpoints = std::ssize(discretization.kpoints);
  const Index n_blocks = n_kpoints * discretization.n_spins;
  const Index stride = std::ssize(eigenvalues) / n_blocks;
  for (Index block = 0; block < n_blocks; ++block) {
    Reservoir& reservoir = result[block / n_kpoints % result.size()];
    const double capacity =
        discretization.kpoints[block % n_kpoints].weight * discretization.band_capacity();
    for (int band = 0; band < electrons.n_bands; ++band) {
      const Index index = band + stride * block;
      reservoir.levels.push_back({index, band, eigenvalues[index], capacity});
    }
  }
  return result;
}

/// N(E_F) − N
double surplus(const Reservoir& reservoir, Smearing smearing, double width, double fermi_level) {
  double count = 0;
  for (const Level& level : reservoir.levels) {
    count +=
        level.capacity * smeared_step(smearing, (fermi_level - level.energy) / width).occupation;
  }
  return count - reservoir.electrons;
}

/// Small enough that the energy, which is of first order in the count, does not show it.
constexpr double count_tolerance = 1e-12;

double bisect(const Reservoir& reservoir, Smearing smearing, double width, double low,
              double high) {
  for (int step = 0; step < 100; ++step) {
    const double middle = (low + high) / 2;
    const double excess = surplus(reservoir, smearing, width, middle);
    if (std::abs(excess) < count_tolerance || middle == low || middle == high) return middle;
    (excess > 0 ? high : low) = middle;
  }
  return (low + high) / 2;
}

double find_fermi_level(const Reservoir& reservoir, Smearing smearing, double width) {
  const auto [lowest, highest] =
      std::minmax_element(reservoir.levels.begin(), reservoir.levels.end(),
                          [](const Level& a, const Level& b) { return a.energy < b.energy; });
  const bool is_monotonic = smearing == Smearing::gaussian || smearing == Smearing::fermi_dirac;
  const double root = bisect(reservoir, is_monotonic ? smearing : Smearing::gaussian, width,
                             lowest->energy - 40 * width, highest->energy + 40 * width);
  if (is_monotonic) return root;

  // The other schemes have several roots in a gap. Like pw.x, go downhill in |N(E_F) − N| from
  // the Gaussian root; if that ends short of a root, settle there unless it is 0.01 electrons off.
  const auto excess = [&](double level) { return surplus(reservoir, smearing, width, level); };
  double level = root;
  double here = excess(level);
  for (double step = width / 16; std::abs(here) > count_tolerance && step > 1e-9 * width;) {
    const double above = excess(level + step);
    const double below = excess(level - step);
    const double direction = above / here < below / here ? 1 : -1;
    const double there = direction > 0 ? above : below;
    if (there / here < 0) {
      const double next = level + direction * step;
      return bisect(reservoir, smearing, width, here < 0 ? level : next, here < 0 ? next : level);
    }
    if (there / here < 1) {
      level += direction * step;
      here = there;
    } else {
      step /= 4;
    }
  }
  return std::abs(here) < 0.01 ? level
                               : bisect(reservoir, smearing, width, lowest->energy - 40 * width,
                                        highest->energy + 40 * width);
}

/// Shares out the electrons of each group of degenerate bands at one k-point.
void average_degenerate(const std::vector<Level>& levels, std::vector<double>& fillings) {
  constexpr double degenerate = 0.5e-6;
  for (auto first = levels.begin(); first != levels.end();) {
    const auto last = std::find_if(first + 1, levels.end(), [&](const Level& level) {
      return level.band == 0 || level.energy - first->energy >= degenerate;
    });
    const auto group = fillings.begin() + first->index;
    const Index size = last - first;
    std::fill_n(group, size, std::accumulate(group, group + size, 0.0) / static_cast<double>(size));
    first = last;
  }
}

/// Writes the fillings of a reservoir's levels, and returns its Fermi level.
double fill_by_tetrahedra(const Reservoir& reservoir, const Discretization& discretization,
                          const Electrons& electrons, std::vector<double>& fillings) {
  const Index n_kpoints = std::ssize(discretization.kpoints);
  const Index n_bands = electrons.n_bands;
  std::vector<BandOverZone> bands(std::ssize(reservoir.levels) / n_kpoints);
  const auto band_of = [&](Index level) {
    return level % n_bands + level / (n_bands * n_kpoints) * n_bands;
  };
  for (Index i = 0; i < std::ssize(reservoir.levels); ++i) {
    bands[band_of(i)].push_back(reservoir.levels[i].energy);
  }
  const FermiSea sea = fill_bands(*electrons.tetrahedra, bands,
                                  reservoir.electrons / discretization.band_capacity());
  for (Index i = 0; i < std::ssize(reservoir.levels); ++i) {
    const Index k = i / n_bands % n_kpoints;
    fillings[reservoir.levels[i].index] =
        sea.weights[band_of(i)][k] / discretization.kpoints[k].weight;
  }
  if (electrons.tetrahedra->scheme != TetrahedronScheme::bloechl) {
    average_degenerate(reservoir.levels, fillings);
  }
  return sea.level;
}

}  // namespace

SmearedStep smeared_step(Smearing smearing, double x) {
  if (std::abs(x) > (smearing == Smearing::fermi_dirac ? 36 : 7.5)) return {x > 0 ? 1.0 : 0.0, 0};
  const auto gaussian = [](double y) { return std::exp(-y * y) * std::numbers::inv_sqrtpi; };
  switch (smearing) {
    case Smearing::gaussian:
      return {std::erfc(-x) / 2, -gaussian(x) / 2};
    case Smearing::methfessel_paxton:  // Phys. Rev. B 40, 3616 (1989), to first order
      return {(std::erfc(-x) + x * gaussian(x)) / 2, (2 * x * x - 1) * gaussian(x) / 4};
    case Smearing::marzari_vanderbilt: {  // Phys. Rev. Lett. 82, 3296 (1999)
      const double y = x - 1 / std::numbers::sqrt2;
      const double bump = gaussian(y) / std::numbers::sqrt2;
      return {std::erfc(-y) / 2 + bump, y * bump};
    }
    case Smearing::fermi_dirac: {
      const double full = 1 / (1 + std::exp(-x));
      const double empty = 1 / (1 + std::exp(x));
      return {full, full * std::log(full) + empty * std::log(empty)};
    }
    case Smearing::none:
      break;
  }
  return {x > 0 ? 1.0 : 0.0, 0};
}

Occupations occupy(const std::vector<double>& eigenvalues, const Discretization& discretization,
                   const Electrons& electrons) {
  Occupations result{.fillings = std::vector<double>(eigenvalues.size()),
                     .weights = std::vector<double>(eigenvalues.size())};
  const auto fill = [&](const Level& level, double filling) {
    result.fillings[level.index] = filling;
    result.weights[level.index] = filling * level.capacity;
  };
  const double width = electrons.smearing_width;
  for (const Reservoir& reservoir : reservoirs(eigenvalues, discretization, electrons)) {
    if (electrons.tetrahedra) {
      result.fermi_levels.push_back(
          fill_by_tetrahedra(reservoir, discretization, electrons, result.fillings));
      for (const Level& level : reservoir.levels) fill(level, result.fillings[level.index]);
      continue;
    }
    if (electrons.smearing == Smearing::none) {
      const double n_full = reservoir.electrons / discretization.band_capacity();
      for (const Level& level : reservoir.levels) fill(level, level.band + 0.5 < n_full ? 1 : 0);
      continue;
    }
    const double fermi_level = find_fermi_level(reservoir, electrons.smearing, width);
    result.fermi_levels.push_back(fermi_level);
    for (const Level& level : reservoir.levels) {
      const SmearedStep step =
          smeared_step(electrons.smearing, (fermi_level - level.energy) / width);
      fill(level, step.occupation);
      result.entropy_term += width * level.capacity * step.entropy;
    }
  }
  return result;
}

/// Always with a Gaussian, which is positive, and wide enough to reach across a coarse k-mesh.
std::vector<double> fermi_surface_weights(const std::vector<double>& eigenvalues,
                                          const Occupations& occupations,
                                          const Discretization& discretization,
                                          const Electrons& electrons) {
  if (occupations.fermi_levels.empty()) return {};
  const double spread = electrons.smearing == Smearing::fermi_dirac ? 2.3 : 1;
  const double width = std::max(spread * electrons.smearing_width, 0.02);
  std::vector<double> weights(eigenvalues.size());
  auto fermi_level = occupations.fermi_levels.begin();
  for (const Reservoir& reservoir : reservoirs(eigenvalues, discretization, electrons)) {
    for (const Level& level : reservoir.levels) {
      const double x = (level.energy - *fermi_level) / width;
      if (std::abs(x) > 2.5) continue;
      weights[level.index] = level.capacity * std::exp(-x * x) * std::numbers::inv_sqrtpi / width;
    }
    ++fermi_level;
  }
  if (std::accumulate(weights.begin(), weights.end(), 0.0) == 0) weights.clear();
  return weights;
}

}  // namespace swell
