// Applies a lower triangle, column after column, to many independent vectors.
#pragma once

#include "linalg/scalar_math.hpp"
#include "linalg/squad.hpp"

namespace swell::linalg::detail {

/// A team keeps a few of one matrix's vectors in scratch memory, and gives each to a squad.
template <class T>
class ColumnSweep {
  static constexpr int lanes = 8;
  static constexpr int vectors_per_team = 16;
  static constexpr int staged_columns = 8;

 public:
  using Lanes = Squad<lanes>;

  static TeamLaunch launch(Index n, Index vectors, Index batch) {
    return {.teams = ceil_div(vectors, vectors_per_team) * batch,
            .threads = lanes * vectors_per_team,
            .scratch_bytes = sizeof(T) * n * (vectors_per_team + staged_columns)};
  }
  static bool fits(const Executor& exec, Index n) {
    return launch(n, 1, 1).scratch_bytes <= scratch_limit(exec);
  }

  SWELL_KERNEL ColumnSweep(Team team, BatchView<const T> triangles, Index vectors)
      : team_{team},
        n_{static_cast<int>(triangles.extent(0))},
        matrix_{team.index() / ceil_div(vectors, vectors_per_team)},
        first_{team.index() % ceil_div(vectors, vectors_per_team) * vectors_per_team},
        count_{static_cast<int>(std::min(Index{vectors_per_team}, vectors - first_))},
        triangle_{triangles[matrix_]} {}

  /// Calls body(x_j[i], i, j, matrix) for the team's vectors, to load or store them.
  template <class Body>
  SWELL_KERNEL void for_each_element(Body body) const {
    for_each_squad<lanes>(team_, 0, count_, [&](int j, Lanes squad) {
      squad.share(0, n_, [&](int i) { body(vector(j)[i], i, first_ + j, matrix_); });
    });
  }

  /// Calls step(k, column k, x, squad) for each vector x and every k in turn. The step sees
  /// on_diagonal(element) in place of each diagonal element, and must end with the squad's barrier.
  template <class OnDiagonal, class Step>
  SWELL_KERNEL void run(bool ascending, OnDiagonal on_diagonal, Step step) const {
    for (int done = 0; done < n_; done += staged_columns) {
      const int width = std::min(int{staged_columns}, n_ - done);
      const int left = ascending ? done : n_ - done - width;
      stage(left, width, on_diagonal);
      for_each_squad<lanes>(team_, 0, count_, [&](int j, Lanes squad) {
        for (int c = 0; c < width; ++c) {
          const int offset = ascending ? c : width - 1 - c;
          step(left + offset, staged(offset), vector(j), squad);
        }
      });
    }
  }

 private:
  SWELL_KERNEL T* staged(int c) const { return team_.scratch<T>() + c * n_; }
  SWELL_KERNEL T* vector(int j) const { return staged(staged_columns + j); }

  /// Fetches several columns at once, so that the steps do not each wait for main memory.
  template <class OnDiagonal>
  SWELL_KERNEL void stage(int left, int width, OnDiagonal on_diagonal) const {
    team_.for_each(n_ - left, [&](int below) {
      const int i = left + below;
      T row[staged_columns];
      for (int c = 0; c < staged_columns; ++c) {
        row[c] = c < width && c <= below ? triangle_(i, left + c) : T{};
      }
      for (int c = 0; c < staged_columns; ++c) staged(c)[i] = row[c];
      if (below < width) staged(below)[i] = on_diagonal(staged(below)[i]);
    });
  }

  Team team_;
  int n_;
  Index matrix_;
  Index first_;
  int count_;
  MatrixView<const T> triangle_;
};

}  // namespace swell::linalg::detail
