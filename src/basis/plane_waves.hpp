// The plane waves of the orbitals: ψ(r) = Ω^(−1/2) Σ_G c(G) exp(i(k+G)·r).
//
// A *block* is one k-point of one spin; all of spin up come first. Blocks are zero-padded to a
// common length, so that one launch serves many.
//
// Real orbitals keep one of each pair ±G, and store √2 c(G) for G ≠ 0. Read as real numbers, their
// coefficients then form an orthonormal real basis, and no formula needs a special case at G = 0.
//
// A spinor is its padded up component followed by its padded down component.
//
// With several ranks, all this is of one rank's part: the blocks of its pool, counted from 0, and
// of each the `length` rows from `first_row` on. Only the spheres and their transforms are whole.
#pragma once

#include <numbers>
#include <optional>
#include <tuple>
#include <vector>

#include "basis/discretization.hpp"
#include "basis/ranks.hpp"
#include "core/array.hpp"
#include "crystal/crystal.hpp"
#include "linalg/sphere_fft.hpp"

namespace swell {

/// Consecutive blocks.
using Batch = Range;

/// A batch's plane waves, for kernels, indexed (G, block).
struct PlaneWaveView {
  MatrixView<const Int3> miller;
  /// k + G
  MatrixView<const Vec3> q;
  /// ½|k+G|²
  MatrixView<const double> kinetic;
  /// Per block: the plane waves before the padding, the spin, and its number among all pools'.
  VectorView<const int> count;
  VectorView<const int> spin;
  VectorView<const Index> number;
  bool real = false;

  /// The stored coefficient over the true one.
  SWELL_INLINE double storage_factor(Index g, Index block) const {
    if (g >= count[block]) return 0;
    return real && kinetic(g, block) > 0 ? std::numbers::sqrt2 : 1;
  }
};

class PlaneWaves {
 public:
  /// The spheres are those of the `reference` lattice, which `lattice` may have been strained from.
  PlaneWaves(const Executor& exec, const Lattice& lattice, const Lattice& reference,
             const Discretization& discretization, Int3 grid, const Ranks& ranks);

  bool is_real() const { return real_; }
  /// Of all pools.
  Index n_kpoints() const { return std::ssize(kpoints_); }
  /// The plane waves of each of them, on all ranks together.
  const std::vector<int>& sizes() const { return sizes_; }

  Index n_blocks() const { return std::ssize(numbers_); }
  Batch all() const { return {0, n_blocks()}; }
  /// Half of the blocks if the others are the same k-points with spin down, and else all.
  Index n_distinct_blocks() const;
  /// k + n_kpoints × spin
  Index number(Index block) const { return numbers_[block]; }
  /// Nothing if another pool has it.
  std::optional<Index> find_block(int spin, int k) const;

  /// The padded length of a block.
  Index length() const { return miller_.extent(0); }
  Index first_row() const { return first_row_; }
  /// 2 for spinors.
  int n_components() const { return n_components_; }
  Index orbital_length() const { return n_components_ * length(); }
  /// The fewest independent functions that any block can hold.
  Index smallest_dimension() const;
  /// No |k+G| is larger.
  double reach() const { return reach_; }

  int spin(Index block) const { return static_cast<int>(number(block) / n_kpoints()); }
  const KPoint& kpoint(Index block) const { return kpoints_[number(block) % n_kpoints()]; }
  /// The Miller indices that go with kpoint(block), of the whole sphere.
  std::vector<Int3> miller(Index block) const;

  PlaneWaveView view(Batch batch) const;
  /// ½|k+G|² for every coefficient of an orbital, as (coefficient, block).
  MatrixView<const double> orbital_kinetic(Batch batch) const {
    return kinetic_.view().slice(1, batch.first, batch.count);
  }
  template <class Real>
  const linalg::SphereFft<Real>& fft() const {
    return std::get<linalg::SphereFft<Real>>(ffts_);
  }
  /// The spin of every block.
  VectorView<const int> spins() const { return spins_.view(); }
  /// For transforms in which every block uses the same one of four fields.
  VectorView<const int> same_field(int field) const { return same_fields_.view()[field]; }

 private:
  std::vector<std::vector<Int3>> find_spheres(const Lattice& lattice, double cutoff,
                                              Int3 grid) const;

  bool real_;
  int n_components_;
  std::vector<KPoint> kpoints_;
  std::vector<Index> numbers_;
  /// About each k-point's image next to the origin, so that they lie in the middle of the grid.
  std::vector<std::vector<Int3>> spheres_;
  std::vector<int> sizes_;
  Index first_row_ = 0;
  double reach_;
  Array<Int3, 2> miller_;
  Array<Vec3, 2> q_;
  Array<double, 2> kinetic_;
  Array<int, 2> same_fields_;
  Array<int> counts_;
  Array<int> spins_;
  Array<Index> device_numbers_;
  std::tuple<linalg::SphereFft<double>, linalg::SphereFft<float>> ffts_;
};

}  // namespace swell
