#include "hamiltonian/augmentation_charges.hpp"

#include "core/parallel.hpp"
#include "linalg/gemm.hpp"

namespace swell {
namespace {

using linalg::Op;

/// A range of G-vectors, and a species' atoms.
struct Chunk {
  Index first;
  GVectors G;
  Phases phases;
  VectorView<const int> atoms;

  SWELL_INLINE Complex<double> phase(Index g, Index member) const {
    return phases(G.miller[g], atoms[member]);
  }
};

/// Of this rank's share of the G-vectors.
std::vector<Chunk> chunks(const Basis& basis, const Ions& ions, const Multipoles& multipoles) {
  const auto atoms = ions.members_on_device(multipoles.species());
  const auto bytes_per_g = 8 * (multipoles.size() + 2 * atoms.size() * basis.n_fields());
  const auto budget = static_cast<Index>(augmentation_workspace_bytes(basis.executor().memory()));
  const Index length = round_up(ceil_div(budget, bytes_per_g), 16);
  const GVectors& all = basis.dense().g_vectors();
  std::vector<Chunk> chunks;
  for (const auto [first, count] : pieces(basis.ranks().share_of(all.size()), length)) {
    chunks.push_back({first, all.slice(first, count), ions.phases(), atoms});
  }
  return chunks;
}

/// u(G, column, parity) = Σ F(G) c, so that an atom at the origin has the charge u₀ − i u₁.
Array<double, 3> atomic_charges(const Executor& exec, const Multipoles& multipoles,
                                const Chunk& chunk, MatrixView<const double> c) {
  const auto F = multipoles.shapes().evaluate(chunk.G.cartesian);
  Array<double, 3> u{exec, {chunk.G.size(), c.extent(1), 2}};
  for (const int parity : {0, 1}) {
    linalg::gemm(exec, Op::none, Op::none, 1, multipoles.of_parity(parity, 1, F.view()),
                 multipoles.of_parity(parity, 0, c), 0, u.view()[parity]);
  }
  return u;
}

/// z(G, column, parity), such that ∫ V times a function of that parity is Σ_G F(G) z.
Array<double, 3> potential_about_atoms(const Executor& exec, const Chunk& chunk,
                                       MatrixView<const Complex<double>> V) {
  const Index n_atoms = chunk.atoms.size();
  Array<double, 3> result{exec, {chunk.G.size(), n_atoms * V.extent(1), 2}};
  const auto z = result.view();
  parallel_for(exec, chunk.G.size(), n_atoms, V.extent(1),
               [=] SWELL_KERNEL(Index g, Index member, Index spin) {
                 const Complex<double> product =
                     chunk.G.weight(g) * conj(V(chunk.first + g, spin)) * chunk.phase(g, member);
                 z(g, member + n_atoms * spin, 0) = product.re;
                 z(g, member + n_atoms * spin, 1) = product.im;
               });
  return result;
}

}  // namespace

AugmentationCharges::AugmentationCharges(const Basis& basis, const Ions& ions,
                                         const Projectors& projectors)
    : basis_{basis}, ions_{ions} {
  for (int s = 0; s < ions.n_species(); ++s) {
    const Pseudopotential& pseudo = ions.pseudo(s);
    if (!pseudo.augmentation || pseudo.projectors.empty() || ions.members(s).empty()) continue;
    multipoles_.emplace_back(basis, projectors, s, pseudo, *pseudo.augmentation);
  }
}

void AugmentationCharges::add_density(const SiteMatrices& occupancies,
                                      MatrixView<Complex<double>> density) const {
  const Executor& exec = basis_.executor();
  const double volume = basis_.volume();
  for (const Multipoles& multipoles : multipoles_) {
    const auto c = multipoles.coefficients(occupancies);
    for (const Chunk& chunk : chunks(basis_, ions_, multipoles)) {
      const auto charges = atomic_charges(exec, multipoles, chunk, c.view());
      const auto u = charges.view();
      parallel_for(exec, chunk.G.size(), density.extent(1), [=] SWELL_KERNEL(Index g, Index spin) {
        Complex<double> sum{0};
        for (Index member = 0; member < chunk.atoms.size(); ++member) {
          const Index column = member + chunk.atoms.size() * spin;
          sum += chunk.phase(g, member) * Complex<double>{u(g, column, 0), -u(g, column, 1)};
        }
        density(chunk.first + g, spin) += sum / volume;
      });
    }
  }
}

void AugmentationCharges::add_screening(MatrixView<const Complex<double>> V,
                                        SiteMatrices& couplings) const {
  const Executor& exec = basis_.executor();
  for (const Multipoles& multipoles : multipoles_) {
    const Index n_columns = std::ssize(ions_.members(multipoles.species())) * basis_.n_fields();
    auto integrals = Array<double, 2>::zeros(exec, {multipoles.size(), n_columns});
    for (const Chunk& chunk : chunks(basis_, ions_, multipoles)) {
      const auto F = multipoles.shapes().evaluate(chunk.G.cartesian);
      const auto z = potential_about_atoms(exec, chunk, V);
      for (const int parity : {0, 1}) {
        linalg::gemm(exec, Op::adjoint, Op::none, 1, multipoles.of_parity(parity, 1, F.view()),
                     z.view()[parity], 1, multipoles.of_parity(parity, 0, integrals.view()));
      }
    }
    basis_.ranks().all().add_up(integrals.view());
    multipoles.add_couplings(integrals.view(), couplings);
  }
}

/// F_a = −Σ_G G Im[V*(G) exp(−iG·τ_a) (u₀ − i u₁)]
void AugmentationCharges::add_forces(MatrixView<const Complex<double>> V,
                                     const SiteMatrices& occupancies, Forces& forces) const {
  const Executor& exec = basis_.executor();
  for (const Multipoles& multipoles : multipoles_) {
    const auto c = multipoles.coefficients(occupancies);
    const std::vector<int>& members = ions_.members(multipoles.species());
    for (const Chunk& chunk : chunks(basis_, ions_, multipoles)) {
      const auto charges = atomic_charges(exec, multipoles, chunk, c.view());
      const auto potential = potential_about_atoms(exec, chunk, V);
      const auto u = charges.view();
      const auto z = potential.view();
      Array<Vec3> of_columns{exec, {c.extent(1)}};
      sum_each(exec, chunk.G.size(), of_columns.view(), [=] SWELL_KERNEL(Index g, Index column) {
        return (z(g, column, 0) * u(g, column, 1) - z(g, column, 1) * u(g, column, 0)) * chunk.G[g];
      });
      std::size_t column = 0;
      for (const Vec3 force : to_host(of_columns))
        forces[members[column++ % members.size()]] += force;
    }
  }
}

Mat3 AugmentationCharges::strain_derivative(MatrixView<const Complex<double>> V,
                                            const SiteMatrices& occupancies) const {
  const Executor& exec = basis_.executor();
  Mat3 derivative{};
  for (const Multipoles& multipoles : multipoles_) {
    const auto c = multipoles.coefficients(occupancies);
    for (const Chunk& chunk : chunks(basis_, ions_, multipoles)) {
      const auto z = potential_about_atoms(exec, chunk, V);
      Array<double, 2> weights{exec, {chunk.G.size(), multipoles.size()}};
      for (const int parity : {0, 1}) {
        linalg::gemm(exec, Op::none, Op::adjoint, 1, z.view()[parity],
                     multipoles.of_parity(parity, 0, c.view()), 0,
                     multipoles.of_parity(parity, 1, weights.view()));
      }
      derivative += multipoles.shapes().strain_derivative(chunk.G.cartesian, weights.view());
    }
  }
  return derivative;
}

}  // namespace swell
