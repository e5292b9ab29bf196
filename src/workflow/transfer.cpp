#include "workflow/transfer.hpp"

#include <algorithm>
#include <numbers>

#include "core/parallel.hpp"
#include "core/timer.hpp"
#include "wavefunction/whole_bands.hpp"

namespace swell {
namespace {

/// Finds Miller indices in a list of the basis's.
class MillerTable {
 public:
  static constexpr int absent = -1;

  explicit MillerTable(const std::vector<Int3>& miller) : lowest_{miller[0]}, highest_{miller[0]} {
    for (const Int3 m : miller) {
      for (int axis = 0; axis < 3; ++axis) {
        lowest_[axis] = std::min(lowest_[axis], m[axis]);
        highest_[axis] = std::max(highest_[axis], m[axis]);
      }
    }
    positions_.assign(cell(highest_) + 1, absent);
    for (int g = 0; g < std::ssize(miller); ++g) positions_[cell(miller[g])] = g;
  }

  int find(Int3 m) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (m[axis] < lowest_[axis] || m[axis] > highest_[axis]) return absent;
    }
    return positions_[cell(m)];
  }

 private:
  Index cell(Int3 m) const {
    const Int3 at = m - lowest_;
    const Int3 shape = highest_ - lowest_ + Int3{1, 1, 1};
    return at.x + shape.x * (at.y + Index{shape.y} * at.z);
  }

  Int3 lowest_;
  Int3 highest_;
  std::vector<int> positions_;
};

/// Where a coefficient comes from. Real functions may list either of ±G, and f(−G) = f(G)*.
struct Origin {
  int row = MillerTable::absent;
  bool is_opposite = false;
};

Array<Origin> origins(const Executor& exec, const std::vector<Int3>& from,
                      const std::vector<Int3>& to, bool is_real) {
  const MillerTable table{to};
  std::vector<Origin> found(to.size());
  for (int g = 0; g < std::ssize(from); ++g) {
    const int same = table.find(from[g]);
    const int row = same == MillerTable::absent && is_real ? table.find(-from[g]) : same;
    if (row != MillerTable::absent) found[row] = {g, row != same};
  }
  return to_device(exec, found);
}

/// Rows without an origin, padding included, become zero.
void take_rows(const Executor& exec, VectorView<const Origin> origin,
               MatrixView<const Complex<double>> from, MatrixView<Complex<double>> to) {
  parallel_for(exec, to.extents(), [=] SWELL_KERNEL(Index g, Index column) {
    const Origin source = g < origin.size() ? origin[g] : Origin{};
    const Complex<double> value = source.row < 0 ? Complex<double>{0} : from(source.row, column);
    to(g, column) = source.is_opposite ? conj(value) : value;
  });
}

/// Adds one block's whole bands, whose rows have the given origins, to their place in `psi`.
void add_rearranged(const Basis& basis, const Deal& deal, VectorView<const Origin> origin,
                    MatrixView<const Complex<double>> bands, OrbitalView psi) {
  Orbitals whole{basis.executor(),
                 {psi.extent(0) * basis.ranks().pool().size(), deal.own.count, 1}};
  take_rows(basis.executor(), origin, bands, whole.view()[0]);
  add_whole_bands<double>(basis, deal, std::move(whole), psi);
}

/// (a, b) → factor (a + b, a − b), for the two halves of `values` if there are two spins.
void sum_and_difference(std::vector<Complex<double>>& values, Index n_g, double factor) {
  if (std::ssize(values) != 2 * n_g) return;
  for (Index g = 0; g < n_g; ++g) {
    const Complex<double> first = values[g];
    values[g] = factor * (first + values[g + n_g]);
    values[g + n_g] = factor * (first - values[g + n_g]);
  }
}

/// Multiplies the rows with G ≠ 0.
void scale_pairs(OrbitalCoefficients& psi, double factor) {
  const Index n = std::ssize(psi.miller);
  for (Index first = 0; first < std::ssize(psi.values); first += n) {
    for (Index g = 0; g < n; ++g) {
      if (psi.miller[g] != Int3{}) psi.values[first + g] = factor * psi.values[first + g];
    }
  }
}

/// This rank's rows of some bands, if it has any.
OrbitalCoefficients own_rows(const Basis& basis, ConstOrbitalView orbitals, int spin, int k) {
  const PlaneWaves& waves = basis.waves();
  const std::optional<Index> block = waves.find_block(spin, k);
  if (!block) return {};
  const std::vector<Int3> sphere = waves.miller(*block);
  const Range rows = clipped({waves.first_row(), waves.length()}, std::ssize(sphere));
  const auto padded = components(basis, orbitals)[*block];
  Array<Complex<double>, 2> packed{basis.executor(), {rows.count, padded.extent(1)}};
  linalg::convert(basis.executor(), padded.slice(0, 0, rows.count), packed.view());
  const auto first = sphere.begin() + rows.first;
  OrbitalCoefficients own{{first, first + rows.count}, to_host(packed)};
  if (waves.is_real()) scale_pairs(own, 1 / std::numbers::sqrt2);
  return own;
}

/// On the root, the rows of all ranks, one below the other.
OrbitalCoefficients stacked(const Communicator& ranks, OrbitalCoefficients own, Index n_columns) {
  if (ranks.is_alone()) return own;
  const auto millers = ranks.gather(std::move(own.miller));
  const auto values = ranks.gather(std::move(own.values));
  OrbitalCoefficients all;
  for (const auto& part : millers) all.miller.insert(all.miller.end(), part.begin(), part.end());
  all.values.reserve(all.miller.size() * n_columns);
  for (Index column = 0; column < n_columns; ++column) {
    for (const auto& part : values) {
      const Index n_rows = std::ssize(part) / n_columns;
      const auto first = part.begin() + n_rows * column;
      all.values.insert(all.values.end(), first, first + n_rows);
    }
  }
  return all;
}

}  // namespace

DensityCoefficients blank_density(const Basis& basis) {
  return {basis.miller(), host_vector<Complex<double>>(basis.dense().n_g() * basis.n_fields())};
}

DensityCoefficients fetch_density(const Basis& basis, const Density& rho,
                                  DensityCoefficients blank) {
  const Executor& exec = basis.executor();
  const Timer timer{exec, "density to the host"};
  DensityCoefficients result = blank.miller.empty() ? blank_density(basis) : std::move(blank);
  exec.copy(result.values.data(), rho.field.data(), rho.field.bytes());
  exec.synchronize();
  sum_and_difference(result.values, rho.field.extent(0), 0.5);
  if (rho.occupancies.size() > 0) result.occupancies = to_host(rho.occupancies);
  if (rho.hubbard.size() > 0) result.hubbard = to_host(rho.hubbard);
  return result;
}

Density load_density(const Basis& basis, const DensityCoefficients& saved) {
  const Index n_g = basis.dense().n_g();
  const Index n_spins = basis.n_fields();
  const Executor& exec = basis.executor();
  std::vector<Complex<double>> values = saved.values;
  sum_and_difference(values, std::ssize(saved.miller), 1);
  Density rho{.field{exec, {n_g, n_spins}}};
  take_rows(exec, origins(exec, saved.miller, basis.miller(), false).view(),
            to_device<2>(exec, values, {std::ssize(saved.miller), n_spins}).view(),
            rho.field.view());
  if (!saved.occupancies.empty()) {
    rho.occupancies = to_device<2>(basis.executor(), saved.occupancies,
                                   {std::ssize(saved.occupancies) / n_spins, n_spins});
  }
  if (!saved.hubbard.empty()) {
    rho.hubbard = to_device<2>(basis.executor(), saved.hubbard,
                               {std::ssize(saved.hubbard) / n_spins, n_spins});
  }
  return rho;
}

OrbitalSource orbital_source(const Basis& basis, ConstOrbitalView psi) {
  const auto fetch = [&basis, psi](int spin, int k, Range bands) {
    return stacked(basis.ranks().all(),
                   own_rows(basis, psi.slice(1, bands.first, bands.count), spin, k),
                   bands.count * basis.waves().n_components());
  };
  return {psi.extent(1), fetch};
}

Orbitals load_orbitals(const Basis& basis, Index n_bands, const OrbitalSource& saved) {
  const Executor& exec = basis.executor();
  const Timer timer{exec, "saved orbitals"};
  const PlaneWaves& waves = basis.waves();
  const Index n = waves.n_components();
  auto result = Orbitals::zeros(
      exec, {waves.orbital_length(), std::min(n_bands, saved.n_bands), waves.n_blocks()});
  for (Index block = 0; block < waves.n_blocks(); ++block) {
    const OrbitalView psi = components(basis, part_of(result.view(), {block, 1}));
    Array<Origin> origin;
    for (const Deal& deal : deals(basis, psi.extents())) {
      // A deal counts components, and may cut a spinor in two.
      const Index first = deal.own.first / n;
      OrbitalCoefficients from =
          saved.fetch(waves.spin(block), static_cast<int>(waves.number(block) % waves.n_kpoints()),
                      {first, ceil_div(deal.own.first + deal.own.count, n) - first});
      if (waves.is_real()) scale_pairs(from, std::numbers::sqrt2);
      if (origin.size() == 0)
        origin = origins(exec, from.miller, waves.miller(block), waves.is_real());
      const Index n_rows = std::ssize(from.miller);
      const auto bands =
          to_device<2>(exec, from.values, {n_rows, std::ssize(from.values) / n_rows});
      add_rearranged(basis, deal, origin.view(),
                     bands.view().slice(1, deal.own.first % n, deal.own.count), psi);
    }
  }
  return result;
}

Orbitals carry_orbitals(const Basis& from, ConstOrbitalView psi, const Basis& to) {
  const Executor& exec = to.executor();
  const Timer timer{exec, "saved orbitals"};
  const PlaneWaves& waves = to.waves();
  auto result = Orbitals::zeros(exec, {waves.orbital_length(), psi.extent(1), waves.n_blocks()});
  for (Index block = 0; block < waves.n_blocks(); ++block) {
    const auto old_part = components(from, part_of(psi, {block, 1}));
    const auto origin =
        origins(exec, from.waves().miller(block), waves.miller(block), waves.is_real());
    for (const Deal& deal : deals(from, old_part.extents())) {
      add_rearranged(to, deal, origin.view(),
                     to_whole_bands<double>(from, deal, old_part).view()[0],
                     components(to, part_of(result.view(), {block, 1})));
    }
  }
  return result;
}

}  // namespace swell
