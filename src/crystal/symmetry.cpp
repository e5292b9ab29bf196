#include "crystal/symmetry.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "crystal/atom_locator.hpp"

namespace swell {
namespace {

constexpr IntMat3 no_rotation{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

struct Rotation {
  double degrees;
  Vec3 axis;

  /// Rodrigues' formula.
  Vec3 operator()(Vec3 v) const {
    const Vec3 n = axis / norm(axis);
    const double angle = degrees * pi / 180;
    const Vec3 along = dot(n, v) * n;
    return along + std::cos(angle) * (v - along) + std::sin(angle) * cross(n, v);
  }
};

/// The proper rotations that pw.x tries. Their order decides which k-point stands for a star.
// clang-format off
constexpr std::array<Rotation, 32> candidate_rotations{{
    {0, {0, 0, 1}},      {180, {0, 0, 1}},   {180, {0, 1, 0}},   {180, {1, 0, 0}},
    {180, {1, 1, 0}},    {180, {1, -1, 0}},  {90, {0, 0, -1}},   {90, {0, 0, 1}},
    {180, {1, 0, 1}},    {180, {-1, 0, 1}},  {90, {0, 1, 0}},    {90, {0, -1, 0}},
    {180, {0, 1, 1}},    {180, {0, 1, -1}},  {90, {-1, 0, 0}},   {90, {1, 0, 0}},
    {120, {-1, -1, -1}}, {120, {-1, 1, 1}},  {120, {1, 1, -1}},  {120, {1, -1, 1}},
    {120, {1, 1, 1}},    {120, {-1, 1, -1}}, {120, {1, -1, -1}}, {120, {-1, -1, 1}},
    {60, {0, 0, 1}},     {60, {0, 0, -1}},   {120, {0, 0, 1}},   {120, {0, 0, -1}},
    {180, {std::numbers::sqrt3, -1, 0}},     {180, {std::numbers::sqrt3, 1, 0}},
    {180, {-1, std::numbers::sqrt3, 0}},     {180, {1, std::numbers::sqrt3, 0}}}};
// clang-format on

/// The matrix in lattice coordinates, if it is one of integers.
std::optional<IntMat3> in_lattice_coordinates(const Rotation& rotate, const Lattice& lattice) {
  IntMat3 matrix{};
  for (int column = 0; column < 3; ++column) {
    const Vec3 image = lattice.fractional(rotate(lattice.vectors[column]));
    if (!is_lattice_vector(image, 1e-6)) return std::nullopt;
    for (int row = 0; row < 3; ++row)
      matrix[row][column] = static_cast<int>(std::lround(image[row]));
  }
  return matrix;
}

bool is_closed(const Symmetry& operations) {
  for (const SymmetryOperation& a : operations) {
    for (const SymmetryOperation& b : operations) {
      const IntMat3 rotation = a.rotation * b.rotation;
      const Vec3 translation = to_real(a.rotation) * b.translation + a.translation;
      const auto is_product = [&](const SymmetryOperation& c) {
        return c.rotation == rotation && is_lattice_vector(c.translation - translation);
      };
      if (std::none_of(operations.begin(), operations.end(), is_product)) return false;
    }
  }
  return true;
}

/// n for a component ±1/n that pw.x allows in a translation, and 1 for a component 0.
std::optional<int> denominator(double component) {
  if (std::abs(component) <= coordinate_tolerance) return 1;
  for (const int n : {2, 3, 4, 6}) {
    if (std::abs(1 / std::abs(component) - n) <= coordinate_tolerance) return n;
  }
  return std::nullopt;
}

/// Tries operations on one crystal.
class SymmetrySearch {
 public:
  SymmetrySearch(const Crystal& crystal, double tolerance)
      : atoms_{crystal.atoms}, locator_{tolerance} {
    for (const Atom& atom : atoms_) locator_.add(atom.position);
  }

  bool is_supercell() const {
    const std::vector<Vec3> translations = translations_onto_first_atom(no_rotation);
    return std::any_of(translations.begin(), translations.end(), [&](Vec3 translation) {
      return !is_lattice_vector(translation) && operation(no_rotation, translation);
    });
  }

  /// The operation, if it maps each atom onto one of its species.
  std::optional<SymmetryOperation> operation(IntMat3 rotation, Vec3 translation) const {
    const Mat3 R = to_real(rotation);
    SymmetryOperation result{rotation, translation, {}};
    for (const Atom& atom : atoms_) {
      const auto image = locator_.atom_at(R * atom.position + translation);
      if (!image || atoms_[*image].species != atom.species) return std::nullopt;
      result.atom_image.push_back(*image);
    }
    return result;
  }

  std::optional<SymmetryOperation> operation_with_translation(IntMat3 rotation) const {
    for (const Vec3 t : translations_onto_first_atom(rotation)) {
      if (!denominator(t.x) || !denominator(t.y) || !denominator(t.z)) continue;
      if (auto found = operation(rotation, t)) return found;
    }
    return std::nullopt;
  }

 private:
  /// Any operation takes some atom onto the first, so its translation is among these.
  std::vector<Vec3> translations_onto_first_atom(IntMat3 rotation) const {
    std::vector<Vec3> translations;
    for (const Atom& atom : atoms_) {
      if (atom.species != atoms_[0].species) continue;
      translations.push_back(folded(atoms_[0].position - to_real(rotation) * atom.position));
    }
    return translations;
  }

  const std::vector<Atom>& atoms_;
  AtomLocator locator_;
};

Symmetry operations_within(double tolerance, const Crystal& crystal, SymmetryOptions options) {
  const SymmetrySearch search{crystal, tolerance};
  const bool may_translate = options.fractional_translations && !search.is_supercell();
  Symmetry operations;
  for (const IntMat3& rotation : lattice_group(crystal.lattice)) {
    auto operation = search.operation(rotation, {});
    if (!operation && may_translate) operation = search.operation_with_translation(rotation);
    if (operation) operations.push_back(std::move(*operation));
  }
  return operations;
}

/// Atoms near the tolerance can pass some operations and fail their products. pw.x then halves the
/// tolerance, twice at most, so the result may still be no group.
Symmetry crystal_operations(const Crystal& crystal, SymmetryOptions options) {
  Symmetry operations;
  for (const double scale : {1.0, 0.5, 0.25}) {
    operations = operations_within(scale * coordinate_tolerance, crystal, options);
    if (is_closed(operations)) break;
  }
  return operations;
}

Symmetry trivial_group(const Crystal& crystal) {
  std::vector<int> same_atom(crystal.atoms.size());
  std::iota(same_atom.begin(), same_atom.end(), 0);
  return {{no_rotation, {}, same_atom}};
}

Mat3 cartesian_rotation(const SymmetryOperation& operation, const Lattice& lattice) {
  const Mat3 to_cartesian = transpose(lattice.vectors);
  return to_cartesian * to_real(operation.rotation) * inverse(to_cartesian);
}

}  // namespace

std::vector<IntMat3> lattice_group(const Lattice& lattice) {
  Symmetry proper;
  for (const Rotation& candidate : candidate_rotations) {
    if (const auto matrix = in_lattice_coordinates(candidate, lattice)) proper.push_back({*matrix});
  }
  // A lattice that is askew to the axes can hold two candidates but not their product.
  if (!is_closed(proper)) return {no_rotation};

  std::vector<IntMat3> group;
  for (const SymmetryOperation& operation : proper) group.push_back(operation.rotation);
  for (const SymmetryOperation& operation : proper) group.push_back(-operation.rotation);
  return group;
}

Symmetry find_symmetry(const Crystal& crystal, SymmetryOptions options) {
  if (!options.enabled || options.unfold_kpoints) return trivial_group(crystal);
  Symmetry group = crystal_operations(crystal, options);
  if (!is_closed(group)) return trivial_group(crystal);
  // Every allowed component is a whole number of twelfths; this drops the positions' rounding.
  for (SymmetryOperation& operation : group) {
    Vec3& t = operation.translation;
    t = Vec3{std::round(12 * t.x), std::round(12 * t.y), std::round(12 * t.z)} / 12;
  }
  return group;
}

Symmetry magnetic_subgroup(const Symmetry& group, const Lattice& lattice,
                           const std::vector<Vec3>& moments) {
  const auto keeps_moments = [&](const SymmetryOperation& operation) {
    const Mat3 M = acting_on_moments(operation, lattice);
    for (std::size_t atom = 0; atom < moments.size(); ++atom) {
      const Vec3 change = M * moments[atom] - moments[operation.atom_image[atom]];
      if (norm(change) > coordinate_tolerance * norm(moments[atom])) return false;
    }
    return true;
  };
  Symmetry subgroup;
  for (SymmetryOperation operation : group) {
    operation.reverses_time = !keeps_moments(operation);
    if (keeps_moments(operation)) subgroup.push_back(std::move(operation));
  }
  if (!is_closed(subgroup)) subgroup.resize(1);
  return subgroup;
}

Mat3 acting_on_moments(const SymmetryOperation& operation, const Lattice& lattice) {
  const double sign = determinant(operation.rotation) * (operation.reverses_time ? -1 : 1);
  return sign * cartesian_rotation(operation, lattice);
}

// As in pw.x, operations count here even if find_symmetry goes on to discard them.
Int3 grid_divisors(const Crystal& crystal, SymmetryOptions options) {
  Int3 divisors{1, 1, 1};
  if (!options.enabled || !options.commensurate_grid) return divisors;
  for (const SymmetryOperation& operation : crystal_operations(crystal, options)) {
    for (int axis = 0; axis < 3; ++axis) {
      divisors[axis] = std::lcm(divisors[axis], denominator(operation.translation[axis]).value());
    }
  }
  return divisors;
}

std::vector<Vec3> symmetrize(const Symmetry& group, const Lattice& lattice,
                             const std::vector<Vec3>& vectors) {
  std::vector<Vec3> average(vectors.size());
  for (const SymmetryOperation& operation : group) {
    const Mat3 R = cartesian_rotation(operation, lattice);
    for (std::size_t atom = 0; atom < vectors.size(); ++atom) {
      average[operation.atom_image.at(atom)] +=
          R * vectors[atom] / static_cast<double>(group.size());
    }
  }
  return average;
}

Mat3 symmetrize(const Symmetry& group, const Lattice& lattice, const Mat3& tensor) {
  Mat3 sum{};
  for (const SymmetryOperation& operation : group) {
    const Mat3 R = cartesian_rotation(operation, lattice);
    sum += R * tensor * transpose(R);
  }
  return sum / static_cast<double>(group.size());
}

}  // namespace swell
