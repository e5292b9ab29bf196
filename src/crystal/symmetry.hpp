// The space group of a crystal, as pw.x sees it.
#pragma once

#include <vector>

#include "crystal/crystal.hpp"

namespace swell {

/// x → rotation·x + translation, in lattice coordinates.
struct SymmetryOperation {
  IntMat3 rotation{};
  Vec3 translation{};
  /// The atom onto which each atom is taken.
  std::vector<int> atom_image;
};

/// A group; the identity comes first.
using Symmetry = std::vector<SymmetryOperation>;

/// The group average of one Cartesian vector per atom, such as the forces.
std::vector<Vec3> symmetrize(const Symmetry& group, const Lattice& lattice,
                             const std::vector<Vec3>& vectors);

/// The group average of a Cartesian tensor, such as the stress.
Mat3 symmetrize(const Symmetry& group, const Lattice& lattice, const Mat3& tensor);

}  // namespace swell
