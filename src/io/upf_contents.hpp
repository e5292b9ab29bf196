// What a UPF file of either version says, before it is checked and converted.
#pragma once

#include <string>
#include <vector>

#include "io/upf_document.hpp"
#include "pseudo/pseudopotential.hpp"

namespace swell::upf {

/// Bounds on what a file may announce, far above those of published files.
inline constexpr Index min_mesh_size = 16;
inline constexpr Index max_mesh_size = 20000;
inline constexpr Index max_functions = 32;
inline constexpr Index max_polynomial_terms = 64;
inline constexpr Index max_multipoles = 16;

struct Contents {
  /// In Rydberg, with all the file's orbitals, and with no augmentation overlap yet.
  Pseudopotential pseudo;
  bool fully_relativistic = false;
  /// The total angular momentum j of each, if fully relativistic.
  std::vector<double> projector_j;
  std::vector<double> orbital_j;
};

Contents read_version_1(const Field& root);
Contents read_version_2(const Field& root);

/// Reads what has the same form in both versions: the mesh, potential and densities.
void read_local_part(const Field& root, Index mesh_size, bool core_correction,
                     Pseudopotential& pseudo);

/// Reads the l of a projector or orbital in `field`.
int read_angular_momentum(const Field& field, Cursor& cursor);

[[noreturn]] void refuse_coulomb(const Field& header);

/// The channels of projectors i ≤ j, each with the function `r2_q`.
std::vector<AugmentationChannel> pair_channels(const Pseudopotential& pseudo, int i, int j,
                                               const RadialFunction& r2_q);

/// Vanderbilt's smooth inner part: r²Q^L = r^(L+2) Σ_n c_nL r^(2n) for r < r_L.
struct InnerPolynomials {
  Index n_terms = 0;
  /// r_L
  std::vector<double> radii;

  Index coefficients_per_pair() const { return n_terms * std::ssize(radii); }
  /// `coefficients` are the pair's c_nL, n fastest; `field` takes the blame for a missing L.
  void apply(const Field& field, const double* coefficients, const Pseudopotential& pseudo,
             AugmentationChannel& channel) const;
};

}  // namespace swell::upf
