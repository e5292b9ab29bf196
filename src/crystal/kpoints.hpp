// Sampling of the Brillouin zone.
#pragma once

#include <vector>

#include "crystal/symmetry.hpp"

namespace swell {

struct KPoint {
  /// In units of the reciprocal lattice vectors.
  Vec3 position{};
  /// The weights of a set sum to 1.
  double weight = 0;
};

/// kᵢ = (j + shiftᵢ/2) / sizeᵢ for j = 0 … sizeᵢ − 1, where each shift is 0 or 1.
struct KMesh {
  Int3 size{1, 1, 1};
  Int3 shift{};
};

// Every function below throws InputError, without a location, for an impossible or absurd request.

/// Each point stands for its star under the lattice group; this gives the members of each star
/// that `group` and time reversal do not relate. The given points come first and are never merged
/// with each other. Their weights may have any positive sum.
std::vector<KPoint> irreducible_kpoints(const std::vector<KPoint>& points, const Lattice& lattice,
                                        const Symmetry& group, SymmetryOptions options = {});

/// The same for a mesh, of which equivalent points are merged first.
std::vector<KPoint> irreducible_kpoints(const KMesh& mesh, const Lattice& lattice,
                                        const Symmetry& group, SymmetryOptions options = {});

/// For each point of the mesh, third axis fastest, the first of the irreducible points that `group`
/// and time reversal relate to it.
std::vector<int> mesh_representatives(const KMesh& mesh, const std::vector<KPoint>& irreducible,
                                      const Symmetry& group, SymmetryOptions options = {});

struct PathCorner {
  Vec3 position{};
  /// To the next corner; 0 is a jump. The last corner's is ignored.
  int intervals = 0;
};

/// Equally weighted points along straight lines from corner to corner.
std::vector<KPoint> kpoints_along_path(const std::vector<PathCorner>& corners);

/// n1 × n2 equally weighted points on the parallelogram whose sides run from `origin` to `end1`
/// and to `end2`, edges included. The second side runs fastest.
std::vector<KPoint> kpoints_in_plane(Vec3 origin, Vec3 end1, int n1, Vec3 end2, int n2);

}  // namespace swell
