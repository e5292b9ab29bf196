#include "hamiltonian/spinor_projections.hpp"

#include "core/dual.hpp"
#include "core/parallel.hpp"

namespace swell {
namespace {

template <class Real>
using Projections = Array<Complex<Real>, 3>;

template <class Real>
struct Spinor {
  Complex<Real> up{0};
  Complex<Real> down{0};

  /// Adds (a + b·σ) s.
  SWELL_INLINE void add(double a, Vec3 b, const Spinor& s) {
    const Complex<Real> raising{static_cast<Real>(b.x), static_cast<Real>(-b.y)};
    up += static_cast<Real>(a + b.z) * s.up + raising * s.down;
    down += static_cast<Real>(a - b.z) * s.down + conj(raising) * s.up;
  }
};

template <class Real>
SWELL_INLINE Spinor<Real> load(const BatchView<const Complex<Real>>& p, Index i, Index band,
                               Index block) {
  return {p(i, 2 * band, block), p(i, 2 * band + 1, block)};
}

/// F p
template <class Real>
Projections<Real> project_on_j(const Executor& exec, const Projectors& projectors, Index first,
                               BatchView<const Complex<Real>> p) {
  const auto iL = projectors.angular_momentum();
  if (iL.size() == 0) return Projections<Real>::copy_of(exec, p);
  Projections<Real> result{exec, p.extents()};
  const auto out = result.view();
  const auto all = projectors.layout().projectors;
  parallel_for(exec, p.extent(0), p.extent(1) / 2, p.extent(2),
               [=] SWELL_KERNEL(Index i, Index band, Index block) {
                 const Projectors::Projector beta = all[first + i];
                 Spinor<Real> sum;
                 for (int lm = square(beta.l); lm < square(beta.l + 1); ++lm) {
                   sum.add(0, beta.spin_orbit * iL(beta.lm, lm),
                           load<Real>(p, i + lm - beta.lm, band, block));
                 }
                 const auto scalar = static_cast<Real>(beta.scalar);
                 const Spinor<Real> own = load<Real>(p, i, band, block);
                 out(i, 2 * band, block) = scalar * own.up - times_i(sum.up);
                 out(i, 2 * band + 1, block) = scalar * own.down - times_i(sum.down);
               });
  return result;
}

/// M p
template <class Real>
Projections<Real> multiply(const Executor& exec, Projectors::Layout all, MatrixView<const double> M,
                           Index first, BatchView<const Complex<Real>> p) {
  Projections<Real> result{exec, p.extents()};
  const auto out = result.view();
  parallel_for(exec, p.extent(0), p.extent(1) / 2, p.extent(2),
               [=] SWELL_KERNEL(Index row, Index band, Index block) {
                 const Projectors::Site site = all.sites[all.projectors[first + row].atom];
                 const Index i = first + row - site.first;
                 Spinor<Real> sum;
                 for (Index j = 0; j < site.size; ++j) {
                   const Index e = site.first_element + i + site.size * j;
                   const Vec3 b = M.extent(1) == 4 ? Vec3{M(e, 1), M(e, 2), M(e, 3)} : Vec3{};
                   if (M(e, 0) == 0 && dot(b, b) == 0) continue;
                   sum.add(M(e, 0), b, load<Real>(p, row - i + j, band, block));
                 }
                 out(row, 2 * band, block) = sum.up;
                 out(row, 2 * band + 1, block) = sum.down;
               });
  return result;
}

}  // namespace

Array<Vec3, 2> angular_momentum_matrices(const Executor& exec) {
  const Harmonics harmonics{max_angular_momentum};
  const Index n = harmonics.size();
  std::vector<Vec3> matrix(n * n);
  std::vector<Dual<3>> y(n);
  const Triple<Dual<3>> angle{Dual<3>::variable(0, 0), Dual<3>::variable(0, 1),
                              Dual<3>::variable(0, 2)};
  for (const SpherePoint& point : sphere_quadrature(2 * max_angular_momentum)) {
    const Triple<Dual<3>> u{Dual<3>{point.direction.x}, Dual<3>{point.direction.y},
                            Dual<3>{point.direction.z}};
    harmonics.evaluate(u + cross(angle, u), y.data());
    for (Index e = 0; e < n * n; ++e) {
      const auto& turn = y[e / n].slope;
      matrix[e] += point.weight * y[e % n].value * Vec3{turn[0], turn[1], turn[2]};
    }
  }
  return to_device<2>(exec, matrix, {n, n});
}

template <class Real>
Array<Complex<Real>, 3> couple_spinors(const Executor& exec, const Projectors& projectors,
                                       MatrixView<const double> matrices, Index first,
                                       BatchView<const Complex<Real>> projections) {
  const auto of_j = project_on_j<Real>(exec, projectors, first, projections);
  const auto coupled = multiply<Real>(exec, projectors.layout(), matrices, first, of_j.view());
  return project_on_j<Real>(exec, projectors, first, coupled.view());
}

#define SWELL_INSTANTIATE(Real)                                                             \
  template Array<Complex<Real>, 3> couple_spinors<Real>(const Executor&, const Projectors&, \
                                                        MatrixView<const double>, Index,    \
                                                        BatchView<const Complex<Real>>);
SWELL_INSTANTIATE(float)
SWELL_INSTANTIATE(double)
#undef SWELL_INSTANTIATE

void sum_over_spinors(const Executor& exec, const Projectors& projectors, Index first,
                      BatchView<const Complex<double>> projections,
                      MatrixView<const double> weights, BatchView<double> of_block) {
  const auto of_j = project_on_j<double>(exec, projectors, first, projections);
  const auto p = of_j.view();
  const auto elements = projectors.layout().elements;
  parallel_for(exec, elements.size(), p.extent(2), [=] SWELL_KERNEL(Index e, Index block) {
    const Index i = elements[e].i - first;
    const Index j = elements[e].j - first;
    if (i < 0 || i >= p.extent(0)) return;
    double rho = 0;
    Vec3 m{};
    for (Index n = 0; n < weights.extent(0); ++n) {
      const Spinor<double> a = load<double>(p, i, n, block);
      const Spinor<double> b = load<double>(p, j, n, block);
      const double up = real_product(a.up, b.up);
      const double down = real_product(a.down, b.down);
      const Complex<double> flip = conj(a.up) * b.down + a.down * conj(b.up);
      rho += weights(n, block) * (up + down);
      m += weights(n, block) * Vec3{flip.re, flip.im, up - down};
    }
    of_block(e, 0, block) = rho;
    for (Index c = 1; c < of_block.extent(1); ++c) of_block(e, c, block) = m[c - 1];
  });
}

}  // namespace swell
