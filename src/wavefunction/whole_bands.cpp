#include "wavefunction/whole_bands.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"
#include "core/timer.hpp"

namespace swell {
namespace {

/// (plane wave, band, block, rank)
template <class Real>
using Parcels = Array<Complex<Real>, 4>;

template <class Real>
Parcels<Real> blank_parcels(const Basis& basis, const Deal& deal, Index n_blocks) {
  return {basis.executor(),
          {basis.waves().length(), deal.per_rank, n_blocks, basis.ranks().pool().size()}};
}

template <class Real>
void exchange(const Basis& basis, Parcels<Real>& parcels) {
  if (basis.ranks().pool().is_alone()) return;
  Parcels<Real> incoming{basis.executor(), parcels.extents()};
  basis.ranks().pool().all_to_all(parcels.view(), incoming.view());
  parcels = std::move(incoming);
}

}  // namespace

/// The CPU's transforms take up to 32 bands at once, and its buffers should stay near the cache.
Index most_whole_bands(Memory memory, double bytes_per_band) {
  return memory == Memory::gpu ? round_up(1 + static_cast<Index>(0x1p28 / bytes_per_band), 2) : 32;
}

std::vector<Deal> deals(const Basis& basis, Extents<3> extents) {
  const Communicator& pool = basis.ranks().pool();
  const double bytes_per_band =
      1.0 * sizeof(Complex<double>) * pool.size() * extents[0] * extents[2];
  const Index most = pool.size() * most_whole_bands(basis.executor().memory(), bytes_per_band);
  std::vector<Deal> all;
  for (const Range bands : pieces({0, extents[1]}, most)) {
    // Two real bands share a transform.
    const Index per_rank =
        round_up(ceil_div(bands.count, pool.size()), basis.waves().is_real() ? 2 : 1);
    const Range own{bands.first + per_rank * pool.rank(), per_rank};
    all.push_back({bands, per_rank, clipped(own, bands.first + bands.count)});
  }
  return all;
}

template <class Real>
OrbitalsOf<Real> to_whole_bands(const Basis& basis, const Deal& deal,
                                ConstOrbitalViewOf<Real> psi) {
  const Executor& exec = basis.executor();
  const Timer timer{exec, "transposes"};
  const Index length = psi.extent(0);
  const Index n_ranks = basis.ranks().pool().size();
  Parcels<Real> parcels = blank_parcels<Real>(basis, deal, psi.extent(2));
  const auto outgoing = parcels.view();
  parallel_for(exec, length, deal.per_rank * n_ranks, psi.extent(2),
               [=] SWELL_KERNEL(Index g, Index n, Index block) {
                 outgoing(g, n % deal.per_rank, block, n / deal.per_rank) =
                     n < deal.bands.count ? psi(g, deal.bands.first + n, block) : Complex<Real>{0};
               });
  exchange(basis, parcels);

  OrbitalsOf<Real> result{exec, {length * n_ranks, deal.own.count, psi.extent(2)}};
  const auto incoming = parcels.view();
  const auto whole = result.view().reshaped(length, n_ranks * deal.own.count, psi.extent(2));
  parallel_for(exec, whole.extents(), [=] SWELL_KERNEL(Index g, Index i, Index block) {
    whole(g, i, block) = incoming(g, i / n_ranks, block, i % n_ranks);
  });
  return result;
}

template <class Real>
void add_whole_bands(const Basis& basis, const Deal& deal, OrbitalsOf<Real> whole,
                     OrbitalViewOf<Real> out) {
  const Executor& exec = basis.executor();
  const Timer timer{exec, "transposes"};
  const Index length = out.extent(0);
  const Index n_ranks = basis.ranks().pool().size();
  Parcels<Real> parcels = blank_parcels<Real>(basis, deal, out.extent(2));
  const auto outgoing = parcels.view();
  const auto parts = whole.view().reshaped(length, n_ranks * deal.own.count, out.extent(2));
  parallel_for(exec, length, deal.per_rank * n_ranks, out.extent(2),
               [=] SWELL_KERNEL(Index g, Index i, Index block) {
                 outgoing(g, i / n_ranks, block, i % n_ranks) =
                     i < parts.extent(1) ? parts(g, i, block) : Complex<Real>{0};
               });
  whole = {};
  exchange(basis, parcels);

  const auto incoming = parcels.view();
  parallel_for(exec, length, deal.bands.count, out.extent(2),
               [=] SWELL_KERNEL(Index g, Index n, Index block) {
                 out(g, deal.bands.first + n, block) +=
                     incoming(g, n % deal.per_rank, block, n / deal.per_rank);
               });
}

template <class Real>
void apply_potential(const Basis& basis, Batch batch,
                     const typename linalg::SphereFft<Real>::Multiplier& fields,
                     VectorView<const int> field_of_block, ConstOrbitalViewOf<Real> psi,
                     OrbitalViewOf<Real> out) {
  const linalg::SphereFft<Real>& fft = basis.waves().fft<Real>();
  if (basis.ranks().pool().is_alone()) {
    return fft.multiply(fields, field_of_block, batch.first, psi, out);
  }
  for (const Deal& deal : deals(basis, psi.extents())) {
    OrbitalsOf<Real> whole = to_whole_bands<Real>(basis, deal, psi);
    auto product = OrbitalsOf<Real>::zeros(basis.executor(), whole.extents());
    fft.multiply(fields, field_of_block, batch.first, whole.view(), product.view());
    whole = {};
    add_whole_bands<Real>(basis, deal, std::move(product), out);
  }
}

void add_squares(const Basis& basis, Batch batch, VectorView<const int> field_of_block,
                 ConstOrbitalView psi, MatrixView<const double> weights,
                 MatrixView<double> density) {
  const linalg::SphereFft<double>& fft = basis.waves().fft<double>();
  if (basis.ranks().pool().is_alone()) {
    return fft.add_density(field_of_block, batch.first, psi, weights, density);
  }
  for (const Batch part : pieces({0, batch.count}, basis.batching().batch_size)) {
    for (const Deal& deal : deals(basis, part_of(psi, part).extents())) {
      fft.add_density(field_of_block, batch.first + part.first,
                      to_whole_bands<double>(basis, deal, part_of(psi, part)).view(),
                      part_of(weights, part).slice(0, deal.own.first, deal.own.count), density);
    }
  }
}

template Orbitals to_whole_bands(const Basis&, const Deal&, ConstOrbitalView);
template void add_whole_bands(const Basis&, const Deal&, Orbitals, OrbitalView);
template void apply_potential<float>(const Basis&, Batch,
                                     const linalg::SphereFft<float>::Multiplier&,
                                     VectorView<const int>, ConstOrbitalViewOf<float>,
                                     OrbitalViewOf<float>);
template void apply_potential<double>(const Basis&, Batch,
                                      const linalg::SphereFft<double>::Multiplier&,
                                      VectorView<const int>, ConstOrbitalView, OrbitalView);

}  // namespace swell
