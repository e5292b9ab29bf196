// Launches the fused kernels, a chunk of bands at a time: sticks, planes, and sticks again.
#include <algorithm>

#include "linalg/sphere/plan.hpp"
#include "linalg/sphere/planes.hpp"
#include "linalg/sphere/sticks.hpp"
#include "linalg/sphere/transform.hpp"

#if defined(__x86_64__) && !defined(__CUDACC__)
#define SWELL_HAS_WIDE_KERNELS
#include "linalg/sphere/avx512.hpp"
#endif

namespace swell::linalg::sphere {
namespace {

template <class Real>
Array<Complex<Real>> twiddles_of(const Executor& exec, int length) {
  const int segments = 2 * radices_of(length)->outer;
  std::vector<Complex<Real>> twiddles(length);
  for (int i = 0; i < length; ++i) {
    twiddles[i] = Complex<Real>{root_of_unity(i % segments * (i / segments), length)};
  }
  return to_device(exec, twiddles);
}

/// For each position along an axis, its term of the point number i + n₁(j + n₂k).
Array<int> point_terms(const Executor& exec, Int3 grid, int axis) {
  const Int3 strides{1, grid.x, grid.x * grid.y};
  const Radices radices = *radices_of(grid[axis]);
  std::vector<int> terms(grid[axis]);
  for (int i = 0; i < grid[axis]; ++i) terms[i] = strides[axis] * point_at(radices, i);
  return to_device(exec, terms);
}

/// Calls body(Lanes*, first band, count) on parts of the bands, with the lanes that suit each.
template <class Real, class Body>
void for_each_lane_width(Index bands, [[maybe_unused]] bool real_functions, Body body) {
#ifdef __CUDACC__
  body(static_cast<Real*>(nullptr), 0, bands);
#else
  Index wide = 0;
#ifdef SWELL_HAS_WIDE_KERNELS
  const Index narrow_pack = lane_count<Simd<Real, 32>> * (real_functions ? 2 : 1);
  if (__builtin_cpu_supports("avx512f")) {
    wide = std::min(bands, ceil_div(bands, narrow_pack) / 2 * 2 * narrow_pack);
  }
  if (wide > 0) body(static_cast<Simd<Real, 64>*>(nullptr), 0, wide);
#endif
  if (wide < bands) body(static_cast<Simd<Real, 32>*>(nullptr), wide, bands - wide);
#endif
}

template <class Real>
class Fused final : public Transform<Real> {
 public:
  Fused(const Executor& exec, Int3 grid, const std::vector<Sphere>& spheres, bool real_functions,
        const Plan& plan)
      : exec_{exec},
        lengths_{permuted(grid, axis_order(grid))},
        real_functions_{real_functions},
        plan_{plan} {
    for (int axis = 0; axis < 3; ++axis) {
      radices_[axis] = *radices_of(lengths_[axis]);
      twiddles_[axis] = twiddles_of<Real>(exec, lengths_[axis]);
      point_terms_[axis] = point_terms(exec, grid, axis_order(grid)[axis]);
    }
    const StickTables tables = stick_tables(grid, spheres, real_functions, plan.tile_width);
    const auto count = static_cast<Index>(spheres.size());
    tile_starts_ = to_device<2>(exec, tables.tile_starts, {tables.tiles + 1, count});
    places_ = to_device<2>(exec, tables.places, {tables.plane_waves, count});
    sticks_ = to_device<2>(exec, tables.sticks, {lengths_.x / 2 * (lengths_.y / 2), count});
  }

  Array<Real, 2> prepare(MatrixView<const double> fields) const override {
    Array<Real, 2> prepared{exec_, fields.extents()};
    const double scale = 1 / static_cast<double>(fields.extent(0));
    const auto to = prepared.view();
    for_each_position([=] SWELL_KERNEL(Index position, Index point) {
      for (Index field = 0; field < fields.extent(1); ++field) {
        to(position, field) = static_cast<Real>(scale * fields(point, field));
      }
    });
    return prepared;
  }

  void multiply(MatrixView<const Real> fields, Batch<Real> batch,
                BatchView<Complex<Real>> out) const override {
    const auto multiply_bands = [&]<class Lanes>(Lanes* /*tag*/, Index first, Index count) {
      const auto part = out.slice(1, first, count);
      for_each_chunk(whole<Lanes>(batch, first, count), plan_.parts, [&](Chunk<Lanes> chunk) {
        launch_on_sticks<SticksToGrid>(chunk);
        Complex<Lanes>* even_share = chunk.sticks + chunk.plane_offset(chunk.packs, 0);
        launch_on_planes<Lanes>(chunk.packs, MultiplyPlanes<Lanes>{chunk, fields, even_share});
        launch_on_sticks<SticksToSphere>(chunk, part);
      });
    };
    for_each_lane_width<Real>(batch.psi.extent(1), real_functions_, multiply_bands);
  }

  /// Since w₁a² + w₂b² = ±|√|w₁| a + i√|w₂| b|² needs weights of one sign, each sign has its sweep.
  void add_density(Batch<Real> batch, MatrixView<const double> weights,
                   MatrixView<double> density) const override {
    Array<Real, 3> group_sums;
    const auto add_bands = [&]<class Lanes>(Lanes* /*tag*/, Index first, Index count) {
      Chunk<Lanes> all = whole<Lanes>(batch, first, count);
      all.weights = weights.slice(0, first, count);
      if (group_sums.size() == 0) {
        const Index groups = group_count(packs_per_chunk(all, 1), density.size());
        group_sums = Array<Real, 3>::zeros(exec_, {density.extent(0), density.extent(1), groups});
      }
      for (const Real sign : {1, -1}) {
        all.sign = sign;
        for_each_chunk(all, 1, [&](Chunk<Lanes> chunk) {
          const Index groups = std::min<Index>(group_sums.extent(2), chunk.packs);
          launch_on_sticks<SticksToGrid>(chunk);
          launch_on_planes<Lanes>(
              groups, SquarePlanes<Lanes>{chunk, group_sums.view().slice(2, 0, groups)});
        });
      }
    };
    for_each_lane_width<Real>(batch.psi.extent(1), real_functions_, add_bands);
    add_groups(group_sums.view(), density);
  }

  void add_groups(BatchView<const Real> sums, MatrixView<double> density) const {
    for_each_position([=] SWELL_KERNEL(Index position, Index point) {
      for (Index field = 0; field < sums.extent(1); ++field) {
        double total = 0;
        for (Index i = 0; i < sums.extent(2); ++i) total += sums(position, field, i);
        density(point, field) += total;
      }
    });
  }

  /// Calls body(position in the kernels' order, point) for the whole grid.
  template <class Body>
  void for_each_position(Body body) const {
    const auto xs = point_terms_[0].view();
    const auto ys = point_terms_[1].view();
    const auto zs = point_terms_[2].view();
    parallel_for(exec_, ys.size(), xs.size(), zs.size(),
                 [=] SWELL_KERNEL(Index y, Index x, Index z) {
                   body(y + ys.size() * (x + xs.size() * z), xs[x] + ys[y] + zs[z]);
                 });
  }

 private:
  Geometry<Real> geometry(Index first_sphere) const {
    const auto axis = [&](int i) {
      return Axis<Real>{lengths_[i], radices_[i], twiddles_[i].data()};
    };
    const Index count = sticks_.extent(1) - first_sphere;
    return {.x = axis(0),
            .y = axis(1),
            .z = axis(2),
            .real_functions = real_functions_,
            .tile_starts = tile_starts_.view().slice(1, first_sphere, count),
            .places = places_.view().slice(1, first_sphere, count),
            .sticks = sticks_.view().slice(1, first_sphere, count),
            .tiles = static_cast<int>(tile_starts_.extent(0)) - 1,
            .tile_width = LineCount{plan_.tile_width},
            .columns = LineCount{lengths_.x / 2},
            .row_pitch = row_pitch(lengths_),
            .rows_per_turn = LineCount{plan_.rows_per_turn},
            .rows_of_last_turn = LineCount{rows_of_last_turn(lengths_, plan_)},
            .parts = plan_.parts};
  }

  /// Some bands of the whole batch as one chunk, as yet without room for its sticks.
  template <class Lanes>
  Chunk<Lanes> whole(Batch<Real> batch, Index first_band, Index bands) const {
    Chunk<Lanes> all{.geometry = geometry(batch.first_sphere),
                     .field_of_batch = batch.fields,
                     .psi = batch.psi.slice(1, first_band, bands)};
    all.packs_per_sphere = static_cast<int>(ceil_div(bands, all.bands_per_pack()));
    all.packs = all.packs_per_sphere * static_cast<int>(batch.psi.extent(2));
    return all;
  }

  /// The GPU takes chunks of equal size; the CPU at most a pack per thread, to stay in cache.
  template <class Lanes>
  int packs_per_chunk(const Chunk<Lanes>& all, int copies) const {
    const Index pack_bytes = copies * all.plane_offset(1, 0) * Index{sizeof(Complex<Lanes>)};
    Index budget = chunk_bytes(exec_.memory());
    const Index most = std::clamp<Index>(budget / pack_bytes, 1, all.packs);
    if (!compiled_for_gpu) return std::min<int>(most, cpu_threads());
    return static_cast<int>(ceil_div(all.packs, ceil_div(all.packs, most)));
  }

  /// On the GPU, the fewest whose teams nearly fill their last wave; on the CPU, one per thread.
  Index group_count(Index packs, Index density_size) const {
    const Index affordable = chunk_bytes(exec_.memory()) / 2 / (density_size * Index{sizeof(Real)});
    const Index most = std::clamp<Index>(affordable, 1, packs);
    if (!compiled_for_gpu) return most;
    Index teams = lengths_.z;
    while (teams < most * lengths_.z && 100 * teams < 92 * round_up(teams, plan_.resident_planes)) {
      teams += lengths_.z;
    }
    return teams / lengths_.z;
  }

  template <class Lanes, class Body>
  void for_each_chunk(const Chunk<Lanes>& all, int copies, Body body) const {
    const int most = packs_per_chunk(all, copies);
    Array<Complex<Lanes>> sticks{exec_, {copies * all.plane_offset(most, 0)}};
    Chunk<Lanes> chunk = all;
    chunk.sticks = sticks.data();
    for (; chunk.first_pack < all.packs; chunk.first_pack += most) {
      chunk.packs = std::min(most, all.packs - chunk.first_pack);
      body(chunk);
    }
  }

  template <template <class, class> class Kernel, class Lanes, class... Arguments>
  void launch_on_sticks(const Chunk<Lanes>& chunk, Arguments... arguments) const {
    const Index teams = Index{chunk.packs} * chunk.geometry.tiles;
    // Too few tiles to fill a GPU finish sooner with more threads each.
    const TeamLaunch launch{teams,
                            teams < 1024 ? std::max(plan_.stick_threads, 128) : plan_.stick_threads,
                            sizeof(Complex<Lanes>) * tile_elements(lengths_, plan_)};
    if (lengths_.z <= ShortLines::longest) {
      for_each_team<most_threads<Real>>(exec_, launch,
                                        Kernel<Lanes, ShortLines>{chunk, arguments...});
    } else {
      for_each_team<most_long_stick_threads>(exec_, launch,
                                             Kernel<Lanes, LongLines>{chunk, arguments...});
    }
  }

  template <class Lanes, class Kernel>
  void launch_on_planes(Index teams_per_plane, const Kernel& kernel) const {
    const TeamLaunch launch{teams_per_plane * lengths_.z, plan_.plane_threads,
                            sizeof(Complex<Lanes>) * plane_elements(lengths_, plan_)};
    for_each_team<most_threads<Real>>(exec_, launch, kernel);
  }

  Executor exec_;
  Int3 lengths_;
  bool real_functions_;
  Plan plan_;
  Radices radices_[3];
  Array<Complex<Real>> twiddles_[3];
  Array<int> point_terms_[3];
  Array<int, 2> tile_starts_;
  Array<Place, 2> places_;
  Array<std::int16_t, 2> sticks_;
};

bool kernels_cover(Int3 grid, const std::vector<Sphere>& spheres, bool real_functions) {
  if (!radices_of(grid.x) || !radices_of(grid.y) || !radices_of(grid.z)) return false;
  if (grid[axis_order(grid).y] > ShortLines::longest) return false;
  return std::all_of(spheres.begin(), spheres.end(), [&](const Sphere& sphere) {
    const Int3 span = bounds_of(sphere, grid, real_functions).span;
    return 2 * span.x <= grid.x && 2 * span.y <= grid.y && 2 * span.z <= grid.z;
  });
}

}  // namespace

template <class Real>
std::unique_ptr<Transform<Real>> make_fused(const Executor& exec, Int3 grid,
                                            const std::vector<Sphere>& spheres,
                                            bool real_functions) {
  if (needs_twin(exec)) return gpu_twin<make_fused<Real>>()(exec, grid, spheres, real_functions);
  if (!kernels_cover(grid, spheres, real_functions)) return nullptr;
  const std::optional<Plan> plan = plan_for<Real>(exec, permuted(grid, axis_order(grid)));
  if (!plan) return nullptr;
  return std::make_unique<Fused<Real>>(exec, grid, spheres, real_functions, *plan);
}

template std::unique_ptr<Transform<float>> make_fused(const Executor&, Int3,
                                                      const std::vector<Sphere>&, bool);
template std::unique_ptr<Transform<double>> make_fused(const Executor&, Int3,
                                                       const std::vector<Sphere>&, bool);

}  // namespace swell::linalg::sphere
