// The eigenvalues of the Hubbard shells' occupation matrices, on the host.
//
// `occupancies` are the elements of Density::hubbard, as [spin][element].
#pragma once

#include <vector>

#include "scf/calculation.hpp"

namespace swell {

struct NaturalOccupations {
  int atom = 0;
  /// [spin][rank], ascending, and at most about 1. Without spin they describe either one.
  std::vector<std::vector<double>> eigenvalues;
};

/// Of the atoms that have a Hubbard shell, in their order.
std::vector<NaturalOccupations> natural_occupations(const Calculation& calculation,
                                                    std::vector<double> occupancies);

bool has_starting_eigenvalues(const Calculation& calculation);

/// Keeps the eigenvectors, and puts in the shells' starting eigenvalues.
void impose_starting_eigenvalues(const Calculation& calculation, std::vector<double>& occupancies);

}  // namespace swell
