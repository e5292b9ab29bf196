// The kernels that transform along z. A team takes one tile of sticks of one pack.
//
// Two real functions a and b travel as f = a + ib:
//   f(G) = a(G) + i b(G),  f(−G) = a*(G) + i b*(G).
#pragma once

#include <numbers>

#include "linalg/sphere/chunk.hpp"

namespace swell::linalg::sphere {

template <class Lanes, class Set>
struct SticksToGrid {
  Chunk<Lanes> chunk;
  SWELL_PASS void operator()(Team team) const;
};

/// Adds its result to `out`.
template <class Lanes, class Set>
struct SticksToSphere {
  Chunk<Lanes> chunk;
  BatchView<Complex<ScalarOf<Lanes>>> out;
  SWELL_PASS void operator()(Team team) const;
};

template <class Lanes>
struct Tile {
  Pack pack;
  int first_plane_wave;
  int plane_waves;
  const Place* places;
  Lines<Lanes> in_scratch;
  Lines<Lanes> in_chunk;
};

template <class Lanes>
SWELL_STEP Tile<Lanes> tile_of(Team team, const Chunk<Lanes>& chunk) {
  const auto& geometry = chunk.geometry;
  // Neighbouring blocks share memory pages; a CPU thread stays with the pack in its cache.
  const int number = static_cast<int>(team.index());
  const int index = compiled_for_gpu ? number / geometry.tiles : number % chunk.packs;
  const int tile = compiled_for_gpu ? number % geometry.tiles : number / chunk.packs;
  const Pack pack = chunk.pack(index);
  const int first = geometry.tile_starts(tile, pack.batch);
  const LineCount width = geometry.tile_width;
  const auto lines = [&](Complex<Lanes>* data, int stride) {
    return Lines<Lanes>{data, width, 1, stride, geometry.z.length / 2 * stride, Parity::both};
  };
  return {pack,
          first,
          geometry.tile_starts(tile + 1, pack.batch) - first,
          &geometry.places(first, pack.batch),
          lines(team.scratch<Complex<Lanes>>(), width.value + 1),
          lines(chunk.sticks + chunk.plane_offset(index, 0) + tile * width.value,
                geometry.sticks_per_plane())};
}

/// Puts the coefficients, times √|weight| for a density, at their places in the scratch.
template <class Lanes>
SWELL_STEP void load_tile(Team team, const Chunk<Lanes>& chunk, const Tile<Lanes>& tile) {
  using Real = ScalarOf<Lanes>;
  const Pack pack = tile.pack;
  Real amplitudes[2 * lane_count<Lanes>];
  for (int band = 0; band < 2 * lane_count<Lanes>; ++band) {
    amplitudes[band] = chunk.takes_part(pack, band) ? 1 : 0;
    if (amplitudes[band] == 0 || chunk.sign == 0) continue;
    amplitudes[band] = std::sqrt(chunk.sign * chunk.weights(pack.first_band + band, pack.batch));
  }
  const auto* psi = &chunk.psi(tile.first_plane_wave, pack.first_band, pack.batch);
  const Index stride = chunk.psi.stride(1);
  const auto coefficient = [&](int g, int band) {
    return amplitudes[band] == 0 ? Complex<Real>{0} : amplitudes[band] * psi[g + band * stride];
  };

  Complex<Lanes>* scratch = tile.in_scratch.data;
  team.for_each(tile.in_scratch.odd_offset, [&](int i) { scratch[i] = Complex<Lanes>{Lanes{}}; });
  if (!chunk.geometry.real_functions) {
    return team.for_each(tile.plane_waves, [&](int g) {
      Complex<Lanes>& f = scratch[tile.places[g].direct];
      for (int lane = 0; lane < lane_count<Lanes>; ++lane) set_lane(f, lane, coefficient(g, lane));
    });
  }
  team.for_each(tile.plane_waves, [&](int g) {
    const Place place = tile.places[g];
    const bool is_origin = place.direct == place.mirror;
    const Real real_scale = is_origin ? 1 : std::numbers::sqrt2_v<Real> / 2;
    const Real imaginary_scale = is_origin ? 0 : real_scale;
    const auto unscaled = [&](Complex<Real> c) {
      return Complex<Real>{real_scale * c.re, imaginary_scale * c.im};
    };
    for (int lane = 0; lane < lane_count<Lanes>; ++lane) {
      const Complex<Real> a = unscaled(coefficient(g, 2 * lane));
      const Complex<Real> b = unscaled(coefficient(g, 2 * lane + 1));
      set_lane(scratch[place.direct], lane, a + times_i(b));
      set_lane(scratch[place.mirror], lane, conj(a) + times_i(conj(b)));
    }
  });
}

template <class Lanes>
SWELL_STEP void add_tile(Team team, bool real_functions, const Tile<Lanes>& tile,
                         const BatchView<Complex<ScalarOf<Lanes>>>& bands) {
  using Real = ScalarOf<Lanes>;
  const Pack pack = tile.pack;
  Complex<Real>* out = &bands(tile.first_plane_wave, pack.first_band, pack.batch);
  const Index stride = bands.stride(1);
  const Complex<Lanes>* scratch = tile.in_scratch.data;
  if (!real_functions) {
    return team.for_each(tile.plane_waves, [&](int g) {
      const Complex<Lanes>& f = scratch[tile.places[g].direct];
      for (int lane = 0; lane < lane_count<Lanes> && lane < pack.bands; ++lane) {
        out[g + lane * stride] += get_lane(f, lane);
      }
    });
  }
  team.for_each(tile.plane_waves, [&](int g) {
    const Place place = tile.places[g];
    const Real scale = (place.direct == place.mirror ? 1 : std::numbers::sqrt2_v<Real>) / 2;
    const Complex<Lanes> f = scratch[place.direct];
    const Complex<Lanes> mirrored = conj(scratch[place.mirror]);
    const Complex<Lanes> a = times(scale, f + mirrored);
    const Complex<Lanes> b = times(scale, times_i(mirrored - f));
    for (int lane = 0; lane < lane_count<Lanes> && 2 * lane < pack.bands; ++lane) {
      // Both loads come before both stores, so that they are in flight together.
      Complex<Real>* pair = out + g + 2 * lane * stride;
      const Complex<Real> first = pair[0];
      if (2 * lane + 1 < pack.bands) pair[stride] += get_lane(b, lane);
      pair[0] = first + get_lane(a, lane);
    }
  });
}

template <class Lanes, class Set>
SWELL_PASS void SticksToGrid<Lanes, Set>::operator()(Team team) const {
  const Tile<Lanes> tile = tile_of(team, chunk);
  if (tile.plane_waves == 0 || chunk.is_idle(tile.pack)) return;
  const auto z = chunk.geometry.z;
  load_tile(team, chunk, tile);
  run_outer<Set>(team, OuterToGrid<Lanes, Lines<Lanes>>{z, tile.in_scratch, tile.in_scratch});
  run_inner<Set>(team, Inner<Lanes, Toward::grid>{z.radices, tile.in_scratch, tile.in_chunk});
}

template <class Lanes, class Set>
SWELL_PASS void SticksToSphere<Lanes, Set>::operator()(Team team) const {
  const Tile<Lanes> tile = tile_of(team, chunk);
  if (tile.plane_waves == 0) return;
  const auto z = chunk.geometry.z;
  run_inner<Set>(team, Inner<Lanes, Toward::sphere>{z.radices, tile.in_chunk, tile.in_scratch});
  run_outer<Set>(team, OuterToSphere<Lanes, Lines<Lanes>>{z, tile.in_scratch, tile.in_scratch});
  add_tile(team, chunk.geometry.real_functions, tile, out);
}

}  // namespace swell::linalg::sphere
