#include "hamiltonian/images.hpp"

#include <optional>
#include <utility>

#include "basis/grid_position.hpp"
#include "core/parallel.hpp"
#include "hamiltonian/ionic_term.hpp"
#include "hamiltonian/superposition.hpp"

namespace swell {
namespace {

using Charge = VectorView<const Complex<double>>;

/// Between charges that are blurred by exp(−βG²) in all:
///   w(G) = −(4π/G²) exp(−βG² − G∥ℓ) cos(G_z ℓ).
/// At G = 0 it keeps the finite part of that, 4πβ.
struct LayerKernel {
  double half_height;
  double beta;

  SWELL_INLINE static Vec3 in_plane(Vec3 G) { return {G.x, G.y, 0}; }

  SWELL_INLINE double operator()(Vec3 G) const {
    const double G2 = dot(G, G);
    if (G2 == 0) return 4 * pi * beta;
    return -4 * pi / G2 * std::exp(-beta * G2 - norm(in_plane(G)) * half_height) *
           std::cos(G.z * half_height);
  }

  /// For strains that keep the layer normal to z, and thus G_z ℓ as it is.
  SWELL_INLINE Mat3 strain_derivative(Vec3 G) const {
    if (dot(G, G) == 0) return {};
    Mat3 relative = 2 * (1 / dot(G, G) + beta) * outer(G, G);
    if (const double p = norm(in_plane(G)); p > 0) {
      relative += half_height / p * outer(in_plane(G), in_plane(G));
      relative.z.z -= p * half_height;
    }
    return (*this)(G)*relative;
  }
};

struct Kernel {
  /// w(G)
  Array<double> values;
  /// Its formula, where there is a stress.
  std::optional<LayerKernel> layer;
};

Kernel tabulate(const Grid& grid, LayerKernel formula) {
  Array<double> values{grid.executor(), {grid.n_g()}};
  const auto w = values.view();
  const auto G = grid.g_vectors();
  parallel_for(grid.executor(), G.size(), [=] SWELL_KERNEL(Index g) { w[g] = formula(G[g]); });
  return {std::move(values), formula};
}

/// From the point with lattice coordinates x to the nearest point of the lattice.
SWELL_INLINE double distance_to_lattice(Vec3 x, const Mat3& to_cartesian, Vec3 planes_per_bohr) {
  x -= {std::rint(x.x), std::rint(x.y), std::rint(x.z)};
  double least = norm(to_cartesian * x);
  Int3 cells{};
  for (int i = 0; i < 3; ++i) cells[i] = static_cast<int>(std::rint(least * planes_per_bohr[i]));
  for (int i = -cells.x; i <= cells.x; ++i) {
    for (int j = -cells.y; j <= cells.y; ++j) {
      for (int k = -cells.z; k <= cells.z; ++k) {
        const Vec3 d = to_cartesian * (x + to_real(Int3{i, j, k}));
        if (dot(d, d) < least * least) least = norm(d);
      }
    }
  }
  return least;
}

/// With f(G) the transform of erf(√α r)/r over the Wigner-Seitz cell, and g = exp(−G²/4α):
///   w(G) = g (f − 4πg/G²),  w(0) = f(0) + 2π/α.
Array<double> molecule_kernel(const Basis& basis, double alpha) {
  const Grid& grid = basis.dense();
  const Mat3 to_cartesian = transpose(basis.lattice().vectors);
  const Mat3 b = basis.lattice().reciprocal();
  const Vec3 planes_per_bohr = Vec3{norm(b.x), norm(b.y), norm(b.z)} / (2 * pi);
  const Int3 shape = grid.shape();
  const GridShare& share = basis.dense_share();
  const Index first = share.first_point();
  RealField samples{grid.executor(), {share.n_points(), 1}};
  const auto smooth = samples.view()[0];
  parallel_for(grid.executor(), smooth.size(), [=] SWELL_KERNEL(Index point) {
    const double r =
        distance_to_lattice(grid_position(shape, first + point), to_cartesian, planes_per_bohr);
    smooth[point] = r == 0 ? 2 * std::sqrt(alpha / pi) : std::erf(std::sqrt(alpha) * r) / r;
  });

  const ReciprocalField coefficients = share.to_reciprocal(samples.view());
  const auto f_over_volume = coefficients.view()[0];
  const double volume = grid.volume();
  const auto G = grid.g_vectors();
  Array<double> result{grid.executor(), {G.size()}};
  const auto w = result.view();
  parallel_for(grid.executor(), G.size(), [=] SWELL_KERNEL(Index i) {
    const double f = volume * f_over_volume[i].re;
    const double g = std::exp(-G.length2(i) / (4 * alpha));
    w[i] = i == 0 ? f + 2 * pi / alpha : g * (f - 4 * pi * g / G.length2(i));
  });
  return result;
}

/// V(G) = w(G) ρ(G)
ReciprocalField potential_of(const Grid& grid, const Kernel& kernel, Charge rho) {
  ReciprocalField result{grid.executor(), {grid.n_g(), 1}};
  const auto V = result.view()[0];
  const auto w = kernel.values.view();
  parallel_for(grid.executor(), V.size(), [=] SWELL_KERNEL(Index g) { V[g] = w[g] * rho[g]; });
  return result;
}

/// Of Ω Σ w a* b, at fixed Ωa(G) and Ωb(G).
Mat3 strain_derivative_of(const Grid& grid, const Kernel& kernel, Charge a, Charge b) {
  if (!kernel.layer) return {};
  const LayerKernel w = *kernel.layer;
  const auto G = grid.g_vectors();
  return grid.volume() * sum_over<Mat3>(grid.executor(), G.size(), [=] SWELL_KERNEL(Index g) {
           return G.weight(g) * real_product(a[g], b[g]) *
                  (w.strain_derivative(G[g]) - w(G[g]) * identity3());
         });
}

/// −ρ_ion, as electrons count positive.
Superposition point_charges(const Basis& basis, const Ions& ions) {
  FormFactors constants{basis.executor(), {basis.dense().n_g(), ions.n_species()}};
  for (int s = 0; s < ions.n_species(); ++s) {
    const auto f = constants.view()[s];
    const double Z = ions.pseudo(s).valence;
    parallel_for(basis.executor(), f.size(), [=] SWELL_KERNEL(Index g) { f[g] = Dual<1>{-Z}; });
  }
  return {basis, ions, std::move(constants)};
}

/// E = (Ω/2) Σ w |ρ|²
class AmongElectrons final : public DensityTerm {
 public:
  AmongElectrons(const Basis& basis, Kernel w) : DensityTerm{basis}, w_{std::move(w)} {}

  std::string name() const override { return "hartree"; }

  double add_potential(const Density& rho, Potential& total) const override {
    const Grid& grid = basis().dense();
    const ReciprocalField V = potential_of(grid, w_, rho.total());
    total.add_to_all_spins(basis().dense_share().to_real(V.view()).view()[0]);
    return grid.integrate_product(V.view()[0], rho.total()) / 2;
  }

  Mat3 strain_derivative(const State& state) const override {
    return strain_derivative_of(basis().dense(), w_, state.rho.total(), state.rho.total()) / 2;
  }

 private:
  Kernel w_;
};

/// E = −Ω Σ w ρ* ρ_ion
class OfElectronsWithIons final : public DensityTerm {
 public:
  OfElectronsWithIons(const Basis& basis, const Ions& ions, Kernel w)
      : DensityTerm{basis},
        w_{std::move(w)},
        ions_{point_charges(basis, ions)},
        coefficients_{potential_of(basis.dense(), w_, ions_.field().view()[0])},
        values_{basis.dense_share().to_real(coefficients_.view())} {}

  std::string name() const override { return "local"; }

  double add_potential(const Density& rho, Potential& total) const override {
    total.add_to_all_spins(values_.view()[0]);
    return basis().dense().integrate_product(coefficients_.view()[0], rho.total());
  }

  void add_forces(const State& state, Forces& forces) const override {
    forces += ions_.forces(potential_of(basis().dense(), w_, state.rho.total()).view()[0]);
  }

  Mat3 strain_derivative(const State& state) const override {
    return strain_derivative_of(basis().dense(), w_, state.rho.total(), ions_.field().view()[0]);
  }

 private:
  Kernel w_;
  Superposition ions_;
  ReciprocalField coefficients_;
  RealField values_;
};

/// E = (Ω/2) Σ w |ρ_ion|²
IonicEnergy among_ions(const Basis& basis, const Ions& ions, const Kernel& w) {
  const Grid& grid = basis.dense();
  const Superposition charges = point_charges(basis, ions);
  const ReciprocalField field = charges.field();
  const Charge rho = field.view()[0];
  const ReciprocalField V = potential_of(grid, w, rho);
  return {grid.integrate_product(V.view()[0], rho) / 2, charges.forces(V.view()[0]),
          strain_derivative_of(grid, w, rho, rho) / 2};
}

std::vector<std::unique_ptr<DensityTerm>> three_parts(const Basis& basis, const Ions& ions,
                                                      Kernel hartree, Kernel local,
                                                      const Kernel& ewald) {
  std::vector<std::unique_ptr<DensityTerm>> terms;
  terms.push_back(std::make_unique<AmongElectrons>(basis, std::move(hartree)));
  terms.push_back(std::make_unique<OfElectronsWithIons>(basis, ions, std::move(local)));
  terms.push_back(std::make_unique<IonicTerm>(basis, "ewald", among_ions(basis, ions, ewald)));
  return terms;
}

}  // namespace

double sharpest_gaussian(double reach, double charge) {
  for (int tenths = 28; tenths > 1; --tenths) {
    const double alpha = tenths / 10.0;
    const double lost = std::erfc(reach / (2 * std::sqrt(alpha)));
    if (2 * square(charge) * std::sqrt(alpha / pi) * lost <= 1e-7) return alpha;
  }
  return 0.1;
}

std::vector<std::unique_ptr<DensityTerm>> molecule_terms(const Basis& basis, const Ions& ions,
                                                         const MartynaTuckerman& method) {
  const Array<double> w = molecule_kernel(basis, method.alpha);
  return three_parts(basis, ions, {w.copy()}, {w.copy()}, {w.copy()});
}

/// The ions are blurred so that the sums converge. That changes nothing while no charges are ℓ
/// apart.
std::vector<std::unique_ptr<DensityTerm>> layer_terms(const Basis& basis, const Ions& ions) {
  const Grid& grid = basis.dense();
  const double half_height = std::abs(basis.lattice().vectors.z.z) / 2;
  double charge = 0;
  for (const Atom& atom : ions.atoms()) charge += ions.pseudo(atom.species).valence;
  return three_parts(
      basis, ions, tabulate(grid, {half_height, 0}), tabulate(grid, {half_height, 0.25}),
      tabulate(grid, {half_height, 0.25 / sharpest_gaussian(basis.reach(), charge)}));
}

}  // namespace swell
