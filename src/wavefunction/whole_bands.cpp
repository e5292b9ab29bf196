#include "wavefunction/whole_bands.hpp"

#include <algorithm>
#include <utility>

#include "core/timer.hpp"

namespace swell {
namespace {

/// Sends outgoing(r) to rank r, and fills incoming(r) from it. The CPU leaves it to MPI to pick up
/// the columns, which halves the passes over memory. A GPU's links want them packed.
template <class Real, class Outgoing, class Incoming>
void trade(const Basis& basis, const Deal& deal, Outgoing outgoing, Incoming incoming) {
  const Executor& exec = basis.executor();
  const Communicator& pool = basis.ranks().pool();
  if (pool.is_alone()) return linalg::convert(exec, outgoing(0), incoming(0));
  if (!exec.is_gpu()) {
    std::vector<BatchView<const std::byte>> from;
    std::vector<BatchView<std::byte>> to;
    for (int rank = 0; rank < pool.size(); ++rank) {
      from.push_back(outgoing(rank).template as<std::byte>());
      to.push_back(incoming(rank).template as<std::byte>());
    }
    return pool.trade(from, to);
  }
  const Extents<4> extents{outgoing(0).extent(0), deal.per_rank, outgoing(0).extent(2),
                           pool.size()};
  Array<Complex<Real>, 4> sent{exec, extents};
  Array<Complex<Real>, 4> received{exec, extents};
  for (int r = 0; r < pool.size(); ++r) {
    linalg::convert(exec, outgoing(r), sent.view()[r].slice(1, 0, outgoing(r).extent(1)));
  }
  pool.all_to_all(sent.view(), received.view());
  for (int r = 0; r < pool.size(); ++r) {
    linalg::convert(exec, received.view()[r].slice(1, 0, incoming(r).extent(1)), incoming(r));
  }
}

/// Gives each rank's bands, out of all those of a deal.
template <class T>
auto by_bands(const Deal& deal, BatchView<T> dealt) {
  return [=](int rank) {
    const Range bands = clipped({rank * deal.per_rank, deal.per_rank}, dealt.extent(1));
    return dealt.slice(1, bands.first, bands.count);
  };
}

/// Gives each rank's plane waves, out of whole bands.
template <class T>
auto by_rows(Index length, BatchView<T> whole) {
  return [=](int rank) { return whole.slice(0, rank * length, length); };
}

}  // namespace

/// The CPU's transforms take up to 32 bands at once, and its buffers should stay near the cache.
Index most_whole_bands(Memory memory, double bytes_per_band) {
  return memory == Memory::gpu ? round_up(1 + static_cast<Index>(0x1p27 / bytes_per_band), 2) : 32;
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
  OrbitalsOf<Real> whole{exec,
                         {length * basis.ranks().pool().size(), deal.own.count, psi.extent(2)}};
  trade<Real>(basis, deal, by_bands(deal, psi.slice(1, deal.bands.first, deal.bands.count)),
              by_rows(length, whole.view()));
  return whole;
}

template <class Real>
void add_whole_bands(const Basis& basis, const Deal& deal, OrbitalsOf<Real> whole,
                     OrbitalViewOf<Real> out) {
  const Executor& exec = basis.executor();
  const Timer timer{exec, "transposes"};
  const auto dealt = out.slice(1, deal.bands.first, deal.bands.count);
  OrbitalsOf<Real> parts{exec, dealt.extents()};
  trade<Real>(basis, deal, by_rows(out.extent(0), whole.view()), by_bands(deal, parts.view()));
  linalg::axpy(exec, Real{1}, parts.view(), dealt);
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
