// What the fused kernels are told: the geometry, and the bands that one launch works on.
#pragma once

#include "linalg/sphere/passes.hpp"

namespace swell::linalg::sphere {

template <class Real>
struct Geometry {
  Axis<Real> x, y, z;
  bool real_functions;

  /// StickTables, on the device.
  MatrixView<const int> tile_starts;
  MatrixView<const Place> places;
  MatrixView<const std::int16_t> sticks;
  int tiles;
  LineCount tile_width;

  /// A plane keeps the half of its columns that the sphere can reach, and its rows take turns.
  /// See Plan.
  LineCount columns;
  int row_pitch;
  LineCount rows_per_turn;
  LineCount rows_of_last_turn;
  int parts;

  SWELL_INLINE int sticks_per_plane() const { return tiles * tile_width.value; }
  SWELL_INLINE int rows_per_part() const { return y.length >> (parts - 1); }
};

/// The bands of one sphere that share a transform: one in each lane, or two if they are real.
struct Pack {
  int batch;
  int first_band;
  int bands;
};

/// Consecutive packs of a batch, and their sticks between the kernels.
template <class Lanes>
struct Chunk {
  using Real = ScalarOf<Lanes>;

  Geometry<Real> geometry;
  /// Like the tables of the geometry, this starts at the batch's first sphere.
  const int* field_of_batch;
  BatchView<const Complex<Real>> psi;
  /// For a density: only bands whose weight has this sign take part. Otherwise the sign is 0.
  MatrixView<const double> weights;
  Real sign;

  int packs_per_sphere;
  int first_pack;
  int packs;
  /// (stick, z, pack), transformed along z.
  Complex<Lanes>* sticks;

  SWELL_INLINE int bands_per_pack() const {
    return lane_count<Lanes> * (geometry.real_functions ? 2 : 1);
  }

  SWELL_INLINE Pack pack(int index) const {
    const int batch = (first_pack + index) / packs_per_sphere;
    const int first_band = (first_pack + index - batch * packs_per_sphere) * bands_per_pack();
    const int remaining = static_cast<int>(psi.extent(1)) - first_band;
    return {batch, first_band, remaining < bands_per_pack() ? remaining : bands_per_pack()};
  }

  SWELL_INLINE bool takes_part(Pack pack, int band) const {
    return band < pack.bands &&
           (sign == 0 || !(sign * weights(pack.first_band + band, pack.batch) <= 0));
  }

  SWELL_INLINE bool is_idle(Pack pack) const {
    for (int band = 0; band < pack.bands; ++band) {
      if (takes_part(pack, band)) return false;
    }
    return true;
  }

  /// Where the sticks of a pack cross plane z.
  SWELL_INLINE Index plane_offset(int index, int z) const {
    return Index{index * geometry.z.length + z} * geometry.sticks_per_plane();
  }
};

}  // namespace swell::linalg::sphere
