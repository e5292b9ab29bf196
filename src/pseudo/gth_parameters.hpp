// The published parameters of the Goedecker-Teter-Hutter pseudopotentials, in atomic units.
#pragma once

#include <string>
#include <vector>

namespace swell {

enum class GthFamily { lda, pbe };

/// The width of a Gaussian and the coefficients that go with it.
struct GthTerm {
  double radius = 0;
  std::vector<double> coefficients;
};

struct GthParameters {
  int valence = 0;
  /// r_loc and C₁ … C₄
  GthTerm local;
  /// For l = 0, 1, …: r_l and the upper triangle of h^l, row by row.
  std::vector<GthTerm> nonlocal;
  std::string checksum;
};

/// All of an element's potentials, the default first; none for an element not in the table.
std::vector<GthParameters> gth_parameters(GthFamily family, const std::string& element);

}  // namespace swell
