#include "linalg/fft.hpp"

#include "linalg/convolution.hpp"
#include "support/executors.hpp"
#include "support/operands.hpp"

namespace swell::linalg {
namespace {

using test::Exact;
using test::Operand;
using Shape = std::vector<Index>;

SWELL_ON_BOTH_DEVICES(LibraryFft);

/// Lengths of 1, primes, and even and odd first lengths.
std::vector<Shape> small_shapes() { return {{1}, {131}, {6, 5}, {7, 1, 4}, {4, 3, 5}}; }

Index points(const Shape& shape) {
  Index size = 1;
  for (const Index length : shape) size *= length;
  return size;
}

/// Σ_j f(j) exp(∓2πi j·k/n), where k counts `first_length` along the first axis.
template <class T>
Exact direct_sum(const Operand<T>& f, Index column, const Shape& shape, Index first_length, Index k,
                 double sign) {
  Exact sum;
  for (Index j = 0; j < points(shape); ++j) {
    double turns = 0;
    Index j_rest = j;
    Index k_rest = k;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const Index n = shape[axis];
      const Index k_length = axis == 0 ? first_length : n;
      turns += static_cast<double>(j_rest % n * (k_rest % k_length) % n) / static_cast<double>(n);
      j_rest /= n;
      k_rest /= k_length;
    }
    sum += f(j, column) * std::polar(1.0, sign * 2 * pi * turns);
  }
  return sum;
}

/// Results reach about n times the input, and the transform loses a few roundings.
template <class T>
double tolerance(const Shape& shape) {
  return 16 * static_cast<double>(points(shape)) * test::epsilon_of<T>;
}

template <class Real>
void check_complex(const Executor& exec, const Shape& shape, Index batch) {
  const ComplexFft<Real> fft{exec, shape};
  for (const double sign : {-1, 1}) {
    Operand<Complex<Real>> f{exec, {points(shape), batch, 1}, 1};
    const auto expected = f.tabulate([&](Index k, Index column, Index /*matrix*/) {
      return direct_sum(f, column, shape, shape[0], k, sign);
    });
    sign < 0 ? fft.forward(f.view()[0]) : fft.backward(f.view()[0]);
    EXPECT_LE(f.fetch_error(expected), tolerance<Real>(shape));
  }
}

template <class Real>
void check_real(const Executor& exec, const Shape& shape, Index batch) {
  const RealFft<Real> fft{exec, shape};
  Operand<Real> f{exec, {fft.size(), batch, 1}, 1};
  Operand<Complex<Real>> spectrum{exec, {fft.spectrum_size(), batch, 1}, 2};
  const auto times = [&](Index n) {
    return f.tabulate([&](Index i, Index j, Index /*m*/) { return f(i, j) * Exact(n); });
  };
  const auto expected = spectrum.tabulate([&](Index k, Index column, Index /*matrix*/) {
    return direct_sum(f, column, shape, shape[0] / 2 + 1, k, -1);
  });
  fft.forward(f.view()[0], spectrum.view()[0]);
  EXPECT_LE(spectrum.fetch_error(expected), tolerance<Real>(shape));
  EXPECT_EQ(f.fetch_error(times(1)), 0) << "forward must keep its input";
  fft.backward(spectrum.view()[0], f.view()[0]);
  EXPECT_LE(f.fetch_error(times(fft.size())), tolerance<Real>(shape));
}

TEST_P(LibraryFft, MatchesTheDirectSum) {
  for (const Shape& shape : small_shapes()) {
    for (const Index batch : {0, 2, 17}) {
      SCOPED_TRACE(testing::Message() << testing::PrintToString(shape) << " × " << batch);
      check_complex<float>(exec, shape, batch);
      check_complex<double>(exec, shape, batch);
      check_real<float>(exec, shape, batch);
      check_real<double>(exec, shape, batch);
    }
  }
}

TEST_P(LibraryFft, PlaneWaveOnALargeGridGivesOnePeak) {
  const Shape shape{45, 32, 37};
  const Index n = points(shape);
  Operand<Complex<double>> f{exec, {n, 1, 1}, 1};
  f.fill([](Index j, Index /*column*/) {
    const auto turns = [](Index i, Index length) { return double(i % length) / double(length); };
    return std::polar(1.0, 2 * pi * (turns(2 * j, 45) + turns(j / 45 * 31, 32)) +
                               2 * pi * turns(j / (Index{45} * 32) * 5, 37));
  });
  ComplexFft<double>{exec, shape}.forward(f.view()[0]);
  const auto peak = [&](Index k, Index /*j*/, Index /*m*/) {
    return Exact(k == 2 + 45 * (31 + 32 * 5) ? n : 0);
  };
  EXPECT_LE(f.fetch_error(f.tabulate(peak)), tolerance<double>(shape));
}

template <class T>
void check_convolution(const Executor& exec, Index n1, Index n2) {
  Operand<T> kernel{exec, {n1 * n2, 1, 1}, 1};
  Operand<T> f{exec, {n1 * n2, 3, 1}, 2};
  const auto expected = f.tabulate([&](Index i, Index column, Index /*matrix*/) {
    Exact sum;
    for (Index j = 0; j < n1 * n2; ++j) {
      const Index difference = (i % n1 - j % n1 + n1) % n1 + n1 * ((i / n1 - j / n1 + n2) % n2);
      sum += kernel(difference) * f(j, column);
    }
    return sum;
  });
  Convolution<T>{exec, {n1, n2}, kernel.view()[0][0]}.apply(f.view()[0]);
  EXPECT_LE(f.fetch_error(expected), tolerance<T>({n1, n2}));
}

TEST_P(LibraryFft, ConvolutionMatchesThePeriodicSum) {
  check_convolution<float>(exec, 6, 5);
  check_convolution<double>(exec, 7, 4);
  check_convolution<Complex<float>>(exec, 13, 1);
  check_convolution<Complex<double>>(exec, 6, 5);
}

TEST_P(LibraryFft, WrongShapesAndDevicesAreRefused) {
  for (const Shape& shape : {Shape{}, Shape{4, 0}, Shape{2, 2, 2, 2}, Shape{1 << 16, 1 << 16}}) {
    EXPECT_THROW(RealFft<double>(exec, shape), ArgumentError);
  }
  Operand<Complex<double>> f{exec, {12, 2, 1}, 1};
  EXPECT_EQ(test::refusal([&] {
              ComplexFft<double>(exec, {4, 4}).forward(f.view()[0]);
            }),
            "ComplexFft::forward: the input is 12×2, but must be 16×2");
  EXPECT_THROW(ComplexFft<double>(exec, {12}).forward(test::misplaced(f.view()[0])), ArgumentError);
  EXPECT_THROW(ComplexFft<double>{}.forward(f.view()[0]), ArgumentError);
}

}  // namespace
}  // namespace swell::linalg
