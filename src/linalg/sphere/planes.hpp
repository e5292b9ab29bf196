// The kernels that take a plane through its transforms along y and x without leaving the scratch.
// Fields are indexed by position in the transformed lines: (y, x, z), y fastest.
#pragma once

#include "linalg/sphere/chunk.hpp"

namespace swell::linalg::sphere {

/// A team takes one plane of one pack to the grid, multiplies it by its field and takes it back.
template <class Lanes>
struct MultiplyPlanes {
  Chunk<Lanes> chunk;
  MatrixView<const ScalarOf<Lanes>> fields;
  /// Like chunk.sticks, for the share of the even rows of a plane in two parts.
  Complex<Lanes>* even_share;
  SWELL_PASS void operator()(Team team) const;
};

/// A team adds ±|ψ|² in one plane for each pack of its group. Every group has a sum of its own,
/// so the order of additions is fixed.
template <class Lanes>
struct SquarePlanes {
  Chunk<Lanes> chunk;
  /// (position, field, group)
  BatchView<ScalarOf<Lanes>> sums;
  SWELL_PASS void operator()(Team team) const;
};

/// The points where the sticks cross a plane, as a source or target of the outer passes.
template <class Lanes>
struct Crossings {
  const std::int16_t* sticks;
  int columns;
  const Complex<Lanes>* from;
  Complex<Lanes>* to;

  SWELL_INLINE Complex<Lanes> load(int x, int y) const {
    const int stick = sticks[x + columns * y];
    return stick < 0 ? Complex<Lanes>{Lanes{}} : from[stick];
  }
  SWELL_INLINE void store(int x, int y, Complex<Lanes> value) const {
    const int stick = sticks[x + columns * y];
    if (stick >= 0) to[stick] = value;
  }
};

template <class Lanes>
SWELL_STEP Lines<Lanes> columns_of(Team team, const Geometry<ScalarOf<Lanes>>& geometry, int part) {
  const int pitch = geometry.row_pitch;
  const bool is_whole = geometry.parts == 1;
  const Parity parity = is_whole ? Parity::both : part == 0 ? Parity::even : Parity::odd;
  const int odd_offset = is_whole ? geometry.y.length / 2 * pitch : 0;
  return {team.scratch<Complex<Lanes>>(), geometry.columns, 1, pitch, odd_offset, parity};
}

/// A row's even points replace its coefficients; its odd points lie behind the columns.
template <class Lanes>
SWELL_STEP Lines<Lanes> rows_of(Team team, const Geometry<ScalarOf<Lanes>>& geometry,
                                int first_row) {
  const int pitch = geometry.row_pitch;
  Complex<Lanes>* data = team.scratch<Complex<Lanes>>() + first_row * pitch;
  const int remaining = geometry.rows_per_part() - first_row;
  const bool is_last = remaining <= geometry.rows_per_turn.value;
  const LineCount count = is_last ? geometry.rows_of_last_turn : geometry.rows_per_turn;
  return {data, count, pitch, 1, remaining * pitch, Parity::both};
}

/// The sticks of a large grid overflow the CPU's caches, and a plane reads them out of order. So
/// each turn of rows fetches its part of the next plane. Past the last, that does no harm.
template <class Lanes>
SWELL_STEP void prefetch_next_plane([[maybe_unused]] const Geometry<ScalarOf<Lanes>>& geometry,
                                    [[maybe_unused]] const Complex<Lanes>* plane,
                                    [[maybe_unused]] int row) {
#ifndef __CUDACC__
  constexpr int cache_line = 64;
  const auto* next = reinterpret_cast<const char*>(plane + geometry.sticks_per_plane());
  const Index per_row = geometry.sticks_per_plane() * sizeof(*plane) / geometry.y.length;
  const Index end = per_row * (row + geometry.rows_per_turn.value);
  for (Index at = per_row * row; at < end; at += cache_line) __builtin_prefetch(next + at, 0, 2);
#endif
}

/// The inner pass, the product with field[row + stride · position], and the inner pass back.
template <class Lanes>
struct InnerWithProduct {
  Radices radices;
  Lines<Lanes> lines;
  const ScalarOf<Lanes>* field;
  int stride;

  template <int B>
  SWELL_STEP void butterfly(int row, int segment) const {
    const auto* factors = field + (row + segment * B * stride);
    Complex<Lanes> values[B];
    load_values(lines.segment(radices, row, segment), 1, values);
    dft(values);
    unrolled<B>([&](auto m) { values[m] = times(factors[m * stride], values[m]); });
    conjugate_dft(values);
    store_values(values, lines.segment(radices, row, segment), 1);
  }
};

/// No other thread adds to `total`, but a GPU's atomic addition does not wait for the old value.
template <class Real>
SWELL_STEP void add_to(Real& total, Real term) {
#ifdef __CUDACC__
  atomicAdd(&total, term);
#else
  total += term;
#endif
}

/// The inner pass, then sum[row + stride · position] += sign |ψ|².
template <class Lanes>
struct InnerWithSquare {
  Radices radices;
  Lines<Lanes> lines;
  ScalarOf<Lanes> sign;
  ScalarOf<Lanes>* sum;
  int stride;

  template <int B>
  SWELL_STEP void butterfly(int row, int segment) const {
    auto* totals = sum + (row + segment * B * stride);
    Complex<Lanes> values[B];
    load_values(lines.segment(radices, row, segment), 1, values);
    dft(values);
    unrolled<B>([&](auto m) { add_to(totals[m * stride], sign * sum_of_lanes(abs2(values[m]))); });
  }
};

template <class Lanes>
SWELL_PASS void MultiplyPlanes<Lanes>::operator()(Team team) const {
  const auto& geometry = chunk.geometry;
  const auto x = geometry.x;
  const auto y = geometry.y;
  // Teams that run together share a plane of the field.
  const int index = static_cast<int>(team.index()) % chunk.packs;
  const int z = static_cast<int>(team.index()) / chunk.packs;
  const int batch = chunk.pack(index).batch;
  const auto* field = &fields(z * x.length * y.length, chunk.field_of_batch[batch]);
  const std::int16_t* sticks = &geometry.sticks(0, batch);
  Complex<Lanes>* plane = chunk.sticks + chunk.plane_offset(index, z);
  Complex<Lanes>* share = even_share + chunk.plane_offset(index, z);

  for (int part = 0; part < geometry.parts; ++part, field += geometry.rows_per_part()) {
    const Lines<Lanes> columns = columns_of<Lanes>(team, geometry, part);
    const Crossings<Lanes> source{sticks, columns.count.value, plane, nullptr};
    run_outer<ShortLines>(team, OuterToGrid<Lanes, Crossings<Lanes>>{y, source, columns});
    run_inner<ShortLines>(team, Inner<Lanes, Toward::grid>{y.radices, columns, columns});
    for (int row = 0; row < geometry.rows_per_part(); row += geometry.rows_per_turn.value) {
      const Lines<Lanes> rows = rows_of<Lanes>(team, geometry, row);
      prefetch_next_plane(geometry, plane, row);
      run_outer<ShortLines>(team, OuterToGrid<Lanes, Lines<Lanes>>{x, rows, rows});
      run_inner<ShortLines>(team, InnerWithProduct<Lanes>{x.radices, rows, field + row, y.length});
      run_outer<ShortLines>(team, OuterToSphere<Lanes, Lines<Lanes>>{x, rows, rows});
    }
    run_inner<ShortLines>(team, Inner<Lanes, Toward::sphere>{y.radices, columns, columns});
    const Crossings<Lanes> target{sticks, columns.count.value, share,
                                  columns.parity == Parity::even ? share : plane};
    run_outer<ShortLines>(team, OuterToSphere<Lanes, Crossings<Lanes>>{y, columns, target});
  }
}

template <class Lanes>
SWELL_PASS void SquarePlanes<Lanes>::operator()(Team team) const {
  const auto& geometry = chunk.geometry;
  const auto x = geometry.x;
  const auto y = geometry.y;
  const int groups = static_cast<int>(sums.extent(2));
  const int group = static_cast<int>(team.index()) % groups;
  const int z = static_cast<int>(team.index()) / groups;

  for (int index = group; index < chunk.packs; index += groups) {
    const Pack pack = chunk.pack(index);
    if (chunk.is_idle(pack)) continue;
    auto* sum = &sums(z * x.length * y.length, chunk.field_of_batch[pack.batch], group);
    const Crossings<Lanes> source{&geometry.sticks(0, pack.batch), geometry.columns.value,
                                  chunk.sticks + chunk.plane_offset(index, z), nullptr};
    for (int part = 0; part < geometry.parts; ++part, sum += geometry.rows_per_part()) {
      const Lines<Lanes> columns = columns_of<Lanes>(team, geometry, part);
      run_outer<ShortLines>(team, OuterToGrid<Lanes, Crossings<Lanes>>{y, source, columns});
      run_inner<ShortLines>(team, Inner<Lanes, Toward::grid>{y.radices, columns, columns});
      for (int row = 0; row < geometry.rows_per_part(); row += geometry.rows_per_turn.value) {
        const Lines<Lanes> rows = rows_of<Lanes>(team, geometry, row);
        prefetch_next_plane(geometry, source.from, row);
        run_outer<ShortLines>(team, OuterToGrid<Lanes, Lines<Lanes>>{x, rows, rows});
        run_inner<ShortLines>(
            team, InnerWithSquare<Lanes>{x.radices, rows, chunk.sign, sum + row, y.length});
      }
    }
  }
}

}  // namespace swell::linalg::sphere
