#include "crystal/kpoints.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"

namespace swell {
namespace {

void require_reasonable_count(double count) {
  constexpr double most_points = 2e6;
  if (count <= most_points) return;
  throw InputError{fmt::format("{:.0f} k-points are more than the limit of {:.0f}. Ask for fewer.",
                               count, most_points)};
}

std::vector<KPoint> normalized(std::vector<KPoint> points) {
  double total = 0;
  for (const KPoint& k : points) total += k.weight;
  if (total <= 0 || !std::isfinite(total)) {
    throw InputError{
        fmt::format("the weights of the k-points sum to {}. Give positive weights.", total)};
  }
  for (KPoint& k : points) k.weight /= total;
  return points;
}

/// How a rotation of lattice coordinates acts on those of the reciprocal lattice.
Mat3 acting_on_k(IntMat3 rotation) { return transpose(inverse(to_real(rotation))); }

std::vector<IntMat3> rotations_of(const Symmetry& group) {
  std::vector<IntMat3> rotations;
  for (const SymmetryOperation& operation : group) rotations.push_back(operation.rotation);
  return rotations;
}

/// The maps between equivalent k-points: the rotations, each also reversed if time is.
std::vector<Mat3> equivalences(const std::vector<IntMat3>& rotations, SymmetryOptions options) {
  std::vector<Mat3> maps;
  for (const IntMat3& rotation : rotations) {
    maps.push_back(acting_on_k(rotation));
    if (options.time_reversal && !options.magnetic) maps.push_back(-acting_on_k(rotation));
  }
  return maps;
}

std::vector<Mat3> equivalences(const Symmetry& group, SymmetryOptions options) {
  std::vector<IntMat3> rotations;
  for (const SymmetryOperation& operation : group) {
    rotations.push_back(operation.reverses_time ? -operation.rotation : operation.rotation);
  }
  return equivalences(rotations, options);
}

/// The rotations that generate a star.
std::vector<IntMat3> star_group(const Lattice& lattice, SymmetryOptions options) {
  std::vector<IntMat3> group = lattice_group(lattice);
  if (!options.enabled) group.resize(1);
  return group;
}

/// One g from each coset Hg of the subgroup H, in pw.x's order, acting on k. With time reversal in
/// some members of H, a coset's images of k need not be equivalent, so every g is then kept.
std::vector<Mat3> coset_representatives(std::vector<IntMat3> group,
                                        const std::vector<IntMat3>& subgroup, bool magnetic) {
  const auto contains = [](const std::vector<IntMat3>& set, IntMat3 rotation) {
    return std::find(set.begin(), set.end(), rotation) != set.end();
  };
  auto front = group.begin();
  for (IntMat3& g : group) {
    if (contains(subgroup, g)) std::swap(*front++, g);
  }
  std::vector<Mat3> representatives;
  std::vector<IntMat3> covered;
  for (const IntMat3& g : group) {
    if (!magnetic && contains(covered, g)) continue;
    representatives.push_back(acting_on_k(g));
    for (const IntMat3& h : subgroup) covered.push_back(h * g);
  }
  return representatives;
}

/// The inequivalent members of the star of k, starting with k, among which its weight is shared.
std::vector<KPoint> reduced_star(KPoint k, const std::vector<Mat3>& cosets,
                                 const std::vector<Mat3>& maps) {
  std::vector<KPoint> star;
  for (const Mat3& g : cosets) {
    const Vec3 image = g * k.position;
    auto member = std::find_if(star.begin(), star.end(), [&](const KPoint& known) {
      return std::any_of(maps.begin(), maps.end(), [&](const Mat3& map) {
        return is_lattice_vector(map * known.position - image);
      });
    });
    if (member == star.end()) member = star.insert(star.end(), KPoint{image, 0});
    member->weight += k.weight / static_cast<double>(cosets.size());
  }
  return star;
}

int count_points(const KMesh& mesh) {
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.size[axis] < 1) {
      throw InputError{fmt::format(
          "a k-point mesh cannot have {} points along an axis. Use 1 or more.", mesh.size[axis])};
    }
    if (mesh.shift[axis] != 0 && mesh.shift[axis] != 1) {
      throw InputError{
          fmt::format("a k-point mesh cannot have the offset {}. Use 0, or 1 for half a step.",
                      mesh.shift[axis])};
    }
  }
  require_reasonable_count(1.0 * mesh.size.x * mesh.size.y * mesh.size.z);
  return mesh.size.x * mesh.size.y * mesh.size.z;
}

/// The third axis runs fastest.
Vec3 mesh_point(const KMesh& mesh, int index) {
  Vec3 k{};
  for (int axis = 2; axis >= 0; --axis) {
    k[axis] = (index % mesh.size[axis] + 0.5 * mesh.shift[axis]) / mesh.size[axis];
    index /= mesh.size[axis];
  }
  return folded(k);
}

std::optional<int> mesh_index(const KMesh& mesh, Vec3 k) {
  int index = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int n = mesh.size[axis];
    const double steps = k[axis] * n - 0.5 * mesh.shift[axis];
    if (std::abs(steps - std::nearbyint(steps)) > coordinate_tolerance) return std::nullopt;
    index = index * n + static_cast<int>((std::lrint(steps) % n + n) % n);
  }
  return index;
}

/// The first of each set of equivalent mesh points, weighted by their number.
std::vector<KPoint> merge_equivalent(const KMesh& mesh, const std::vector<Mat3>& maps) {
  const int count = count_points(mesh);
  std::vector<bool> merged(count);
  std::vector<KPoint> points;
  for (int index = 0; index < count; ++index) {
    if (merged[index]) continue;
    KPoint k{mesh_point(mesh, index), 0};
    for (const Mat3& map : maps) {
      const auto image = mesh_index(mesh, map * k.position);
      if (!image || merged[*image]) continue;
      merged[*image] = true;
      k.weight += 1;
    }
    points.push_back(k);
  }
  return points;
}

}  // namespace

std::vector<KPoint> irreducible_kpoints(const std::vector<KPoint>& points, const Lattice& lattice,
                                        const Symmetry& group, SymmetryOptions options) {
  const std::vector<IntMat3> rotations = rotations_of(group);
  const std::vector<Mat3> cosets =
      coset_representatives(star_group(lattice, options), rotations, options.magnetic);
  const std::vector<Mat3> maps = equivalences(group, options);

  std::vector<KPoint> result = points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::vector<KPoint> star = reduced_star(points[i], cosets, maps);
    result[i] = star.front();
    result.insert(result.end(), star.begin() + 1, star.end());
  }
  return normalized(std::move(result));
}

std::vector<KPoint> irreducible_kpoints(const KMesh& mesh, const Lattice& lattice,
                                        const Symmetry& group, SymmetryOptions options) {
  const std::vector<Mat3> maps = equivalences(star_group(lattice, options), options);
  return irreducible_kpoints(merge_equivalent(mesh, maps), lattice, group, options);
}

std::vector<int> mesh_representatives(const KMesh& mesh, const std::vector<KPoint>& irreducible,
                                      const Symmetry& group, SymmetryOptions options) {
  const std::vector<Mat3> maps = equivalences(group, options);
  std::vector<int> representatives(count_points(mesh), -1);
  for (int k = 0; k < std::ssize(irreducible); ++k) {
    for (const Mat3& map : maps) {
      const auto image = mesh_index(mesh, map * irreducible[k].position);
      if (image && representatives[*image] < 0) representatives[*image] = k;
    }
  }
  if (std::count(representatives.begin(), representatives.end(), -1) > 0) {
    throw ArgumentError{"mesh_representatives: the points do not cover the mesh"};
  }
  return representatives;
}

std::vector<KPoint> kpoints_along_path(const std::vector<PathCorner>& corners) {
  if (corners.empty()) throw InputError{"a k-point path has no corners. Give at least one."};
  std::vector<KPoint> points{{corners.front().position, 1}};
  for (std::size_t i = 1; i < corners.size(); ++i) {
    const PathCorner& from = corners[i - 1];
    if (from.intervals < 0) {
      throw InputError{fmt::format(
          "corner {} of the k-point path asks for {} intervals. Use 1 or more, or 0 for a jump.", i,
          from.intervals)};
    }
    require_reasonable_count(static_cast<double>(points.size()) + from.intervals);
    const Vec3 line = corners[i].position - from.position;
    for (int step = 1; step < from.intervals; ++step) {
      points.push_back({from.position + step * line / from.intervals, 1});
    }
    points.push_back({corners[i].position, 1});
  }
  return normalized(std::move(points));
}

std::vector<KPoint> kpoints_in_plane(Vec3 origin, Vec3 end1, int n1, Vec3 end2, int n2) {
  if (n1 < 2 || n2 < 2) {
    throw InputError{fmt::format(
        "a plane of {} by {} k-points cannot include its edges. Use 2 or more along each side.", n1,
        n2)};
  }
  require_reasonable_count(1.0 * n1 * n2);
  const Vec3 step1 = (end1 - origin) / (n1 - 1);
  const Vec3 step2 = (end2 - origin) / (n2 - 1);
  std::vector<KPoint> points;
  for (int i = 0; i < n1; ++i) {
    for (int j = 0; j < n2; ++j) points.push_back({origin + i * step1 + j * step2, 1});
  }
  return normalized(std::move(points));
}

}  // namespace swell
