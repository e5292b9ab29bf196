// What fixed coordinates and a cell's freedom leave open.
#pragma once

#include <vector>

#include "crystal/symmetry.hpp"
#include "workflow/motion_options.hpp"

namespace swell {

/// a : b = Σ a_ij b_ij
inline double contract(const Mat3& a, const Mat3& b) { return trace(a * transpose(b)); }

/// An orthonormal basis of the matrices that are orthogonal to all the given ones.
std::vector<Mat3> orthogonal_complement(const std::vector<Mat3>& matrices);

/// The part of a matrix within the span of orthonormal ones.
Mat3 projected(const Mat3& matrix, const std::vector<Mat3>& basis);

/// An orthonormal basis of the small D for which the lattice vectors aᵢ(1 + D) are allowed.
std::vector<Mat3> allowed_strains(const Lattice& lattice, const CellFreedom& freedom);

/// The vectors aᵢ(1 + D), rescaled to conserve exactly what an allowed D does to first order.
Lattice strained(const Lattice& lattice, const Mat3& D, const CellFreedom& freedom);

/// The operations that the motion cannot break: they respect what is fixed, and the velocities.
Symmetry lasting_symmetry(Symmetry group, const Lattice& lattice, const MotionOptions& options);

}  // namespace swell
