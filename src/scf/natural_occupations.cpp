#include "scf/natural_occupations.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "linalg/eigensolver.hpp"

namespace swell {
namespace {

struct Eigensystem {
  std::vector<double> values;
  /// [rank][m]
  std::vector<double> vectors;
};

Eigensystem diagonalize(MatrixView<const double> matrix) {
  const Index n = matrix.extent(0);
  std::vector<double> copy(matrix.data(), matrix.data() + n * n);
  Eigensystem result{std::vector<double>(n), std::vector<double>(n * n)};
  std::vector<int> status(1);
  linalg::lowest_eigenpairs<double>(Executor::cpu(), host_view(copy).reshaped(n, n, 1),
                                    host_view(result.values).reshaped(n, 1),
                                    host_view(result.vectors).reshaped(n, n, 1), host_view(status));
  if (status[0] != 0) throw NumericalError{"the Hubbard occupations could not be diagonalised"};
  return result;
}

/// Calls use(atom, shell, spin, N) for each matrix.
template <class Use>
void for_each_matrix(const Calculation& calculation, std::vector<double>& occupancies, Use use) {
  const std::vector<Atom>& atoms = calculation.crystal.atoms;
  Index first = 0;
  for (int spin = 0; spin < calculation.discretization.n_spins; ++spin) {
    for (int s = 0; s < std::ssize(calculation.species); ++s) {
      const auto& shell = calculation.species[s].hubbard;
      for (int atom = 0; shell && atom < std::ssize(atoms); ++atom) {
        if (atoms[atom].species != s) continue;
        const Index n = shell->size();
        if (first + n * n > std::ssize(occupancies)) {
          throw InputError{"the saved occupations do not fit the HUBBARD card. Repeat that run."};
        }
        use(atom, *shell, spin, host_view(occupancies).slice(0, first, n * n).reshaped(n, n));
        first += n * n;
      }
    }
  }
}

/// N/n
double capacity(const Calculation& calculation) { return 2.0 / calculation.discretization.n_spins; }

}  // namespace

std::vector<NaturalOccupations> natural_occupations(const Calculation& calculation,
                                                    std::vector<double> occupancies) {
  std::vector<NaturalOccupations> of_atoms(calculation.crystal.atoms.size());
  for_each_matrix(calculation, occupancies,
                  [&](int atom, const HubbardShell& /*shell*/, int /*spin*/, MatrixView<double> N) {
                    std::vector<double> values = diagonalize(N).values;
                    for (double& value : values) value /= capacity(calculation);
                    of_atoms[atom].atom = atom;
                    of_atoms[atom].eigenvalues.push_back(values);
                  });
  std::erase_if(of_atoms, [](const NaturalOccupations& each) { return each.eigenvalues.empty(); });
  return of_atoms;
}

bool has_starting_eigenvalues(const Calculation& calculation) {
  const std::vector<Atom>& atoms = calculation.crystal.atoms;
  return std::any_of(atoms.begin(), atoms.end(), [&](const Atom& atom) {
    const auto& shell = calculation.species[atom.species].hubbard;
    return shell && !shell->starting_eigenvalues.empty();
  });
}

void impose_starting_eigenvalues(const Calculation& calculation, std::vector<double>& occupancies) {
  const auto impose = [&](int /*atom*/, const HubbardShell& shell, int spin, MatrixView<double> N) {
    const Index n = shell.size();
    Eigensystem old = diagonalize(N);
    for (const HubbardShell::StartingEigenvalue& wanted : shell.starting_eigenvalues) {
      if (wanted.spin != spin) continue;
      const double change = capacity(calculation) * wanted.value - old.values[wanted.rank];
      const double* const v = &old.vectors[n * wanted.rank];
      for (Index e = 0; e < n * n; ++e) N(e % n, e / n) += change * v[e % n] * v[e / n];
      old.values[wanted.rank] += change;
    }
  };
  for_each_matrix(calculation, occupancies, impose);
}

}  // namespace swell
