#include "crystal/bravais.hpp"

#include <fmt/format.h>

#include "core/error.hpp"

namespace swell {
namespace {

/// celldm(1…6), each checked when it is asked for.
struct CellParameters {
  int ibrav;
  std::array<double, 6> celldm;

  double length(int i) const {
    const double value = celldm[i - 1];
    if (value > 0 && std::isfinite(value)) return value;
    throw InputError{fmt::format(
        "ibrav = {} needs a positive length for {}, but celldm({}) is {}. Set celldm({}) or {}.",
        ibrav, "abc"[i - 1], i, value, i, "ABC"[i - 1])};
  }

  double cosine(int i, double lowest = -1) const {
    const double value = celldm[i - 1];
    if (value > lowest && value < 1) return value;
    throw InputError{
        fmt::format("ibrav = {} needs a cosine strictly between {} and 1, but celldm({}) is {}. "
                    "Give the cosine of the angle, not the angle.",
                    ibrav, lowest, i, value)};
  }
};

double sine(double cosine) { return std::sqrt(1 - square(cosine)); }

// The functions below work in units of a.

/// The threefold axis is z for ibrav = 5 and (1, 1, 1) for −5.
Mat3 rhombohedral(const CellParameters& cell) {
  const double cosine = cell.cosine(4, -0.5);
  const double x = std::sqrt((1 - cosine) / 2);
  const double y = std::sqrt((1 - cosine) / 6);
  const double z = std::sqrt((1 + 2 * cosine) / 3);
  if (cell.ibrav == 5) return {{x, -y, z}, {0, 2 * y, z}, {-x, -y, z}};
  const double u = z - 2 * std::numbers::sqrt2 * y;
  const double v = z + std::numbers::sqrt2 * y;
  return Mat3{{u, v, v}, {v, u, v}, {v, v, u}} / std::numbers::sqrt3;
}

Mat3 triclinic(const CellParameters& cell) {
  const double cos_bc = cell.cosine(4);
  const double cos_ac = cell.cosine(5);
  const double cos_ab = cell.cosine(6);
  const double sin_ab = sine(cos_ab);
  const double y = (cos_bc - cos_ac * cos_ab) / sin_ab;
  const double z_squared = 1 - square(cos_ac) - square(y);
  if (z_squared <= 0) {
    throw InputError{fmt::format(
        "no cell has the cosines {}, {} and {}. Each angle must be less than the sum of the other "
        "two, and all three must sum to less than 360 degrees.",
        cos_bc, cos_ac, cos_ab)};
  }
  return {{1, 0, 0},
          cell.length(2) * Vec3{cos_ab, sin_ab, 0},
          cell.length(3) * Vec3{cos_ac, y, std::sqrt(z_squared)}};
}

Mat3 primitive_vectors(const CellParameters& cell) {
  // The edges of the conventional cell; in monoclinic cells b or c leans towards a.
  const Vec3 a{1, 0, 0};
  const auto b = [&](double cos_ab = 0) { return cell.length(2) * Vec3{cos_ab, sine(cos_ab), 0}; };
  const auto c = [&](double cos_ac = 0) { return cell.length(3) * Vec3{cos_ac, 0, sine(cos_ac)}; };

  // clang-format off
  switch (cell.ibrav) {
    case 1:   return identity3();
    case 2:   return Mat3{{-1, 0, 1}, {0, 1, 1}, {-1, 1, 0}} / 2;
    case 3:   return Mat3{{1, 1, 1}, {-1, 1, 1}, {-1, -1, 1}} / 2;
    case -3:  return Mat3{{-1, 1, 1}, {1, -1, 1}, {1, 1, -1}} / 2;
    case 4:   return {a, {-0.5, std::numbers::sqrt3 / 2, 0}, c()};
    case 5:
    case -5:  return rhombohedral(cell);
    case 6:   return {a, {0, 1, 0}, c()};
    case 7:   return Mat3{Vec3{1, -1, 0} + c(), Vec3{1, 1, 0} + c(), Vec3{-1, -1, 0} + c()} / 2;
    case 8:   return {a, b(), c()};
    case 9:   return {(a + b()) / 2, (b() - a) / 2, c()};
    case -9:  return {(a - b()) / 2, (a + b()) / 2, c()};
    case 91:  return {a, (b() - c()) / 2, (b() + c()) / 2};
    case 10:  return Mat3{a + c(), a + b(), b() + c()} / 2;
    case 11:  return Mat3{a + b() + c(), b() + c() - a, c() - a - b()} / 2;
    case 12:  return {a, b(cell.cosine(4)), c()};
    case -12: return {a, b(), c(cell.cosine(5))};
    case 13:  return {(a - c()) / 2, b(cell.cosine(4)), (a + c()) / 2};
    case -13: return {(a + b()) / 2, (b() - a) / 2, c(cell.cosine(5))};
    case 14:  return triclinic(cell);
    default:  break;
  }
  // clang-format on
  throw InputError{fmt::format(
      "ibrav = {} names no Bravais lattice. Use 1 to 14, -3, -5, -9, 91, -12 or -13, or 0 with "
      "CELL_PARAMETERS.",
      cell.ibrav)};
}

}  // namespace

Lattice bravais_lattice(int ibrav, const std::array<double, 6>& celldm) {
  const CellParameters cell{ibrav, celldm};
  const Mat3 vectors = primitive_vectors(cell);
  return {cell.length(1) * vectors};
}

}  // namespace swell
