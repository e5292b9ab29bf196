// Cutoffs and FFT grids.
#include <algorithm>
#include <cmath>

#include "basis/grid_size.hpp"
#include "core/units.hpp"
#include "io/pw/limits.hpp"
#include "io/pw/resolve.hpp"

namespace swell::pw {
namespace {

using units::rydberg;

/// Cutoffs that agree to this ratio are meant to be equal.
constexpr double rounding = 1 + 1e-8;

const Pseudopotential& hardest(const std::vector<Species>& species,
                               double Pseudopotential::*cutoff) {
  const auto is_softer = [=](const Species& a, const Species& b) {
    return a.pseudo.*cutoff < b.pseudo.*cutoff;
  };
  return std::max_element(species.begin(), species.end(), is_softer)->pseudo;
}

void warn_if_below(const Input& input, std::string_view name, double cutoff, double suggested,
                   const Pseudopotential& source) {
  // Files give many digits, which users round.
  if (cutoff >= 0.99 * suggested) return;
  input.diagnostics.warn(input.settings.line(name),
                         "{} = {:g} Ry is below the {:.0f} Ry that {} suggests.", name,
                         cutoff / rydberg, suggested / rydberg, source.name);
}

void set_cutoffs(const Input& input, const std::vector<Species>& species, Discretization& basis) {
  const Settings& settings = input.settings;
  const auto& for_waves = hardest(species, &Pseudopotential::suggested_wave_cutoff);
  const auto& for_density = hardest(species, &Pseudopotential::suggested_density_cutoff);
  double wave = settings.real("ecutwfc") * rydberg;
  double density = settings.real("ecutrho") * rydberg;
  if (wave == 0) {
    wave = for_waves.suggested_wave_cutoff;
    if (density == 0) density = for_density.suggested_density_cutoff;
  }
  if (wave == 0) {
    input.diagnostics.fail(settings.line("ecutwfc"),
                           "ecutwfc is missing, and the pseudopotentials suggest no cutoff. Set it "
                           "in &SYSTEM, in Ry.");
  }
  if (density == 0) density = 4 * wave;

  if (density <= wave) {
    input.diagnostics.fail(settings.line("ecutrho"),
                           "ecutrho = {:g} Ry must be above ecutwfc = {:g} Ry. Remove it to use "
                           "4 times ecutwfc.",
                           density / rydberg, wave / rydberg);
  }
  if (density * rounding < 4 * wave) {
    input.diagnostics.warn(settings.line("ecutrho"),
                           "ecutrho = {:g} Ry is below 4 times ecutwfc, so part of the density is "
                           "cut off.",
                           density / rydberg);
  }
  warn_if_below(input, "ecutwfc", wave, for_waves.suggested_wave_cutoff, for_waves);
  warn_if_below(input, "ecutrho", density, for_density.suggested_density_cutoff, for_density);
  basis.wave_cutoff = wave;
  basis.density_cutoff = density;
}

/// `sides` are real so that an estimate can be checked before it could overflow.
void check_grid_size(const Input& input, Vec3 sides, std::string_view keyword) {
  if (std::max({sides.x, sides.y, sides.z}) <= limits::grid_side &&
      sides.x * sides.y * sides.z <= limits::grid_points) {
    return;
  }
  input.diagnostics.fail(input.settings.line(keyword),
                         "{} and this cell need an FFT grid of about {:.0f} x {:.0f} x {:.0f}, "
                         "beyond the limits of {} a side and {} in all. Cutoffs are in Ry; check "
                         "the cell's unit too.",
                         keyword, sides.x, sides.y, sides.z, limits::grid_side,
                         limits::grid_points);
}

/// A sphere of radius G spans G|aᵢ|/π Miller indices.
Vec3 sphere_extent(const Lattice& lattice, double cutoff) {
  const Mat3& a = lattice.vectors;
  return std::sqrt(2 * cutoff) / pi * Vec3{norm(a.x), norm(a.y), norm(a.z)};
}

/// nr1, nr2 and nr3 with this suffix, if all are given.
std::optional<Int3> given_grid(const Input& input, std::string_view suffix, const Lattice& lattice,
                               double cutoff) {
  const auto name = [=](int axis) { return fmt::format("nr{}{}", axis + 1, suffix); };
  Int3 grid{};
  for (int axis = 0; axis < 3; ++axis) grid[axis] = input.settings.integer(name(axis));
  if (grid == Int3{}) return std::nullopt;
  if (std::min({grid.x, grid.y, grid.z}) == 0) {
    input.diagnostics.warn(input.settings.line(name(0)), "{}, {} and {} act only together.",
                           name(0), name(1), name(2));
    return std::nullopt;
  }
  check_grid_size(input, to_real(grid), name(0));
  const Int3 largest = largest_miller_indices(lattice, cutoff);
  for (int axis = 0; axis < 3; ++axis) {
    if (grid[axis] > 2 * largest[axis]) continue;
    input.diagnostics.fail(input.settings.line(name(axis)),
                           "{} = {} is too small for a cutoff of {:g} Ry. Set it to {} or more, or "
                           "remove it.",
                           name(axis), grid[axis], cutoff / rydberg, 2 * largest[axis] + 1);
  }
  return grid;
}

/// The number of G with ½|k+G|² within the cutoff; the count may stop once it is `enough`.
int count_plane_waves(const Lattice& lattice, Vec3 k, double cutoff, int enough) {
  const Mat3 b = lattice.reciprocal();
  const Vec3 reach = sphere_extent(lattice, cutoff) / 2;
  k = folded(k);
  const auto first = [](double x) { return static_cast<int>(std::ceil(x)); };
  int count = 0;
  for (int i = first(-k.x - reach.x); i <= reach.x - k.x && count < enough; ++i) {
    for (int j = first(-k.y - reach.y); j <= reach.y - k.y; ++j) {
      // The line q + n·b₃ crosses the sphere at n = centre ± √spread.
      const Vec3 q = (i + k.x) * b.x + (j + k.y) * b.y + k.z * b.z;
      const double centre = -dot(q, b.z) / dot(b.z, b.z);
      const double spread = square(centre) + (2 * cutoff - dot(q, q)) / dot(b.z, b.z);
      if (spread < 0) continue;
      count += 1 - first(-centre - std::sqrt(spread)) - first(centre - std::sqrt(spread));
    }
  }
  return count;
}

}  // namespace

Discretization resolve_basis(const Input& input, const Crystal& crystal,
                             const std::vector<Species>& species) {
  Discretization basis;
  basis.n_spins = input.settings.integer("nspin") == 2 ? 2 : 1;
  basis.spinors = has_spinors(input.settings);
  basis.noncollinear_moments = has_noncollinear_moments(input.settings);
  basis.real_orbitals = input.cards.kpoints.is_gamma() && !basis.spinors;
  set_cutoffs(input, species, basis);

  const Lattice& lattice = crystal.lattice;
  check_grid_size(input, sphere_extent(lattice, basis.density_cutoff),
                  input.settings.is_set("ecutrho") ? "ecutrho" : "ecutwfc");
  const Int3 divisors = grid_divisors(crystal, resolve_symmetry_options(input));
  basis.grid = given_grid(input, "", lattice, basis.density_cutoff)
                   .value_or(fft_grid(lattice, basis.density_cutoff, divisors));

  const double smooth_cutoff = 4 * basis.wave_cutoff;
  basis.smooth_grid = basis.grid;
  if (basis.density_cutoff > rounding * smooth_cutoff) {
    basis.smooth_grid = given_grid(input, "s", lattice, smooth_cutoff)
                            .value_or(fft_grid(lattice, smooth_cutoff, divisors));
  }
  return basis;
}

void require_enough_plane_waves(const Input& input, const Calculation& calculation) {
  const Discretization& basis = calculation.discretization;
  const int n_bands = calculation.electrons.n_bands;
  if (n_bands * std::ssize(basis.kpoints) > limits::orbitals) {
    input.diagnostics.fail(input.cards.kpoints.line,
                           "{} k-points with {} bands each are more than the limit of {} orbitals. "
                           "Reduce K_POINTS or nbnd.",
                           basis.kpoints.size(), n_bands, limits::orbitals);
  }
  for (const KPoint& k : basis.kpoints) {
    const int count =
        count_plane_waves(calculation.crystal.lattice, k.position, basis.wave_cutoff, n_bands);
    if (count * basis.n_components() >= n_bands) continue;
    input.diagnostics.fail(input.settings.line(input.settings.is_set("nbnd") ? "nbnd" : "ecutwfc"),
                           "ecutwfc = {:g} Ry gives a k-point only {} plane waves, too few for "
                           "nbnd = {}. Raise ecutwfc or lower nbnd, and check the cell's unit.",
                           basis.wave_cutoff / rydberg, count, n_bands);
  }
}

}  // namespace swell::pw
