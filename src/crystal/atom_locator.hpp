// Finds the atom at a given point without looking at all the others.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "crystal/crystal.hpp"

namespace swell {

class AtomLocator {
 public:
  /// Positions match if their lattice coordinates agree to `tolerance`, modulo 1.
  explicit AtomLocator(double tolerance) : tolerance_{tolerance} {}

  /// Atoms are numbered in the order in which they are added.
  void add(Vec3 position);
  std::optional<int> atom_at(Vec3 position) const;

 private:
  double tolerance_;
  std::vector<Vec3> positions_;
  /// The cell is cut into small boxes. Each atom is listed in all that come within the tolerance.
  std::unordered_multimap<int, int> atoms_in_box_;
};

}  // namespace swell
