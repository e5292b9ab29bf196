#include "crystal/tetrahedra.hpp"

#include <algorithm>
#include <map>

namespace swell {
namespace {

/// Four points of the mesh, each one step from the last.
using Path = std::array<Int3, 4>;

/// The corner of a mesh cell from which the body diagonal starts that all six tetrahedra share.
Int3 diagonal_start(TetrahedronScheme scheme, const Lattice& lattice, Int3 mesh) {
  if (scheme == TetrahedronScheme::bloechl) return {0, 1, 0};
  const auto length = [&](Int3 start) {
    return norm(lattice.wave_vector({(1 - 2.0 * start.x) / mesh.x, (1 - 2.0 * start.y) / mesh.y,
                                     (1 - 2.0 * start.z) / mesh.z}));
  };
  Int3 shortest{1, 0, 0};
  for (const Int3 start : {Int3{0, 1, 0}, Int3{0, 0, 1}, Int3{0, 0, 0}}) {
    if (length(start) < length(shortest) * (1 - 1e-10)) shortest = start;
  }
  return shortest;
}

/// The six ways along a cell's edges from one corner to the opposite one.
std::vector<Path> edge_paths(Int3 start) {
  std::vector<Path> paths;
  std::array axes{0, 1, 2};
  do {
    Path& path = paths.emplace_back(Path{start});
    for (int step = 0; step < 3; ++step) {
      path[step + 1] = path[step];
      path[step + 1][axes[step]] = 1 - start[axes[step]];
    }
  } while (std::next_permutation(axes.begin(), axes.end()));
  return paths;
}

/// Point j of one of five families: k_j itself, 2k_j − k_{j+family} for families 1 to 3, and
/// k_{j+3} − k_j + k_{j+1}.
Int3 stencil_point(const Path& k, int family, int j) {
  if (family == 4) return k[(j + 3) % 4] - k[j] + k[(j + 1) % 4];
  return k[j] + k[j] - k[(j + family) % 4];
}

/// The optimized scheme takes the linear function closest to the cubic through 20 points.
std::vector<Corners> make_stencil(TetrahedronScheme scheme) {
  if (scheme != TetrahedronScheme::optimized) {
    return {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
  }
  // Of point j in corner i, as [family][(j − i) mod 4].
  constexpr std::array<Corners, 5> coefficients{{{1440, 0, 30, 0},
                                                 {-38, 7, 17, -28},
                                                 {-56, 9, -46, 9},
                                                 {-38, -28, 17, 7},
                                                 {-18, -18, 12, -18}}};
  std::vector<Corners> stencil(20);
  for (int point = 0; point < 20; ++point) {
    for (int i = 0; i < 4; ++i) {
      stencil[point][i] = coefficients[point / 4][(point + 4 - i) % 4] / 1260;
    }
  }
  return stencil;
}

int wrapped_index(Int3 mesh, Int3 point) {
  int index = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int n = mesh[axis];
    index = index * n + (point[axis] % n + n) % n;
  }
  return index;
}

}  // namespace

Tetrahedra make_tetrahedra(TetrahedronScheme scheme, const Lattice& lattice, Int3 mesh,
                           const std::vector<int>& representatives) {
  Tetrahedra result{.scheme = scheme, .stencil = make_stencil(scheme)};
  const auto points_of = [&](Int3 cell, const Path& path) {
    std::vector<int> points(result.stencil.size());
    for (int p = 0; p < std::ssize(points); ++p) {
      points[p] = representatives[wrapped_index(mesh, cell + stencil_point(path, p / 4, p % 4))];
    }
    // Without neighbours, the order of the corners makes no difference.
    if (points.size() == 4) std::sort(points.begin(), points.end());
    return points;
  };

  std::map<std::vector<int>, int> counts;
  const int n_cells = mesh.x * mesh.y * mesh.z;
  for (const Path& path : edge_paths(diagonal_start(scheme, lattice, mesh))) {
    const Path backwards{path[3], path[2], path[1], path[0]};
    for (int i = 0; i < n_cells; ++i) {
      const Int3 cell{i / (mesh.y * mesh.z), i / mesh.z % mesh.y, i % mesh.z};
      ++counts[std::min(points_of(cell, path), points_of(cell, backwards))];
    }
  }
  for (const auto& [points, count] : counts) {
    result.points.insert(result.points.end(), points.begin(), points.end());
    result.volumes.push_back(count / (6.0 * n_cells));
  }
  return result;
}

}  // namespace swell
