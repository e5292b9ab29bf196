// Which shells a free atom's valence electrons occupy.
#pragma once

#include <vector>

namespace swell {

struct Shell {
  int n = 0;
  int l = 0;
  double occupation = 0;
};

/// The occupied shells that hold the outermost `valence` electrons of the neutral atom, ordered
/// by n and then l. The filling follows Madelung's rule, with the common exceptions.
std::vector<Shell> valence_shells(int atomic_number, double valence);

}  // namespace swell
