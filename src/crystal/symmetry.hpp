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
  /// Only together with time reversal does it keep the noncollinear moments.
  bool reverses_time = false;
};

/// A group; the identity comes first.
using Symmetry = std::vector<SymmetryOperation>;

/// The comments give pw.x's keywords.
struct SymmetryOptions {
  /// !nosym. Without it the group is the identity, and k-points do not stand for their stars.
  bool enabled = true;
  /// nosym_evc. The group is the identity, but k-points still stand for their stars.
  bool unfold_kpoints = false;
  /// !noinv. k and −k are equivalent.
  bool time_reversal = true;
  /// !force_symmorphic
  bool fractional_translations = true;
  /// !use_all_frac. The fractional translations must be whole steps of the FFT grid.
  bool commensurate_grid = true;
  /// There are noncollinear moments, so time is reversed only by the operations that say so.
  bool magnetic = false;
};

/// The rotations, in lattice coordinates, that map the lattice onto itself, out of the cubic group
/// along x, y, z and the hexagonal group about z. The identity comes first.
std::vector<IntMat3> lattice_group(const Lattice& lattice);

/// The members of the lattice group that map each atom onto one of its species. Each component of
/// a translation is 0, ±1/2, ±1/3, ±1/4 or ±1/6; in a supercell it is 0.
Symmetry find_symmetry(const Crystal& crystal, SymmetryOptions options = {});

/// The operations that keep each atom's moment, either as they are or with time reversal.
Symmetry magnetic_subgroup(const Symmetry& group, const Lattice& lattice,
                           const std::vector<Vec3>& moments);

/// The Cartesian matrix for an axial vector that is odd in time.
Mat3 acting_on_moments(const SymmetryOperation& operation, const Lattice& lattice);

/// What the FFT grid's lengths must be multiples of, for the translations to be whole steps.
Int3 grid_divisors(const Crystal& crystal, SymmetryOptions options = {});

/// The group average of one Cartesian vector per atom, such as the forces.
std::vector<Vec3> symmetrize(const Symmetry& group, const Lattice& lattice,
                             const std::vector<Vec3>& vectors);

/// The group average of a Cartesian tensor, such as the stress.
Mat3 symmetrize(const Symmetry& group, const Lattice& lattice, const Mat3& tensor);

}  // namespace swell
