// The Brillouin zone, cut into tetrahedra whose corners are the points of a mesh.
#pragma once

#include <array>
#include <vector>

#include "crystal/kpoints.hpp"

namespace swell {

/// `bloechl`: Blöchl, Jepsen and Andersen, Phys. Rev. B 49, 16223 (1994), with their correction.
/// `optimized`: Kawamura, Gohda and Tsuneyuki, Phys. Rev. B 89, 094515 (2014).
enum class TetrahedronScheme { bloechl, linear, optimized };

/// One number at each corner of a tetrahedron.
using Corners = std::array<double, 4>;

/// Tetrahedra that symmetry makes alike are listed once.
struct Tetrahedra {
  TetrahedronScheme scheme = TetrahedronScheme::linear;
  /// What each of a tetrahedron's points adds to the values at its corners. The points are the 4
  /// corners themselves and, in the optimized scheme, 16 neighbours.
  std::vector<Corners> stencil;
  /// [tetrahedron][point]: the irreducible k-point.
  std::vector<int> points;
  /// Shares of the zone; they sum to 1.
  std::vector<double> volumes;

  Index size() const { return std::ssize(volumes); }
  int kpoint(Index tetrahedron, Index point) const {
    return points[tetrahedron * std::ssize(stencil) + point];
  }
};

/// `representatives` are those of mesh_representatives.
Tetrahedra make_tetrahedra(TetrahedronScheme scheme, const Lattice& lattice, Int3 mesh,
                           const std::vector<int>& representatives);

}  // namespace swell
