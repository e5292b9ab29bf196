#include "scf/tetrahedron_method.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace swell {
namespace {

double sum(const Corners& values) { return values[0] + values[1] + values[2] + values[3]; }

/// The weights of the small tetrahedron that the level cuts off at one corner. It reaches the
/// fractions t of the three edges from there, and its centroid gives each corner's share.
Corners tip_weights(const Corners& e, int tip, double level) {
  Corners t{};
  double volume = 1;
  for (int i = 0; i < 4; ++i) {
    if (i == tip) continue;
    t[i] = (level - e[tip]) / (e[i] - e[tip]);
    volume *= t[i];
  }
  t[tip] = 4 - sum(t);
  for (double& share : t) share *= volume / 4;
  return t;
}

/// With two corners below the level, the occupied part is a wedge of three tetrahedra.
Corners wedge_weights(const Corners& e, double level) {
  const auto t = [&](int from, int to) { return (level - e[from]) / (e[to] - e[from]); };
  const double a = t(0, 2) * t(0, 3) / 4;
  const double b = t(0, 3) * t(1, 2) * (1 - t(0, 2)) / 4;
  const double c = t(1, 2) * t(1, 3) * (1 - t(0, 3)) / 4;
  return {a + (a + b) * (1 - t(0, 2)) + (a + b + c) * (1 - t(0, 3)),
          a + b + c + (b + c) * (1 - t(1, 2)) + c * (1 - t(1, 3)),
          (a + b) * t(0, 2) + (b + c) * t(1, 2), (a + b + c) * t(0, 3) + c * t(1, 3)};
}

Corners weights_in_unit_volume(const Corners& e, double level) {
  if (level >= e[3]) return {0.25, 0.25, 0.25, 0.25};
  if (level <= e[0]) return {};
  if (level <= e[1]) return tip_weights(e, 0, level);
  if (level < e[2]) return wedge_weights(e, level);
  Corners weights = tip_weights(e, 3, level);
  for (double& weight : weights) weight = 0.25 - weight;
  return weights;
}

/// The derivative of the occupied volume, for a level between the lowest and highest corners.
double density_in_unit_volume(const Corners& e, double level) {
  if (level <= e[1]) return 3 * sum(tip_weights(e, 0, level)) / (level - e[0]);
  if (level >= e[2]) return 3 * sum(tip_weights(e, 3, level)) / (e[3] - level);
  const double x = level - e[1];
  const double bend = (e[2] - e[0] + e[3] - e[1]) / ((e[2] - e[1]) * (e[3] - e[1]));
  return 3 * (e[1] - e[0] + 2 * x - bend * x * x) / ((e[2] - e[0]) * (e[3] - e[0]));
}

struct Interval {
  double low;
  double high;

  double middle() const { return (low + high) / 2; }
};

/// Where the Fermi level must lie, from the bands' extremes alone. In a gap, `low` is above `high`.
Interval bracket(const Tetrahedra& tetrahedra, const std::vector<BandOverZone>& bands,
                 double n_full) {
  const Index n_bands = std::ssize(bands);
  std::vector<double> bottoms(n_bands, std::numeric_limits<double>::max());
  std::vector<double> tops(n_bands, std::numeric_limits<double>::lowest());
#pragma omp parallel for
  for (Index n = 0; n < n_bands; ++n) {
    for (Index t = 0; t < tetrahedra.size(); ++t) {
      const LinearBand piece{tetrahedra, t, bands[n]};
      bottoms[n] = std::min(bottoms[n], piece.lowest());
      tops[n] = std::max(tops[n], piece.highest());
    }
  }
  std::sort(bottoms.begin(), bottoms.end());
  std::sort(tops.begin(), tops.end());
  constexpr double rounding = 1e-9;
  const auto n_filled = static_cast<Index>(n_full + rounding);
  const auto n_touched = static_cast<Index>(std::ceil(n_full - rounding));
  return {n_filled < n_bands ? bottoms[n_filled] : tops.back() + rounding,
          n_touched > 0 ? tops[n_touched - 1] : bottoms.front() - rounding};
}

/// The bands' content as a function of a level within an interval, which may shrink. Only the
/// pieces that reach into the interval are kept.
class Content {
 public:
  Content(const Tetrahedra& tetrahedra, const std::vector<BandOverZone>& bands, Interval interval) {
    for (const BandOverZone& band : bands) {
      for (Index t = 0; t < tetrahedra.size(); ++t) pieces_.emplace_back(tetrahedra, t, band);
      narrow(interval);
    }
  }

  void narrow(Interval interval) {
    std::erase_if(pieces_, [&](const LinearBand& piece) {
      const bool is_full = piece.highest() <= interval.low;
      if (is_full) below_ += sum(piece.weights(interval.low));
      return is_full || piece.lowest() > interval.high;
    });
  }

  double operator()(double level) const {
    long double content = below_;
    for (const LinearBand& piece : pieces_) content += sum(piece.weights(level));
    return static_cast<double>(content);
  }

 private:
  std::vector<LinearBand> pieces_;
  long double below_ = 0;
};

/// A narrow interval about the Fermi level, and the share of the states within it that is
/// occupied. A band that is flat within a tetrahedron fills it at one energy, so a level alone
/// could miss the count.
struct Shore {
  Interval interval;
  double share;
};

Shore find_shore(const Tetrahedra& tetrahedra, const std::vector<BandOverZone>& bands,
                 double n_full) {
  constexpr double resolution = 1e-10;
  Interval interval = bracket(tetrahedra, bands, n_full);
  if (interval.low > interval.high) return {{interval.middle(), interval.middle()}, 0};
  interval.low -= resolution;
  Content content{tetrahedra, bands, interval};
  for (int step = 0; step < 100 && interval.high - interval.low > resolution; ++step) {
    (content(interval.middle()) > n_full ? interval.high : interval.low) = interval.middle();
    content.narrow(interval);
  }
  const double below = content(interval.low);
  const double within = content(interval.high) - below;
  return {interval, within > 0 ? std::clamp((n_full - below) / within, 0.0, 1.0) : 0};
}

}  // namespace

LinearBand::LinearBand(const Tetrahedra& tetrahedra, Index tetrahedron,
                       const BandOverZone& energies)
    : tetrahedra_{&tetrahedra}, tetrahedron_{tetrahedron} {
  Corners values{};
  for (Index point = 0; point < std::ssize(tetrahedra.stencil); ++point) {
    const double energy = energies[tetrahedra.kpoint(tetrahedron, point)];
    for (int i = 0; i < 4; ++i) values[i] += tetrahedra.stencil[point][i] * energy;
  }
  std::sort(order_.begin(), order_.end(), [&](int i, int j) { return values[i] < values[j]; });
  for (int i = 0; i < 4; ++i) energies_[i] = values[order_[i]];
}

Corners LinearBand::weights(double level) const {
  Corners weights = weights_in_unit_volume(energies_, level);
  for (double& weight : weights) weight *= tetrahedra_->volumes[tetrahedron_];
  return weights;
}

Corners LinearBand::correction(double level) const {
  if (level <= lowest() || level >= highest()) return {};
  // Measured from one corner, the differences sum to zero however flat the band is.
  Corners e = energies_;
  for (double& energy : e) energy -= lowest();
  const double density =
      tetrahedra_->volumes[tetrahedron_] * density_in_unit_volume(e, level - lowest());
  Corners result{};
  for (int i = 0; i < 4; ++i) result[i] = density * (sum(e) - 4 * e[i]) / 40;
  return result;
}

void LinearBand::add_to_kpoints(const Corners& values, double* of_kpoints) const {
  for (Index point = 0; point < std::ssize(tetrahedra_->stencil); ++point) {
    double share = 0;
    for (int i = 0; i < 4; ++i) share += tetrahedra_->stencil[point][order_[i]] * values[i];
    of_kpoints[tetrahedra_->kpoint(tetrahedron_, point)] += share;
  }
}

FermiSea fill_bands(const Tetrahedra& tetrahedra, const std::vector<BandOverZone>& bands,
                    double n_full) {
  const Shore shore = find_shore(tetrahedra, bands, n_full);
  FermiSea sea{.level = shore.interval.middle(),
               .weights = std::vector(bands.size(), BandOverZone(bands[0].size()))};
#pragma omp parallel for schedule(dynamic)
  for (Index n = 0; n < std::ssize(bands); ++n) {
    for (Index t = 0; t < tetrahedra.size(); ++t) {
      const LinearBand piece{tetrahedra, t, bands[n]};
      if (piece.lowest() > shore.interval.high) continue;
      Corners weights = piece.weights(shore.interval.low);
      const Corners above = piece.weights(shore.interval.high);
      for (int i = 0; i < 4; ++i) weights[i] += shore.share * (above[i] - weights[i]);
      piece.add_to_kpoints(weights, sea.weights[n].data());
      if (tetrahedra.scheme != TetrahedronScheme::bloechl) continue;
      piece.add_to_kpoints(piece.correction(sea.level), sea.weights[n].data());
    }
  }
  return sea;
}

}  // namespace swell
