#include "wavefunction/spinors.hpp"

#include <numbers>

#include "core/parallel.hpp"
#include "wavefunction/whole_bands.hpp"

namespace swell {
namespace {

constexpr int n_corners = 4;

/// n_k
SWELL_INLINE Vec3 corner(int k) {
  const double x = k < 2 ? 1 : -1;
  const double y = k % 2 == 0 ? 1 : -1;
  return std::numbers::inv_sqrt3 * Vec3{x, y, x * y};
}

/// χ_k = (cos θ/2, exp(iφ) sin θ/2)
template <class Real>
struct SpinState {
  Real up;
  Complex<Real> down;
};

template <class Real>
SpinState<Real> spin_state(int k) {
  const Vec3 n = corner(k);
  const double up = std::sqrt((1 + n.z) / 2);
  return {static_cast<Real>(up), Complex<Real>{Complex<double>{n.x, n.y} / (2 * up)}};
}

/// ⟨χ_k|ψ⟩, a function of one component.
template <class Real>
OrbitalsOf<Real> amplitudes(const Executor& exec, int k, ConstOrbitalViewOf<Real> psi) {
  const Index length = psi.extent(0) / 2;
  OrbitalsOf<Real> result{exec, {length, psi.extent(1), psi.extent(2)}};
  const auto out = result.view();
  const SpinState<Real> chi = spin_state<Real>(k);
  parallel_for(exec, out.extents(), [=] SWELL_KERNEL(Index g, Index band, Index block) {
    out(g, band, block) =
        chi.up * psi(g, band, block) + conj(chi.down) * psi(g + length, band, block);
  });
  return result;
}

/// out += φ χ_k
template <class Real>
void add_with_spin(const Executor& exec, int k, ConstOrbitalViewOf<Real> phi,
                   OrbitalViewOf<Real> out) {
  const SpinState<Real> chi = spin_state<Real>(k);
  parallel_for(exec, phi.extents(), [=] SWELL_KERNEL(Index g, Index band, Index block) {
    out(g, band, block) += chi.up * phi(g, band, block);
    out(g + phi.extent(0), band, block) += chi.down * phi(g, band, block);
  });
}

/// d_k → (ρ, m)
void from_tetrahedral_densities(const Executor& exec, MatrixView<double> density) {
  parallel_for(exec, density.extent(0), [=] SWELL_KERNEL(Index i) {
    double rho = 0;
    Vec3 m{};
    for (int k = 0; k < n_corners; ++k) {
      rho += density(i, k) / 2;
      m += 1.5 * density(i, k) * corner(k);
    }
    density(i, 0) = rho;
    for (int axis = 0; axis < 3; ++axis) density(i, 1 + axis) = m[axis];
  });
}

}  // namespace

void to_tetrahedral_fields(RealField& potential) {
  const auto f = potential.view();
  parallel_for(potential.executor(), f.extent(0), [=] SWELL_KERNEL(Index i) {
    const double V = f(i, 0);
    const Vec3 B{f(i, 1), f(i, 2), f(i, 3)};
    for (int k = 0; k < n_corners; ++k) f(i, k) = (V + 3 * dot(corner(k), B)) / 2;
  });
}

template <class Real>
void apply_magnetic_potential(const Basis& basis, Batch batch,
                              const typename linalg::SphereFft<Real>::Multiplier& fields,
                              ConstOrbitalViewOf<Real> psi, OrbitalViewOf<Real> out) {
  const Executor& exec = basis.executor();
  const PlaneWaves& waves = basis.waves();
  for (int k = 0; k < n_corners; ++k) {
    const OrbitalsOf<Real> phi = amplitudes<Real>(exec, k, psi);
    auto product = OrbitalsOf<Real>::zeros(exec, phi.extents());
    apply_potential<Real>(basis, batch, fields, waves.same_field(k), phi.view(), product.view());
    add_with_spin<Real>(exec, k, product.view(), out);
  }
}

template void apply_magnetic_potential<float>(const Basis&, Batch,
                                              const linalg::SphereFft<float>::Multiplier&,
                                              ConstOrbitalViewOf<float>, OrbitalViewOf<float>);
template void apply_magnetic_potential<double>(const Basis&, Batch,
                                               const linalg::SphereFft<double>::Multiplier&,
                                               ConstOrbitalView, OrbitalView);

void spinor_density(const Basis& basis, ConstOrbitalView psi, MatrixView<const double> weights,
                    MatrixView<double> density) {
  const PlaneWaves& waves = basis.waves();
  if (density.extent(1) == 1) {
    for (const Index first : {Index{0}, waves.length()}) {
      add_squares(basis, waves.all(), waves.spins(), psi.slice(0, first, waves.length()), weights,
                  density);
    }
    return;
  }
  // In pieces that take no more memory than the eigensolver's.
  const Index step = basis.batching().batch_size * basis.batching().concurrent_batches;
  for (const Batch batch : pieces(waves.all(), step)) {
    for (int k = 0; k < n_corners; ++k) {
      const Orbitals phi = amplitudes<double>(basis.executor(), k, part_of(psi, batch));
      add_squares(basis, batch, waves.same_field(k), phi.view(), part_of(weights, batch), density);
    }
  }
  from_tetrahedral_densities(basis.executor(), density);
}

void with_both_spins(const Executor& exec, ConstOrbitalView functions, OrbitalView spinors) {
  const Index length = functions.extent(0);
  const Index n = functions.extent(1);
  parallel_for(exec, functions.extents(), [=] SWELL_KERNEL(Index g, Index i, Index block) {
    spinors(g, i, block) = spinors(g + length, i + n, block) = functions(g, i, block);
    spinors(g + length, i, block) = spinors(g, i + n, block) = Complex<double>{0};
  });
}

}  // namespace swell
