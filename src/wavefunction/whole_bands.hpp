// A pool's ranks each hold some plane waves of every band, which suits the GEMMs. An FFT needs all
// plane waves of a band. So for it the ranks trade, a few bands at a time: each gets some of those
// bands whole. A rank that is a pool by itself skips all this.
#pragma once

#include <vector>

#include "wavefunction/orbitals.hpp"

namespace swell {

/// Consecutive bands, dealt out to a pool.
struct Deal {
  Range bands;
  /// The last ranks may get fewer, or none.
  Index per_rank = 0;
  Range own;
};

/// Deals that cover the bands of (plane wave, band, block), and that take little memory.
std::vector<Deal> deals(const Basis& basis, Extents<3> extents);

/// The most whole bands that a deal gives a rank, if a band takes so much memory in all its blocks.
Index most_whole_bands(Memory memory, double bytes_per_band);

/// This rank's own bands of a deal, with the plane waves of all ranks.
template <class Real>
OrbitalsOf<Real> to_whole_bands(const Basis& basis, const Deal& deal, ConstOrbitalViewOf<Real> psi);

/// The way back, which adds to `out`.
template <class Real>
void add_whole_bands(const Basis& basis, const Deal& deal, OrbitalsOf<Real> whole,
                     OrbitalViewOf<Real> out);

/// out += Vψ, for functions of one component. Block b of the basis feels field field_of_block[b].
template <class Real>
void apply_potential(const Basis& basis, Batch batch,
                     const typename linalg::SphereFft<Real>::Multiplier& fields,
                     VectorView<const int> field_of_block, ConstOrbitalViewOf<Real> psi,
                     OrbitalViewOf<Real> out);

/// Adds this rank's share of Σ weights |ψ(r)|² to the fields that field_of_block names.
void add_squares(const Basis& basis, Batch batch, VectorView<const int> field_of_block,
                 ConstOrbitalView psi, MatrixView<const double> weights,
                 MatrixView<double> density);

}  // namespace swell
