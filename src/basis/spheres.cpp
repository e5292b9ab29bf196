#include "basis/spheres.hpp"

#include <cmath>

#include "core/parallel.hpp"

namespace swell {
namespace {

/// The m₁ from `first` up to, but not including, `end`.
struct Interval {
  int first;
  int end;
};

/// A sphere as rows along b₁, so that the host's work grows with its surface only.
class Rows {
 public:
  Rows(const Lattice& lattice, Vec3 k) : a_{lattice.vectors}, b_{lattice.reciprocal()}, k_{k} {}

  /// Calls visit(m₂, m₃) for every row that may cross the sphere.
  template <class Visit>
  void for_each(double cutoff, Visit visit) const {
    const auto bound = [&](int axis, double side) {
      const double reach = std::sqrt(2 * cutoff) * norm(a_[axis]) / (2 * pi) + 1;
      return static_cast<int>(side * reach - k_[axis]);
    };
    for (int z = bound(2, -1); z <= bound(2, 1); ++z) {
      for (int y = bound(1, -1); y <= bound(1, 1); ++y) visit(y, z);
    }
  }

  Interval within(double cutoff, int y, int z) const {
    const Vec3 row = (k_.y + y) * b_.y + (k_.z + z) * b_.z;
    const auto is_inside = [&](int x) {
      const Vec3 q = row + (k_.x + x) * b_.x;
      return dot(q, q) / 2 <= cutoff;
    };
    const double nearest = -dot(row, b_.x) / dot(b_.x, b_.x);
    const double half2 = square(nearest) + (2 * cutoff - dot(row, row)) / dot(b_.x, b_.x);
    if (half2 < -1e-6) return {0, 0};
    const double half = std::sqrt(std::max(half2, 0.0));
    Interval inside{static_cast<int>(std::floor(nearest - k_.x - half)),
                    static_cast<int>(std::ceil(nearest - k_.x + half)) + 1};
    while (inside.first < inside.end && !is_inside(inside.first)) ++inside.first;
    while (inside.first < inside.end && !is_inside(inside.end - 1)) --inside.end;
    return inside;
  }

 private:
  Mat3 a_;
  Mat3 b_;
  Vec3 k_;
};

}  // namespace

std::vector<Int3> wave_sphere(const Lattice& lattice, Vec3 k, double cutoff, Int3 axes, bool half) {
  const Mat3& a = lattice.vectors;
  const Rows rows{{{a[axes.x], a[axes.y], a[axes.z]}}, {k[axes.x], k[axes.y], k[axes.z]}};
  Int3 back{};
  for (int i = 0; i < 3; ++i) back[axes[i]] = i;
  std::vector<Int3> miller;
  miller.reserve(static_cast<std::size_t>((half ? 0.55 : 1.1) * sphere_size(lattice, cutoff)));
  rows.for_each(cutoff, [&](int y, int z) {
    if (half && (z < 0 || (z == 0 && y < 0))) return;
    const Interval row = rows.within(cutoff, y, z);
    for (Int3 m{half && y == 0 && z == 0 ? 0 : row.first, y, z}; m.x < row.end; ++m.x) {
      miller.push_back({m[back.x], m[back.y], m[back.z]});
    }
  });
  return miller;
}

std::vector<Int3> NestedSpheres::miller_on_host() const {
  std::vector<Int3> list;
  list.reserve(sizes.back());
  map_pages(list.data(), sizes.back() * sizeof(Int3));
  for (const Run& run : runs) {
    for (int i = 0; i < run.length; ++i) list.push_back(run.first + Int3{i, 0, 0});
  }
  return list;
}

NestedSpheres field_spheres(const Executor& exec, const Lattice& lattice, const Lattice& reference,
                            const std::vector<double>& cutoffs) {
  const Rows rows{reference, {}};
  const Mat3 to_cartesian = transpose(lattice.reciprocal());
  NestedSpheres spheres;
  spheres.runs = {{.first = {}, .length = 1, .position = 0}};
  Index size = 1;
  const auto add_run = [&](int first, int end, int y, int z) {
    first = std::max(first, y == 0 && z == 0 ? 1 : 0);
    if (first >= end) return;
    spheres.runs.push_back({{first, y, z}, end - first, size});
    size += end - first;
    for (const int x : {first, end - 1}) {
      spheres.reach = std::max(spheres.reach, norm(to_cartesian * to_real(Int3{x, y, z})));
    }
  };
  double inner_cutoff = -1;
  for (const double cutoff : cutoffs) {
    const auto add_row = [&](int y, int z) {
      const Interval outer = rows.within(cutoff, y, z);
      Interval inner = rows.within(inner_cutoff, y, z);
      if (inner.first == inner.end) inner = {outer.end, outer.end};
      add_run(outer.first, inner.first, y, z);
      add_run(inner.end, outer.end, y, z);
    };
    if (cutoff > inner_cutoff) rows.for_each(cutoff, add_row);
    spheres.sizes.push_back(size);
    inner_cutoff = cutoff;
  }

  spheres.miller = {exec, {size}};
  spheres.cartesian = {exec, {size}};
  const auto miller = spheres.miller.view();
  const auto cartesian = spheres.cartesian.view();
  const auto device_runs = to_device(exec, spheres.runs);
  const auto runs = device_runs.view();
  for_each_team(exec, {.teams = runs.size(), .threads = 32}, [=] SWELL_KERNEL(Team team) {
    const NestedSpheres::Run run = runs[team.index()];
    team.for_each(run.length, [&](int i) {
      const Int3 m = run.first + Int3{i, 0, 0};
      miller[run.position + i] = m;
      cartesian[run.position + i] = to_cartesian * to_real(m);
    });
  });
  return spheres;
}

}  // namespace swell
