#include "scf/electrostatics.hpp"

#include <algorithm>

#include "basis/grid_position.hpp"
#include "core/parallel.hpp"
#include "hamiltonian/sawtooth.hpp"

namespace swell {
namespace {

/// Planes of atoms that are further apart than this, in bohr, have a vacuum between them.
constexpr double least_vacuum = 10;

/// The widest stretch of one lattice coordinate that holds no atom.
struct Gap {
  double start = 0;
  double width = 0;
  bool is_vacuum = false;
};

Gap widest_gap(const Crystal& crystal, int axis) {
  std::vector<double> x;
  for (const Atom& atom : crystal.atoms) {
    x.push_back(atom.position[axis] - std::floor(atom.position[axis]));
  }
  std::sort(x.begin(), x.end());
  x.push_back(x.front() + 1);
  Gap gap;
  for (std::size_t i = 0; i + 1 < x.size(); ++i) {
    if (x[i + 1] - x[i] > gap.width) gap = {x[i], x[i + 1] - x[i]};
  }
  gap.is_vacuum = gap.width * 2 * pi / norm(crystal.lattice.reciprocal()[axis]) > least_vacuum;
  return gap;
}

std::optional<int> slab_axis(const Calculation& calculation) {
  const LongRange& long_range = calculation.long_range;
  if (long_range.sawtooth) return long_range.sawtooth->axis;
  if (long_range.is_isolated_layer) return 2;
  std::vector<int> axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (widest_gap(calculation.crystal, axis).is_vacuum) axes.push_back(axis);
  }
  return axes.size() == 1 ? std::optional{axes[0]} : std::nullopt;
}

/// The lattice coordinates at which the potential is level: one, or one above and one below the
/// slab. There are none with a net charge or an applied field.
std::vector<double> vacuum_planes(const Calculation& calculation, int axis) {
  const LongRange& long_range = calculation.long_range;
  const Sawtooth sawtooth = long_range.sawtooth.value_or(Sawtooth{});
  const Gap gap = widest_gap(calculation.crystal, axis);
  double charge = -calculation.electrons.count;
  for (const Atom& atom : calculation.crystal.atoms) {
    charge += calculation.species[atom.species].pseudo.valence;
  }
  const bool is_level = std::abs(charge) < 1e-8 && sawtooth.field == 0;
  if (!gap.is_vacuum || !is_level || long_range.martyna_tuckerman) return {};

  const double middle = gap.start + gap.width / 2;
  if (long_range.is_isolated_layer) {
    // The cut interaction reaches these planes from all of a layer that fills under half the cell.
    if (sawtooth.cancels_dipole || gap.width < 0.5) return {};
    return {middle - 0.25, middle + 0.25};
  }
  if (!sawtooth.cancels_dipole) return {middle};
  const double room = 1 - beyond_maximum(sawtooth, gap.start);
  if (room + sawtooth.fall > gap.width) return {};
  const double step = 1.0 / calculation.discretization.grid[axis];
  return {sawtooth.maximum - step / 2, sawtooth.maximum + sawtooth.fall + step / 2};
}

std::vector<double> planar_average(const Grid& grid, VectorView<const double> field, int axis) {
  const Int3 shape = grid.shape();
  const Index n_planes = shape[axis];
  const Index per_plane = grid.n_points() / n_planes;
  const Index stride = axis == 0 ? 1 : axis == 1 ? shape.x : Index{shape.x} * shape.y;
  Array<double> averages{grid.executor(), {n_planes}};
  sum_each(grid.executor(), per_plane, averages.view(), [=] SWELL_KERNEL(Index i, Index plane) {
    return field[i % stride + stride * (plane + n_planes * (i / stride))] /
           static_cast<double>(per_plane);
  });
  return to_host(averages);
}

struct Moments {
  double charge;
  Vec3 dipole;
  double spread;

  SWELL_INLINE static Moments of_point(double q, Vec3 r) { return {q, q * r, q * dot(r, r)}; }
  SWELL_INLINE Moments operator+(const Moments& other) const {
    return {charge + other.charge, dipole + other.dipole, spread + other.spread};
  }
};

/// Over the cell whose middle has the lattice coordinates `center`.
Moments moments_of_electrons(const Basis& basis, const Density& rho, Vec3 center) {
  const Grid& grid = basis.dense();
  const RealField field = grid.to_real(rho.total().as_rank<2>());
  const auto values = field.view()[0];
  const Mat3 to_cartesian = transpose(basis.lattice().vectors);
  const Int3 shape = grid.shape();
  const double dv = grid.dv();
  return sum_over<Moments>(grid.executor(), values.size(), [=] SWELL_KERNEL(Index point) {
    Vec3 x = grid_position(shape, point) - center;
    x -= {std::round(x.x), std::round(x.y), std::round(x.z)};
    return Moments::of_point(-dv * values[point], to_cartesian * x);
  });
}

}  // namespace

std::optional<PlanarPotential> planar_potential(const KohnSham& problem, const Density& rho,
                                                const Calculation& calculation) {
  const std::optional<int> axis = slab_axis(calculation);
  if (!axis) return std::nullopt;
  Potential V = Potential::zero(problem.basis(), rho);
  for (const DensityTerm* term : problem.density_terms()) {
    const std::string name = term->name();
    if (name == "local" || name == "hartree" || name == "electric_field") {
      term->add_potential(rho, V);
    }
  }
  const RealField values = problem.basis().dense_share().gathered(std::move(V.local));
  PlanarPotential result{*axis, planar_average(problem.basis().dense(), values.view()[0], *axis)};
  const auto n_planes = static_cast<double>(result.values.size());
  for (const double x : vacuum_planes(calculation, *axis)) {
    const auto nearest = static_cast<std::size_t>(std::lround((x - std::floor(x)) * n_planes));
    result.vacuum_levels.push_back(result.values[nearest % result.values.size()]);
  }
  return result;
}

double makov_payne_correction(const KohnSham& problem, const Density& rho, const MakovPayne& cube) {
  const Ions& ions = problem.ions();
  const Lattice& lattice = problem.basis().lattice();
  const auto moments_of_ions = [&](Vec3 center) {
    Moments sum{};
    for (const Atom& atom : ions.atoms()) {
      sum = sum + Moments::of_point(ions.pseudo(atom.species).valence,
                                    lattice.cartesian(atom.position - center));
    }
    return sum;
  };
  const Moments about_origin = moments_of_ions({});
  const Vec3 center = lattice.fractional(about_origin.dipole / about_origin.charge);
  const auto [q, p, Q] =
      moments_of_ions(center) + moments_of_electrons(problem.basis(), rho, center);
  return cube.madelung * q * q / (2 * cube.side) -
         2 * pi / 3 * (q * Q - dot(p, p)) / std::pow(cube.side, 3);
}

}  // namespace swell
