#include "basis/grid_share.hpp"

#include <utility>

#include "core/parallel.hpp"

namespace swell {
namespace {

using Lines = Array<Complex<double>, 2>;

Index n_sticks(Int3 shape) { return Index{shape.x / 2 + 1} * shape.y; }

/// Calls body(G, position along its stick, stick) for the G-vectors in a range of sticks, which it
/// counts from the first of them.
template <class Body>
void for_each_g_in(const Grid& grid, Range sticks, Body body) {
  const auto miller = grid.g_vectors().miller;
  const Int3 shape = grid.shape();
  parallel_for(grid.executor(), miller.size(), [=] SWELL_KERNEL(Index g) {
    const Int3 m = miller[g];
    const Index stick = spectrum_index(shape, {m.x, m.y, 0}) - sticks.first;
    if (stick >= 0 && stick < sticks.count) body(g, m.z < 0 ? m.z + shape.z : m.z, stick);
  });
}

void put_on_sticks(const Grid& grid, Range own, VectorView<const Complex<double>> f,
                   MatrixView<Complex<double>> sticks) {
  for_each_g_in(grid, own,
                [=] SWELL_KERNEL(Index g, Index z, Index stick) { sticks(z, stick) = f[g]; });
}

void take_from_sticks(const Grid& grid, Range own, MatrixView<const Complex<double>> sticks,
                      VectorView<Complex<double>> f) {
  const double normalization = 1 / static_cast<double>(grid.n_points());
  for_each_g_in(grid, own, [=] SWELL_KERNEL(Index g, Index z, Index stick) {
    f[g] = normalization * sticks(z, stick);
  });
}

/// Of a matrix whose columns are shared out evenly: this rank's columns of its transpose.
Lines transposed(const Communicator& ranks, Lines matrix) {
  const Executor exec = matrix.executor();
  const auto columns = matrix.view();
  const Extents<3> parcels{columns.extent(1), columns.extent(0) / ranks.size(), ranks.size()};
  Array<Complex<double>, 3> outgoing{exec, parcels};
  const auto rows = outgoing.view().reshaped(columns.extent(1), columns.extent(0));
  parallel_for(exec, rows.extents(),
               [=] SWELL_KERNEL(Index j, Index i) { rows(j, i) = columns(i, j); });
  const auto incoming = matrix.view().reshaped(parcels[0], parcels[1], parcels[2]);
  ranks.all_to_all(outgoing.view(), incoming);
  outgoing = {};

  Lines result{exec, {parcels[0] * ranks.size(), parcels[1]}};
  const auto whole = result.view();
  parallel_for(exec, parcels, [=] SWELL_KERNEL(Index j, Index i, Index rank) {
    whole(j + incoming.extent(0) * rank, i) = incoming(j, i, rank);
  });
  return result;
}

/// The part of some lines that is not padding.
MatrixView<Complex<double>> used(Lines& lines, Index length, Range own) {
  return lines.view().slice(0, 0, length).slice(1, 0, own.count);
}

}  // namespace

GridShare::GridShare(const Grid& grid, Communicator ranks)
    : grid_{grid},
      ranks_{std::move(ranks)},
      most_planes_{ceil_div(grid.shape().z, ranks_.size())},
      most_sticks_{ceil_div(n_sticks(grid.shape()), ranks_.size())},
      planes_{clipped({most_planes_ * ranks_.rank(), most_planes_}, grid.shape().z)},
      sticks_{clipped({most_sticks_ * ranks_.rank(), most_sticks_}, n_sticks(grid.shape()))},
      along_sticks_{grid.executor(), {grid.shape().z}},
      within_planes_{grid.executor(), {grid.shape().x, grid.shape().y}} {}

RealField GridShare::to_real(MatrixView<const Complex<double>> coefficients) const {
  if (ranks_.is_alone()) return grid_.to_real(coefficients);
  const Executor& exec = grid_.executor();
  RealField values{exec, {n_points(), coefficients.extent(1)}};
  for (Index c = 0; c < values.extent(1); ++c) {
    auto sticks = Lines::zeros(exec, {most_planes_ * ranks_.size(), most_sticks_});
    put_on_sticks(grid_, sticks_, coefficients[c], sticks.view());
    along_sticks_.backward(used(sticks, grid_.shape().z, sticks_));
    Lines planes = transposed(ranks_, std::move(sticks));
    within_planes_.backward(used(planes, n_sticks(grid_.shape()), planes_),
                            values.view()[c].reshaped(points_per_plane(), planes_.count));
  }
  return values;
}

ReciprocalField GridShare::own_coefficients(MatrixView<const double> values) const {
  if (ranks_.is_alone()) return grid_.to_reciprocal(values);
  const Executor& exec = grid_.executor();
  auto coefficients = ReciprocalField::zeros(exec, {grid_.n_g(), values.extent(1)});
  for (Index c = 0; c < values.extent(1); ++c) {
    auto planes = Lines::zeros(exec, {most_sticks_ * ranks_.size(), most_planes_});
    within_planes_.forward(values[c].reshaped(points_per_plane(), planes_.count),
                           used(planes, n_sticks(grid_.shape()), planes_));
    Lines sticks = transposed(ranks_, std::move(planes));
    along_sticks_.forward(used(sticks, grid_.shape().z, sticks_));
    take_from_sticks(grid_, sticks_, sticks.view(), coefficients.view()[c]);
  }
  return coefficients;
}

ReciprocalField GridShare::to_reciprocal(MatrixView<const double> values) const {
  ReciprocalField coefficients = own_coefficients(values);
  ranks_.add_up(coefficients.view());
  return coefficients;
}

RealField GridShare::gathered(RealField values) const {
  if (ranks_.is_alone()) return values;
  const Executor& exec = grid_.executor();
  RealField whole{exec, {grid_.n_points(), values.extent(1)}};
  auto shares = RealField::zeros(exec, {most_planes_ * points_per_plane(), ranks_.size()});
  for (Index c = 0; c < values.extent(1); ++c) {
    exec.copy(shares.view()[ranks_.rank()].data(), values.view()[c].data(),
              n_points() * sizeof(double));
    ranks_.all_gather(shares.view());
    exec.copy(whole.view()[c].data(), shares.data(), grid_.n_points() * sizeof(double));
  }
  return whole;
}

RealField GridShare::gradient(MatrixView<const Complex<double>> f) const {
  const auto G = grid_.g_vectors();
  ReciprocalField coefficients{grid_.executor(), {G.size(), 3 * f.extent(1)}};
  const auto gradient = coefficients.view().reshaped(G.size(), 3, f.extent(1));
  parallel_for(grid_.executor(), G.size(), f.extent(1), [=] SWELL_KERNEL(Index g, Index c) {
    for (int axis = 0; axis < 3; ++axis) gradient(g, axis, c) = G[g][axis] * times_i(f(g, c));
  });
  return to_real(coefficients.view());
}

RealField GridShare::divergence(MatrixView<const double> h) const {
  const auto G = grid_.g_vectors();
  const Index n_components = h.extent(1) / 3;
  const ReciprocalField coefficients = own_coefficients(h);
  const auto h_g = coefficients.view().reshaped(G.size(), 3, n_components);
  ReciprocalField result{grid_.executor(), {G.size(), n_components}};
  const auto divergence = result.view();
  parallel_for(grid_.executor(), result.extents(), [=] SWELL_KERNEL(Index g, Index c) {
    divergence(g, c) =
        times_i(G[g].x * h_g(g, 0, c) + G[g].y * h_g(g, 1, c) + G[g].z * h_g(g, 2, c));
  });
  return to_real(divergence);
}

}  // namespace swell
