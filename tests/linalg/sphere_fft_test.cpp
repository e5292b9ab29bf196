#include "linalg/sphere_fft.hpp"

#include <algorithm>
#include <limits>
#include <random>
#include <thread>

#include "linalg/fft.hpp"
#include "support/executors.hpp"

namespace swell::linalg {
namespace {

using Sphere = std::vector<Int3>;
using Numbers = std::vector<Complex<double>>;

/// A sheared ellipsoid about `centre` that reaches up to `fraction` of each axis to either side.
Sphere ellipsoid(Int3 grid, double fraction, Vec3 centre, bool real_functions) {
  Sphere sphere;
  for (int i = -grid.x / 2; i <= grid.x / 2; ++i) {
    for (int j = -grid.y / 2; j <= grid.y / 2; ++j) {
      for (int k = -grid.z / 2; k <= grid.z / 2; ++k) {
        const Vec3 u =
            Vec3{(i - centre.x) / grid.x, (j - centre.y) / grid.y, (k - centre.z) / grid.z} /
            fraction;
        // This form is below 1 only where |u.x|, |u.y| and |u.z| are.
        const bool inside = 1.5 * dot(u, u) - (u.x * u.y + u.y * u.z - u.x * u.z) < 0.999;
        if (inside && (!real_functions || in_half_sphere(grid, {i, j, k}))) {
          sphere.push_back({i, j, k});
        }
      }
    }
  }
  sort_sphere(grid, sphere);
  return sphere;
}

struct Shape {
  Int3 grid;
  int bands = 1;
  bool real_functions = false;
  int batch = 1;
  double fraction = 0.25;
};

/// Random orbitals, weights and two fields. The batch starts at the second sphere, and the arrays
/// have spare rows and a spare band.
struct Problem : Shape {
  explicit Problem(Shape shape) : Shape{shape} {
    std::mt19937 generator{static_cast<unsigned>(grid.x + 7 * bands)};
    const auto random = [&] { return std::uniform_real_distribution{-1.0, 1.0}(generator); };
    for (int s = 0; s <= batch; ++s) {
      const Vec3 centre = real_functions ? Vec3{} : Vec3{random(), random(), random()};
      spheres.push_back(ellipsoid(grid, fraction * (s == 2 ? 0.7 : 1), centre, real_functions));
      field_of_sphere.push_back(s % 2);
      rows = std::max(rows, static_cast<Index>(spheres.back().size()) + 3);
    }
    psi.resize(rows * (bands + 1) * batch);
    for (auto& c : psi) c = {random(), random()};
    for (Index i = 0; real_functions && i < (bands + 1) * batch; ++i) psi[i * rows].im = 0;
    fields.resize(2 * points);
    std::generate(fields.begin(), fields.end(), random);
    for (int i = 0; i < bands * batch; ++i) weights.push_back(i % 7 == 2 ? 0 : random());
  }

  Index first_row(int band, int b) const { return rows * (band + (bands + 1) * b); }

  Index points = Index{grid.x} * grid.y * grid.z;
  Index rows = 0;
  std::vector<Sphere> spheres;
  std::vector<int> field_of_sphere;
  Numbers psi;
  std::vector<double> fields;
  std::vector<double> weights;
};

/// ψ + Vψ, and the fields plus the density.
struct Result {
  Numbers product;
  std::vector<double> density;
};

/// One band at a time, on a full box.
Result by_library(const Problem& p) {
  static const Executor cpu = Executor::cpu();
  const ComplexFft<double> fft{cpu, {p.grid.x, p.grid.y, p.grid.z}};
  const auto point = [n = p.grid](Int3 m) {
    return (m.x + n.x) % n.x + n.x * ((m.y + n.y) % n.y + n.y * ((m.z + n.z) % n.z));
  };
  const auto stored = [&](Int3 m) { return p.real_functions && m != Int3{} ? std::sqrt(2.0) : 1; };
  Result result{p.psi, p.fields};
  for (int i = 0; i < p.bands * p.batch; ++i) {
    const Sphere& sphere = p.spheres[1 + i / p.bands];
    const Index field = p.points * p.field_of_sphere[1 + i / p.bands];
    Complex<double>* c = &result.product[p.first_row(i % p.bands, i / p.bands)];
    Numbers box(p.points, 0.0);
    for (std::size_t g = 0; g < sphere.size(); ++g) {
      box[point(sphere[g])] = c[g] / stored(sphere[g]);
      if (p.real_functions) box[point(-sphere[g])] = conj(box[point(sphere[g])]);
    }
    fft.backward(host_view(box).as_rank<2>());
    for (Index r = 0; r < p.points; ++r) {
      result.density[field + r] += p.weights[i] * abs2(box[r]);
      box[r] *= p.fields[field + r] / p.points;
    }
    fft.forward(host_view(box).as_rank<2>());
    for (std::size_t g = 0; g < sphere.size(); ++g)
      c[g] += stored(sphere[g]) * box[point(sphere[g])];
  }
  return result;
}

template <class Real>
Result by_sphere_fft(const Executor& exec, const Problem& p) {
  const SphereFft<Real> fft{exec, p.grid, p.spheres, p.real_functions};
  const std::vector<Complex<Real>> coefficients(p.psi.begin(), p.psi.end());
  const auto psi = to_device<3>(exec, coefficients, {p.rows, p.bands + 1, p.batch});
  const auto bands = psi.view().slice(1, 0, p.bands);
  const auto field_of_sphere = to_device(exec, p.field_of_sphere);
  const auto weights = to_device<2>(exec, p.weights, {p.bands, p.batch});
  auto fields = to_device<2>(exec, p.fields, {p.points, 2});
  auto out = psi.copy();
  fft.multiply(fft.prepare(fields.view()), field_of_sphere.view(), 1, bands,
               out.view().slice(1, 0, p.bands));
  fft.add_density(field_of_sphere.view(), 1, bands, weights.view(), fields.view());
  const auto product = to_host(out);
  return {Numbers(product.begin(), product.end()), to_host(fields)};
}

/// ‖a − b‖ / ‖b‖
template <class T>
double distance(const std::vector<T>& a, const std::vector<T>& b) {
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < b.size(); ++i) {
    difference += abs2(a[i] - b[i]);
    size += abs2(b[i]);
  }
  return std::sqrt(difference / size);
}

template <class Real>
void expect_close(const Executor& exec, const Problem& p, const Result& expected) {
  // Both sides round by about ε √(log₂ points) per transform, and that root is below 5.
  constexpr double tolerance = 20 * std::numeric_limits<Real>::epsilon();
  const Result actual = by_sphere_fft<Real>(exec, p);
  EXPECT_LT(distance(actual.product, expected.product), tolerance);
  EXPECT_LT(distance(actual.density, expected.density), tolerance);
  for (int i = 0; p.real_functions && i < p.bands * p.batch; ++i) {
    EXPECT_EQ(actual.product[p.first_row(i % p.bands, i / p.bands)].im, 0);
  }
}

void expect_agreement_with_library(const Executor& exec, Shape shape) {
  SCOPED_TRACE(testing::Message() << shape.grid.x << "×" << shape.grid.y << "×" << shape.grid.z
                                  << ", " << shape.bands << (shape.real_functions ? " real" : ""));
  const Problem problem{shape};
  const Result expected = by_library(problem);
  expect_close<double>(exec, problem, expected);
  expect_close<float>(exec, problem, expected);
}

SWELL_ON_BOTH_DEVICES(SphereTransforms);

TEST_P(SphereTransforms, MatchTheDirectFourierSums) {
  for (const Int3 grid : {Int3{20, 16, 24}, Int3{9, 14, 11}}) {
    const Problem p{{.grid = grid}};
    const Sphere& sphere = p.spheres[1];
    Result expected{p.psi, p.fields};
    Numbers waves(sphere.size());
    for (int r = 0; r < p.points; ++r) {
      const Int3 at{r % grid.x, r / grid.x % grid.y, r / grid.x / grid.y};
      Complex<double> psi = 0;
      for (std::size_t g = 0; g < sphere.size(); ++g) {
        const Int3 m = sphere[g];
        const int turns =
            (m.x * at.x * grid.y + m.y * at.y * grid.x) * grid.z + m.z * at.z * grid.x * grid.y;
        waves[g] = cis(2 * pi * std::remainder(turns, p.points) / p.points);
        psi += p.psi[g] * waves[g];
      }
      expected.density[p.points + r] += p.weights[0] * abs2(psi);
      psi *= p.fields[p.points + r] / p.points;
      for (std::size_t g = 0; g < sphere.size(); ++g) expected.product[g] += psi * conj(waves[g]);
    }
    const Result actual = by_sphere_fft<double>(exec, p);
    // The direct sum of 7,680 terms itself rounds by about √7680 ε = 2e-14.
    EXPECT_LT(distance(actual.product, expected.product), 1e-13);
    EXPECT_LT(distance(actual.density, expected.density), 1e-13);
  }
}

TEST_P(SphereTransforms, TakeAnyNumberOfBandsOnSeveralSpheres) {
  for (const bool real_functions : {false, true}) {
    for (const int bands : {1, 2, 5, 12, 19, 43}) {
      expect_agreement_with_library(exec, {{24, 16, 20}, bands, real_functions, 3});
    }
  }
}

TEST_P(SphereTransforms, TakeEveryFastLengthAlongTheSticks) {
  for (int n = 16; n <= 640; n = fast_grid({n + 1, 1, 1}).x) {
    expect_agreement_with_library(exec, {{16, n, 16}, 2, n % 3 == 0});
  }
}

TEST_P(SphereTransforms, TakeEveryRadixInThePlanes) {
  for (const Int3 grid : {Int3{30, 28, 36}, Int3{42, 56, 50}, Int3{64, 72, 72}, Int3{90, 16, 98},
                          Int3{150, 20, 150}, Int3{144, 144, 16}, Int3{16, 196, 200}}) {
    expect_agreement_with_library(exec, {fast_grid(grid), 2, grid.x % 3 == 0});
  }
}

TEST_P(SphereTransforms, TakePlanesThatMustBeCutUp) {
  if (!exec.is_gpu()) GTEST_SKIP() << "only shared memory limits a plane";
  for (const int n : {108, 144, 162, 200, 240}) expect_agreement_with_library(exec, {{n, n, n}});
}

TEST_P(SphereTransforms, TakeGridsThatTheKernelsDoNotCover) {
  for (const bool real_functions : {false, true}) {
    expect_agreement_with_library(exec, {{15, 17, 22}, 5, real_functions, 3});
    expect_agreement_with_library(exec, {{16, 20, 16}, 2, real_functions, 2, 0.4});
    expect_agreement_with_library(exec,
                                  {{1, 1, 1}, 3, real_functions, 1, real_functions ? 0.4 : 9});
  }
}

TEST_P(SphereTransforms, LeavePaddingAlone) {
  for (const Int3 grid : {Int3{16, 16, 20}, Int3{11, 11, 13}}) {
    const Problem p{{grid, 3, false, 2}};
    const Numbers product = by_sphere_fft<double>(exec, p).product;
    for (Index i = 0; i < std::ssize(product); ++i) {
      const Index column = i / p.rows;
      const bool is_padding =
          column % 4 == 3 || i % p.rows >= std::ssize(p.spheres[1 + column / 4]);
      ASSERT_EQ(product[i] == p.psi[i], is_padding);
    }
  }
}

TEST_P(SphereTransforms, RepeatToTheLastBit) {
  const Problem p{{{20, 20, 20}, 60, false, 4}};
  const Result first = by_sphere_fft<float>(exec, p);
  const Result second = by_sphere_fft<float>(exec, p);
  EXPECT_TRUE(first.product == second.product && first.density == second.density);
}

TEST_P(SphereTransforms, RefuseWrongArguments) {
  const Int3 grid{16, 16, 16};
  using Fft = SphereFft<double>;
  EXPECT_THROW(Fft(exec, {16, 0, 16}, {}, false), ArgumentError);
  EXPECT_THROW(Fft(exec, grid, {{{0, 0, 1}, {0, 0, 0}}}, false), ArgumentError);
  EXPECT_THROW(Fft(exec, grid, {{{0, 0, 1}, {0, 0, 1}}}, false), ArgumentError);
  EXPECT_THROW(Fft(exec, grid, {{{0, 0, -1}, {0, 0, 0}}}, true), ArgumentError);
  EXPECT_THROW(Fft(exec, grid, {{{0, 0, -8}, {0, 0, 8}}}, false), ArgumentError);

  const Fft fft{exec, grid, {{{0, 0, 0}, {0, 0, 1}}, {}}, false};
  auto psi = Array<Complex<double>, 3>::zeros(exec, {2, 3, 1});
  auto field = Array<double, 2>::zeros(exec, {4096, 1});
  const auto numbers = Array<int>::zeros(exec, {2});
  const auto multiplier = fft.prepare(field.view());
  const auto all = psi.view();
  const auto short_rows = all.slice(0, 0, 1);
  EXPECT_NO_THROW(fft.multiply(multiplier, numbers.view(), 1, all, all));
  EXPECT_THROW(fft.prepare(field.view().slice(0, 0, 4095)), ArgumentError);
  EXPECT_THROW(fft.multiply(multiplier, numbers.view(), 2, all, all), ArgumentError);
  EXPECT_THROW(fft.multiply(multiplier, numbers.view(), 0, short_rows, short_rows), ArgumentError);
  EXPECT_THROW(fft.multiply(multiplier, numbers.view(), 0, all, all.slice(1, 0, 2)), ArgumentError);
  EXPECT_THROW(fft.add_density(numbers.view(), 0, all, field.view(), field.view()), ArgumentError);
  const BatchView<Complex<double>> elsewhere{all.data(), all.extents(),
                                             exec.is_gpu() ? Memory::host : Memory::gpu};
  EXPECT_THROW(fft.multiply(multiplier, numbers.view(), 0, all, elsewhere), ArgumentError);
}

TEST(SphereTransformsOnThreads, MayBeCalledAtOnce) {
  const Executor cpu = Executor::cpu();
  for (const Int3 grid : {Int3{20, 24, 20}, Int3{15, 17, 19}}) {
    const Problem p{{grid, 9, false, 4}};
    const SphereFft<double> fft{cpu, grid, p.spheres, false};
    const auto multiplier = fft.prepare(host_view(p.fields).reshaped(p.points, 2));
    Numbers product = p.psi;
    const auto psi = host_view(product).reshaped(p.rows, p.bands + 1, p.batch).slice(1, 0, p.bands);
    std::vector<std::thread> threads;
    threads.reserve(p.batch);
    for (int b = 0; b < p.batch; ++b) {
      threads.emplace_back([&, b] {
        const auto entry = psi.slice(2, b, 1);
        fft.multiply(multiplier, host_view(p.field_of_sphere), 1 + b, entry, entry);
      });
    }
    for (std::thread& thread : threads) thread.join();
    EXPECT_LT(distance(product, by_library(p).product),
              20 * std::numeric_limits<double>::epsilon());
  }
}

TEST(FastGrid, IsNeverMuchLongerThanAskedFor) {
  for (int n = 28; n < 1000; ++n) {
    const int fast = fast_grid({n, 1, 1}).x;
    EXPECT_GE(fast, n);
    EXPECT_LE(fast, 1.15 * n);
    EXPECT_EQ(fast_grid({fast, 1, 1}).x, fast);
  }
}

TEST(HalfSphere, HoldsOneOfEachPair) {
  const Int3 grid{30, 20, 24};
  EXPECT_TRUE(in_half_sphere(grid, {}));
  for (const Int3 m : ellipsoid(grid, 0.25, {}, false)) {
    EXPECT_TRUE(m == Int3{} || in_half_sphere(grid, m) != in_half_sphere(grid, -m));
  }
}

}  // namespace
}  // namespace swell::linalg
