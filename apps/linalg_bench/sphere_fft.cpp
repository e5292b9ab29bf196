// V(r)·ψ and the density, beside the full box on the smallest grid of factors 2, 3 and 5.
// Times are per band.
#include "linalg/sphere_fft.hpp"

#include <algorithm>

#include "bench.hpp"
#include "linalg/sphere/transform.hpp"

namespace swell::bench {
namespace {

struct Case {
  /// The smallest grid that is free of aliasing, with factors 2, 3 and 5.
  Int3 grid;
  Index spheres;
  Index bands;
  bool real_functions = false;
};

/// Spheres with the largest radius that the smallest grid allows, sorted for `grid`.
std::vector<std::vector<Int3>> spheres_of(const Case& c, Int3 grid) {
  const Int3 n = c.grid;
  const Vec3 k = c.real_functions ? Vec3{} : Vec3{0.3, 0.2, 0.1};
  std::vector<Int3> sphere;
  for (int x = -n.x / 4 - 1; x <= n.x / 4; ++x) {
    for (int y = -n.y / 4 - 1; y <= n.y / 4; ++y) {
      for (int z = -n.z / 4 - 1; z <= n.z / 4; ++z) {
        const Vec3 u{(x + k.x) / (n.x - 1), (y + k.y) / (n.y - 1), (z + k.z) / (n.z - 1)};
        if (norm(u) < 0.25 && (!c.real_functions || linalg::in_half_sphere(grid, {x, y, z}))) {
          sphere.push_back({x, y, z});
        }
      }
    }
  }
  linalg::sort_sphere(grid, sphere);
  return {static_cast<std::size_t>(c.spheres), sphere};
}

template <class Real>
void time_case(const Executor& exec, const Case& c) {
  const Int3 grid = linalg::fast_grid(c.grid);
  const auto spheres = spheres_of(c, grid);
  const Extents<3> shape{std::ssize(spheres[0]), c.bands, c.spheres};
  const auto psi = random_array<Complex<Real>, 3>(exec, shape);
  auto out = psi.copy();
  auto field = random_array<double, 2>(exec, {linalg::sphere::points_of(grid), 1});
  const auto field_numbers = Array<int>::zeros(exec, {c.spheres});
  const auto weights =
      to_device<2>(exec, std::vector<double>(c.bands * c.spheres, 1), {c.bands, c.spheres});

  const linalg::SphereFft<Real> fft{exec, grid, spheres, c.real_functions};
  const auto multiplier = fft.prepare(field.view());
  const auto box =
      linalg::sphere::make_full_box<Real>(exec, c.grid, spheres_of(c, c.grid), c.real_functions);
  const auto box_field = field.view().slice(0, 0, linalg::sphere::points_of(c.grid));
  const auto box_multiplier = box->prepare(box_field);
  const linalg::sphere::Batch<Real> batch{0, field_numbers.data(), psi.view()};

  const auto compare = [&](const std::string& name, const std::function<void()>& fused,
                           const std::function<void()>& full_box) {
    const auto bands = static_cast<double>(c.bands * c.spheres);
    report({.kernel = name + (sizeof(Real) == 8 ? ", FP64" : ", FP32"),
            .size = times({c.grid.x, c.grid.y, c.grid.z}) + ", " + times({c.spheres, c.bands}) +
                    (c.real_functions ? " real" : ""),
            .seconds = measure(exec, fused) / bands,
            .peer = exec.is_gpu() ? "cuFFT full box" : "FFTW full box",
            .peer_seconds = measure(exec, full_box) / bands});
  };
  compare(
      "multiply",
      [&] { fft.multiply(multiplier, field_numbers.view(), 0, psi.view(), out.view()); },
      [&] { box->multiply(box_multiplier.view(), batch, out.view()); });
  compare(
      "add_density",
      [&] { fft.add_density(field_numbers.view(), 0, psi.view(), weights.view(), field.view()); },
      [&] { box->add_density(batch, weights.view(), box_field); });
}

void time_cases(const Executor& exec, const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    time_case<double>(exec, c);
    time_case<float>(exec, c);
  }
}

/// Shapes from real calculations.
void time_calculations(const Executor& exec) {
  std::vector<Case> cases{{{15, 15, 15}, 10, 4},
                          {{30, 30, 30}, 10, 4},
                          {{36, 36, 36}, 240, 24},
                          {{50, 50, 32}, 48, 24},
                          {{54, 54, 54}, 12, 156},
                          {{75, 75, 75}, 4, 128},
                          {{60, 60, 200}, 3, 188},
                          {{108, 108, 108}, 1, 128, true},
                          {{144, 144, 144}, 1, 1024, true},
                          {{125, 64, 200}, 1, 800, true}};
  for (Case& c : cases) {
    if (exec.is_gpu()) break;
    // The CPU reaches its full rate with far less work.
    c.spheres = std::min<Index>(c.spheres, c.bands > 24 ? 1 : 10);
    c.bands = std::min<Index>(c.bands, 32);
  }
  time_cases(exec, cases);
}

void time_cubes(const Executor& exec) {
  std::vector<Case> cases;
  for (const int n :
       {32, 40, 45, 48, 60, 64, 72, 80, 81, 90, 96, 100, 120, 128, 135, 150, 160, 180, 200}) {
    cases.push_back({{n, n, n}, 1, std::max(400'000'000 / (n * n * n), 64)});
  }
  time_cases(exec, cases);
}

const Family calculations{"sphere_fft", time_calculations};
const Family cubes{"sphere_fft_cubes", Memory::gpu, time_cubes};

}  // namespace
}  // namespace swell::bench
