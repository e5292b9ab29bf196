// Atoms in a periodic cell.
#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "core/vec3.hpp"

namespace swell {

struct Lattice {
  /// Rows a₁, a₂, a₃, in bohr. They may be left-handed.
  Mat3 vectors;

  double volume() const { return std::abs(determinant(vectors)); }
  /// Rows b₁, b₂, b₃ with aᵢ·bⱼ = 2π δᵢⱼ.
  Mat3 reciprocal() const { return 2 * pi * transpose(inverse(vectors)); }
  Vec3 cartesian(Vec3 fractional) const { return transpose(vectors) * fractional; }
  Vec3 fractional(Vec3 cartesian) const { return transpose(inverse(vectors)) * cartesian; }
  /// Σ kᵢ bᵢ
  Vec3 wave_vector(Vec3 fractional) const { return transpose(reciprocal()) * fractional; }
};

struct Atom {
  int species = 0;
  /// In lattice coordinates, as given: not folded into the cell.
  Vec3 position{};
};

struct Crystal {
  Lattice lattice{};
  std::vector<Atom> atoms;
};

std::vector<Vec3> cartesian_positions(const Crystal& crystal);

/// Points whose lattice coordinates all agree to this, modulo 1, are the same to pw.x.
inline constexpr double coordinate_tolerance = 1e-5;

/// Lattice coordinates brought into [−½, ½]; a half changes sign.
inline Vec3 folded(Vec3 x) { return x - Vec3{std::round(x.x), std::round(x.y), std::round(x.z)}; }

/// Whether lattice coordinates, direct or reciprocal, are integers.
inline bool is_lattice_vector(Vec3 x, double tolerance = coordinate_tolerance) {
  const auto is_integer = [=](double value) {
    return std::abs(value - std::nearbyint(value)) < tolerance;
  };
  return is_integer(x.x) && is_integer(x.y) && is_integer(x.z);
}

/// Two atoms, the lower index first, that lie at the same point of the periodic cell.
std::optional<std::pair<int, int>> find_overlapping_atoms(const Crystal& crystal);

}  // namespace swell
