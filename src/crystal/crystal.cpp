#include "crystal/crystal.hpp"

#include "crystal/atom_locator.hpp"

namespace swell {

std::vector<Vec3> cartesian_positions(const Crystal& crystal) {
  std::vector<Vec3> positions;
  positions.reserve(crystal.atoms.size());
  for (const Atom& atom : crystal.atoms)
    positions.push_back(crystal.lattice.cartesian(atom.position));
  return positions;
}

std::optional<std::pair<int, int>> find_overlapping_atoms(const Crystal& crystal) {
  AtomLocator earlier_atoms{coordinate_tolerance};
  for (int atom = 0; atom < std::ssize(crystal.atoms); ++atom) {
    const Vec3 position = crystal.atoms[atom].position;
    if (const auto other = earlier_atoms.atom_at(position)) return std::pair{*other, atom};
    earlier_atoms.add(position);
  }
  return std::nullopt;
}

}  // namespace swell
