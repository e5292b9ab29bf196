#include "crystal/atom_locator.hpp"

#include <set>

namespace swell {
namespace {

int box_of(Vec3 position) {
  constexpr int boxes_per_axis = 1024;
  int box = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double in_cell = position[axis] - std::floor(position[axis]);
    box = box * boxes_per_axis +
          static_cast<int>(std::lrint(in_cell * boxes_per_axis) & (boxes_per_axis - 1));
  }
  return box;
}

}  // namespace

void AtomLocator::add(Vec3 position) {
  std::set<int> boxes;
  for (const double x : {-tolerance_, tolerance_}) {
    for (const double y : {-tolerance_, tolerance_}) {
      for (const double z : {-tolerance_, tolerance_})
        boxes.insert(box_of(position + Vec3{x, y, z}));
    }
  }
  for (const int box : boxes) atoms_in_box_.emplace(box, static_cast<int>(positions_.size()));
  positions_.push_back(position);
}

std::optional<int> AtomLocator::atom_at(Vec3 position) const {
  const auto [first, last] = atoms_in_box_.equal_range(box_of(position));
  for (auto entry = first; entry != last; ++entry) {
    const int atom = entry->second;
    if (is_lattice_vector(position - positions_[atom], tolerance_)) return atom;
  }
  return std::nullopt;
}

}  // namespace swell
