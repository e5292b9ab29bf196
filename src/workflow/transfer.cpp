#include "workflow/transfer.hpp"

#include <algorithm>
#include <numbers>

#include "core/timer.hpp"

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

/// Moves the first columns of `values`, whose rows are `from`, into those of `result`, whose rows
/// are `to`. Real functions may list either of ±G, and f(−G) = f(G)*.
void rearrange(const std::vector<Int3>& from, const std::vector<Complex<double>>& values,
               const std::vector<Int3>& to, MatrixView<Complex<double>> result, bool is_real) {
  const MillerTable table{to};
  const Index n = std::ssize(from);
  std::vector<int> rows(n);
  std::vector<int> opposite_rows(n, MillerTable::absent);
  for (Index g = 0; g < n; ++g) {
    rows[g] = table.find(from[g]);
    if (is_real) opposite_rows[g] = table.find(-from[g]);
  }
  for (Index column = 0; column < result.extent(1); ++column) {
    for (Index g = 0; g < n; ++g) {
      const Complex<double> value = values[g + n * column];
      if (rows[g] != MillerTable::absent) {
        result(rows[g], column) = value;
      } else if (opposite_rows[g] != MillerTable::absent) {
        result(opposite_rows[g], column) = conj(value);
      }
    }
  }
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
void scale_pairs(const std::vector<Int3>& miller, MatrixView<Complex<double>> psi, double factor) {
  for (Index band = 0; band < psi.extent(1); ++band) {
    for (Index g = 0; g < std::ssize(miller); ++g) {
      if (miller[g] != Int3{}) psi(g, band) = factor * psi(g, band);
    }
  }
}

}  // namespace

DensityCoefficients fetch_density(const Basis& basis, const Density& rho) {
  const Timer timer{basis.executor(), "density to the host"};
  DensityCoefficients result{.miller = basis.miller(), .values = to_host(rho.field)};
  sum_and_difference(result.values, rho.field.extent(0), 0.5);
  if (rho.occupancies.size() > 0) result.occupancies = to_host(rho.occupancies);
  if (rho.hubbard.size() > 0) result.hubbard = to_host(rho.hubbard);
  return result;
}

Density load_density(const Basis& basis, const DensityCoefficients& saved) {
  const Index n_g = basis.dense().n_g();
  const Index n_spins = basis.n_fields();
  std::vector<Complex<double>> values(n_g * n_spins);
  rearrange(saved.miller, saved.values, basis.miller(), host_view(values).reshaped(n_g, n_spins),
            false);
  sum_and_difference(values, n_g, 1);
  Density rho{.field = to_device<2>(basis.executor(), values, {n_g, n_spins})};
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

OrbitalCoefficients fetch_orbitals(const Basis& basis, ConstOrbitalView orbitals, Index block) {
  const ConstOrbitalView psi = components(basis, orbitals);
  OrbitalCoefficients result{.miller = basis.waves().miller(block),
                             .values = to_host(basis.executor(), psi[block])};
  const Index n = std::ssize(result.miller);
  for (Index band = 1; n < psi.extent(0) && band < psi.extent(1); ++band) {
    const auto first = result.values.begin() + band * psi.extent(0);
    std::copy(first, first + n, result.values.begin() + band * n);
  }
  result.values.resize(n * psi.extent(1));
  if (basis.waves().is_real()) {
    scale_pairs(result.miller, host_view(result.values).reshaped(n, psi.extent(1)),
                1 / std::numbers::sqrt2);
  }
  return result;
}

Orbitals load_orbitals(const Basis& basis, Index n_bands,
                       const std::function<OrbitalCoefficients(int spin, int k)>& saved) {
  const Executor& exec = basis.executor();
  const PlaneWaves& waves = basis.waves();
  Orbitals psi;
  for (Index block = 0; block < waves.n_blocks(); ++block) {
    const OrbitalCoefficients from =
        saved(waves.spin(block), static_cast<int>(block % waves.n_kpoints()));
    if (block == 0) {
      n_bands = std::min(n_bands,
                         std::ssize(from.values) / std::ssize(from.miller) / waves.n_components());
      psi = {exec, {waves.orbital_length(), n_bands, waves.n_blocks()}};
    }
    const std::vector<Int3> miller = waves.miller(block);
    std::vector<Complex<double>> values(waves.orbital_length() * n_bands);
    const auto padded = host_view(values).reshaped(waves.length(), n_bands * waves.n_components());
    rearrange(from.miller, from.values, miller, padded, waves.is_real());
    if (waves.is_real()) scale_pairs(miller, padded, std::numbers::sqrt2);
    exec.copy(psi.view()[block].data(), values.data(), values.size() * sizeof(values[0]));
    exec.synchronize();
  }
  return psi;
}

}  // namespace swell
