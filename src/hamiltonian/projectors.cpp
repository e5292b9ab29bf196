#include "hamiltonian/projectors.hpp"

#include <utility>

#include "core/parallel.hpp"
#include "hamiltonian/spinor_projections.hpp"

namespace swell {
namespace {

SiteMatrices for_each_spin(const Basis& basis, const std::vector<double>& elements) {
  std::vector<double> repeated;
  for (int spin = 0; spin < basis.n_spins(); ++spin) {
    repeated.insert(repeated.end(), elements.begin(), elements.end());
  }
  repeated.resize(elements.size() * basis.n_fields());
  return to_device<2>(basis.executor(), repeated, {std::ssize(elements), basis.n_fields()});
}

/// F = (l + 1 + L·σ) / (2l + 1) for j = l + ½, and (l − L·σ) / (2l + 1) for j = l − ½.
Projectors::Projector describe(int atom, const Pseudopotential& pseudo,
                               AtomicShapes::Function function) {
  const int l = function.l;
  if (pseudo.projector_j.empty() || l == 0) return {atom, l, function.lm};
  const bool is_upper = pseudo.projector_j[function.radial] > l;
  const double n_m = 2 * l + 1;
  return {atom, l, function.lm, (is_upper ? l + 1 : l) / n_m, (is_upper ? 1 : -1) / n_m};
}

/// Sets of_block(element, block) = Σ_n weight_n Re[p*_in p_jn] for the elements of a chunk.
template <class T>
void sum_over_bands(const Executor& exec, VectorView<const Projectors::Element> elements,
                    Index first, BatchView<const T> p, MatrixView<const double> weights,
                    MatrixView<double> of_block) {
  parallel_for(exec, of_block.extents(), [=] SWELL_KERNEL(Index e, Index block) {
    const Index i = elements[e].i - first;
    const Index j = elements[e].j - first;
    if (i < 0 || i >= p.extent(0)) return;
    double sum = 0;
    for (Index n = 0; n < p.extent(1); ++n) {
      sum += weights(n, block) * real(conj(p(i, n, block)) * p(j, n, block));
    }
    of_block(e, block) = sum;
  });
}

}  // namespace

Projectors::Projectors(const Basis& basis, const Ions& ions, std::vector<AtomicShapes> of_species)
    : basis_{basis},
      ions_{ions},
      functions_{basis, ions, std::move(of_species)},
      sites_(ions.size()) {
  std::vector<Projector> projectors;
  std::vector<Element> elements;
  for (int s = 0; s < ions.n_species(); ++s) {
    const auto& functions = functions_.shapes(s).functions();
    const int size = static_cast<int>(functions.size());
    for (const int atom : ions.members(s)) {
      const int first = static_cast<int>(projectors.size());
      sites_[atom] = {first, size, static_cast<int>(elements.size())};
      for (const auto& function : functions)
        projectors.push_back(describe(atom, ions.pseudo(s), function));
      for (int e = 0; e < size * size; ++e)
        elements.push_back({first + e % size, first + e / size});
    }
  }
  device_sites_ = to_device(basis.executor(), sites_);
  projectors_ = to_device(basis.executor(), projectors);
  elements_ = to_device(basis.executor(), elements);
}

Projectors::Projectors(const Basis& basis, const Ions& ions)
    : Projectors{basis, ions,
                 shapes_of(basis, ions, &Pseudopotential::projectors, projector_tables)} {
  std::vector<double> couplings;
  std::vector<double> charges;
  bool any_augmented = false;
  bool any_relativistic = false;
  for (int s = 0; s < ions.n_species(); ++s) {
    const Pseudopotential& pseudo = ions.pseudo(s);
    const auto& functions = functions_.shapes(s).functions();
    for (const int atom : ions.members(s)) {
      const int size = sites_[atom].size;
      for (int e = 0; e < size * size; ++e) {
        const auto& a = functions[e % size];
        const auto& b = functions[e / size];
        const int pair = a.radial + pseudo.n_projectors() * b.radial;
        couplings.push_back(a.lm == b.lm ? pseudo.coupling[pair] : 0);
        charges.push_back(a.lm == b.lm && pseudo.augmentation ? pseudo.augmentation->overlap[pair]
                                                              : 0);
      }
      any_augmented |= pseudo.augmentation.has_value();
      any_relativistic |= !pseudo.projector_j.empty();
    }
  }
  bare_couplings_ = for_each_spin(basis, couplings);
  if (any_augmented) overlap_charges_ = for_each_spin(basis, charges);
  if (any_relativistic) angular_momentum_ = angular_momentum_matrices(basis.executor());
}

template <class T>
Array<T, 3> Projectors::couple(MatrixView<const double> matrices, Batch batch,
                               const AtomicFunctions::Chunk& chunk,
                               BatchView<const T> projections) const {
  if constexpr (is_complex<T>) {
    if (basis_.waves().n_components() == 2) {
      return couple_spinors<RealOf<T>>(basis_.executor(), *this, matrices, chunk.first,
                                       projections);
    }
  }
  Array<T, 3> result{basis_.executor(), projections.extents()};
  const auto out = result.view();
  const auto spin = basis_.waves().view(batch).spin;
  const Layout all = layout();
  const Index first = chunk.first;
  parallel_for(basis_.executor(), out.extents(),
               [=] SWELL_KERNEL(Index p, Index band, Index block) {
                 const Site site = all.sites[all.projectors[first + p].atom];
                 const Index i = first + p - site.first;
                 T sum{0};
                 for (Index j = 0; j < site.size; ++j) {
                   sum += static_cast<RealOf<T>>(
                              matrices(site.first_element + i + site.size * j, spin[block])) *
                          projections(p - i + j, band, block);
                 }
                 out(p, band, block) = sum;
               });
  return result;
}

#define SWELL_INSTANTIATE(T)               \
  template Array<T, 3> Projectors::couple( \
      MatrixView<const double>, Batch, const AtomicFunctions::Chunk&, BatchView<const T>) const;
SWELL_INSTANTIATE(float)
SWELL_INSTANTIATE(double)
SWELL_INSTANTIATE(Complex<float>)
SWELL_INSTANTIATE(Complex<double>)
#undef SWELL_INSTANTIATE

SiteMatrices Projectors::occupancies(ConstOrbitalView psi, MatrixView<const double> weights,
                                     ConstOrbitalView stored) const {
  const Executor& exec = basis_.executor();
  const Index per_block = n_elements() * basis_.n_fields() / basis_.n_spins();
  Array<double, 2> of_blocks{exec, {per_block, basis_.waves().n_blocks()}};
  basis_.for_each_batch_concurrently([&](Batch batch) {
    for (const auto& chunk : functions_.chunks(basis_.batching().atoms_per_chunk)) {
      const Orbitals built = stored.size() > 0 ? Orbitals{} : functions_.evaluate(batch, chunk);
      const ConstOrbitalView beta = stored.size() > 0
                                        ? part_of(stored, batch).slice(1, chunk.first, chunk.size)
                                        : built.view();
      if (basis_.waves().n_components() == 2) {
        const auto projections =
            overlap<Complex<double>>(basis_, beta, components(basis_, part_of(psi, batch)));
        sum_over_spinors(exec, *this, chunk.first, projections.view(), part_of(weights, batch),
                         part_of(of_blocks.view(), batch)
                             .reshaped(n_elements(), basis_.n_fields(), batch.count));
        continue;
      }
      with_scalar_type(basis_, [&]<class T>(T) {
        const auto projections = overlap<T>(basis_, beta, part_of(psi, batch));
        sum_over_bands<T>(exec, elements_.view(), chunk.first, projections.view(),
                          part_of(weights, batch), part_of(of_blocks.view(), batch));
      });
    }
  });

  SiteMatrices result{exec, {n_elements(), basis_.n_fields()}};
  const auto total = result.view().reshaped(per_block, basis_.n_spins());
  const auto of_block = of_blocks.view();
  const auto spins = basis_.waves().spins();
  parallel_for(exec, total.extents(), [=] SWELL_KERNEL(Index e, Index spin) {
    double sum = 0;
    for (Index block = 0; block < spins.size(); ++block) {
      if (spins[block] == spin) sum += of_block(e, block);
    }
    total(e, spin) = sum;
  });
  basis_.ranks().add_up_pools(total.flat());
  return result;
}

}  // namespace swell
