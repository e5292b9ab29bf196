// What the eigenvalues and projections say about the electrons.
#pragma once

#include <optional>
#include <vector>

#include "scf/calculation.hpp"
#include "scf/results.hpp"

namespace swell {

/// Drops the buffer bands from a [block][band] table.
std::vector<double> without_buffer(const std::vector<double>& table, Index stride, Index n_bands);

/// Sets the highest occupied and the lowest unoccupied level, for fixed occupations.
void find_band_edges(GroundState& result);

/// Among the calculation's k-points, which may miss the true extrema.
struct BandGap {
  double valence_top = 0;
  double conduction_bottom = 0;
  /// Where those two lie.
  int valence_kpoint = 0;
  int conduction_kpoint = 0;
  /// The least gap at one k-point.
  double direct = 0;

  double width() const { return conduction_bottom - valence_top; }
};

/// Nothing for a metal, or without an empty band.
std::optional<BandGap> find_band_gap(const Calculation& calculation, const GroundState& state);

/// The largest filling of the highest band, at any k-point and spin.
double filling_of_highest_band(const Calculation& calculation, const GroundState& state);

/// One of the functions that the bands are projected on.
struct OrbitalLabel {
  int atom;
  /// Among the orbitals of the atom's pseudopotential.
  int shell;
  int l;
  int m;
};

/// In the order of the projections.
std::vector<OrbitalLabel> orbital_labels(const Calculation& calculation);

/// The electrons in each orbital, as [spin][orbital]; empty without occupations or projections.
std::vector<double> loewdin_populations(const Calculation& calculation, const GroundState& state);

}  // namespace swell
