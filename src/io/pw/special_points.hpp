// The points of the Brillouin zone that a path can name by a letter.
#pragma once

#include <string_view>
#include <vector>

#include "crystal/crystal.hpp"

namespace swell::pw {

struct SpecialPoint {
  std::string_view letter;
  /// In units of the reciprocal vectors of that ibrav.
  Vec3 position;
};

/// All but Γ, for a lattice as bravais_lattice makes it. The letters are those of Setyawan and
/// Curtarolo, Comput. Mater. Sci. 49, 299 (2010); each point is the member of its star that pw.x
/// takes. A centred orthorhombic cell has none unless its edges are in ascending order.
std::vector<SpecialPoint> special_points(int ibrav, const Lattice& lattice);

}  // namespace swell::pw
