#include "workflow/constraints.hpp"

#include <algorithm>
#include <cmath>

namespace swell {
namespace {

using Conserved = CellFreedom::Conserved;

/// Directions that agree to this are the same, in a cell that is given to few digits.
constexpr double tolerance = 1e-4;

double length(const Mat3& matrix) { return std::sqrt(contract(matrix, matrix)); }

/// Gram-Schmidt: adds what is new in `matrix`, if anything, to an orthonormal basis.
void extend(std::vector<Mat3>& basis, const Mat3& matrix) {
  Mat3 rest = matrix - projected(matrix, basis);
  if (length(rest) <= tolerance * length(matrix)) return;
  rest -= projected(rest, basis);
  basis.push_back(rest / length(rest));
}

double area(const Mat3& a) { return cross(a.x, a.y).z; }

/// ∂area/∂a_ij
Mat3 area_gradient(const Mat3& a) { return {{a.y.y, -a.y.x, 0}, {-a.x.y, a.x.x, 0}, {}}; }

/// Whether the operation takes each atom's free directions to free directions of its image.
bool respects(const SymmetryOperation& operation, const Mat3& R, const std::vector<Int3>& movable) {
  for (std::size_t atom = 0; atom < movable.size(); ++atom) {
    const Int3 of_image = movable[operation.atom_image[atom]];
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        if (of_image[i] != movable[atom][j] && std::abs(R[i][j]) > tolerance) return false;
      }
    }
  }
  return true;
}

bool respects(const Mat3& R, const std::vector<Mat3>& strains) {
  return std::all_of(strains.begin(), strains.end(), [&](const Mat3& D) {
    const Mat3 image = R * D * transpose(R);
    return length(image - projected(image, strains)) < tolerance;
  });
}

bool respects(const SymmetryOperation& operation, const Mat3& R, const DynamicsOptions& dynamics) {
  const std::vector<Vec3>& v = dynamics.velocities;
  if (v.empty() && dynamics.thermostat != Thermostat::none) {
    return length(R - identity3()) < tolerance;  // The velocities will be random.
  }
  for (std::size_t atom = 0; atom < v.size(); ++atom) {
    if (norm(R * v[atom] - v[operation.atom_image[atom]]) > 1e-8 * norm(v[atom])) return false;
  }
  return true;
}

}  // namespace

std::vector<Mat3> orthogonal_complement(const std::vector<Mat3>& matrices) {
  std::vector<Mat3> basis;
  for (const Mat3& matrix : matrices) extend(basis, matrix);
  const Index rank = std::ssize(basis);
  for (int i = 0; i < 9; ++i) extend(basis, outer(identity3()[i / 3], identity3()[i % 3]));
  return {basis.begin() + rank, basis.end()};
}

Mat3 projected(const Mat3& matrix, const std::vector<Mat3>& basis) {
  Mat3 part{};
  for (const Mat3& direction : basis) part += contract(direction, matrix) * direction;
  return part;
}

std::vector<Mat3> allowed_strains(const Lattice& lattice, const CellFreedom& freedom) {
  // N : (a D) = (aᵀN) : D
  const Mat3 a_transposed = transpose(lattice.vectors);
  std::vector<Mat3> forbidden;
  for (const Mat3& N : freedom.held) forbidden.push_back(a_transposed * N);
  if (freedom.conserved == Conserved::volume) forbidden.push_back(identity3());
  if (freedom.conserved == Conserved::area) {
    forbidden.push_back(a_transposed * area_gradient(lattice.vectors));
  }
  return orthogonal_complement(forbidden);
}

Lattice strained(const Lattice& lattice, const Mat3& D, const CellFreedom& freedom) {
  Mat3 a = lattice.vectors * (identity3() + D);
  if (freedom.conserved == Conserved::volume)
    a = std::cbrt(lattice.volume() / Lattice{a}.volume()) * a;
  if (freedom.conserved == Conserved::area) {
    const double factor = std::sqrt(area(lattice.vectors) / area(a));
    for (int i = 0; i < 4; ++i) a[i / 2][i % 2] *= factor;
  }
  return {a};
}

Symmetry lasting_symmetry(Symmetry group, const Lattice& lattice, const MotionOptions& options) {
  const Mat3 to_cartesian = transpose(lattice.vectors);
  std::vector<Mat3> strains;
  if (options.moves_cell()) strains = allowed_strains(lattice, options.relaxation->cell->freedom);
  std::erase_if(group, [&](const SymmetryOperation& operation) {
    const Mat3 R = to_cartesian * to_real(operation.rotation) * inverse(to_cartesian);
    return !respects(operation, R, options.movable) || !respects(R, strains) ||
           (options.dynamics && !respects(operation, R, *options.dynamics));
  });
  return group;
}

}  // namespace swell
