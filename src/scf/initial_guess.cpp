#include "scf/initial_guess.hpp"

#include <algorithm>
#include <optional>

#include "core/timer.hpp"
#include "hamiltonian/hubbard.hpp"
#include "hamiltonian/loewdin.hpp"
#include "linalg/scaling.hpp"
#include "linalg/vector_ops.hpp"
#include "pseudo/form_factors.hpp"
#include "wavefunction/spinors.hpp"

namespace swell {
namespace {

/// m/ρ of each species. A fixed moment that no species asks for is spread evenly.
std::vector<double> polarizations(const Ions& ions, const Electrons& electrons) {
  std::vector<double> zeta(ions.n_species());
  for (int s = 0; s < ions.n_species(); ++s) zeta[s] = ions.species(s).starting_polarization;
  if (electrons.magnetization &&
      std::all_of(zeta.begin(), zeta.end(), [](double z) { return z == 0; })) {
    zeta.assign(zeta.size(), *electrons.magnetization / electrons.count);
  }
  return zeta;
}

/// The share of a species' electrons in one component of a Density's field.
double field_share(const Species& species, double zeta, Index component, Index n_fields) {
  if (component == 0) return 1;
  return n_fields == 4 ? zeta * species.starting_direction[component - 1] : zeta;
}

/// Each PAW shell's electrons, shared equally among its m. H does not depend on the others.
SiteMatrices atomic_occupancies(const KohnSham& problem, const std::vector<double>& zeta) {
  const Projectors& projectors = problem.projectors();
  const Index n_spins = problem.basis().n_fields();
  std::vector<double> elements(projectors.n_elements() * n_spins);
  const auto all = host_view(elements).reshaped(projectors.n_elements(), n_spins);
  for (int s = 0; s < problem.ions().n_species(); ++s) {
    const auto& paw = problem.ions().pseudo(s).paw;
    if (!paw) continue;
    const auto& functions = projectors.functions().shapes(s).functions();
    const auto rho = projectors.of_species(s, all);
    for (Index spin = 0; spin < n_spins; ++spin) {
      const double share = n_spins == 2
                               ? (1 + (spin == 0 ? zeta[s] : -zeta[s])) / 2
                               : field_share(problem.ions().species(s), zeta[s], spin, n_spins);
      for (Index atom = 0; atom < rho.extent(1); ++atom) {
        for (Index i = 0; i < std::ssize(functions); ++i) {
          rho(i * (std::ssize(functions) + 1), atom, spin) =
              share * paw->occupations[functions[i].radial] / (2 * functions[i].l + 1);
        }
      }
    }
  }
  return to_device<2>(problem.basis().executor(), elements, all.extents());
}

}  // namespace

void evaluate_atomic_orbitals(const Basis& basis, const AtomicFunctions& orbitals, Batch batch,
                              OrbitalView out) {
  const AtomicFunctions::Chunk all = orbitals.chunks(orbitals.size())[0];
  if (basis.waves().n_components() == 2) {
    with_both_spins(basis.executor(), orbitals.evaluate(batch, all).view(), out);
  } else {
    orbitals.evaluate(batch, all, out);
  }
}

Superposition atomic_densities(const KohnSham& problem) {
  return {problem.basis(), problem.ions(),
          form_factors(problem.basis(), problem.ions(), atomic_density_table)};
}

Density initial_density(const KohnSham& problem, const Electrons& electrons) {
  const Basis& basis = problem.basis();
  const Executor& exec = basis.executor();
  const Superposition atoms = atomic_densities(problem);
  const std::vector<double> zeta = polarizations(problem.ions(), electrons);
  Density rho{.field{exec, {basis.dense().n_g(), basis.n_fields()}}};
  for (int component = 0; component < basis.n_fields(); ++component) {
    std::vector<double> shares = zeta;
    for (int s = 0; s < problem.ions().n_species(); ++s) {
      shares[s] = field_share(problem.ions().species(s), zeta[s], component, basis.n_fields());
    }
    const ReciprocalField sum = atoms.field(shares);
    exec.copy(rho.field.view()[component].data(), sum.data(), sum.bytes());
  }
  linalg::scale(exec, rho.field.view(), electrons.count / basis.dense().integrate(rho.total()));
  if (problem.projectors().has_overlap()) rho.occupancies = atomic_occupancies(problem, zeta);
  if (const Hubbard* hubbard = problem.hubbard()) rho.hubbard = hubbard->atomic_occupancies();
  return rho;
}

Bands initial_bands(const Hamiltonian& H, Index n_bands, Orbitals guess) {
  const Basis& basis = H.basis();
  const Executor& exec = basis.executor();
  const Timer timer{exec, "starting orbitals"};
  const PlaneWaves& waves = basis.waves();
  const Ions& ions = H.problem().ions();
  std::optional<AtomicFunctions> atomic;
  if (guess.size() == 0) atomic.emplace(atomic_orbitals(basis, ions));
  const Index n_atomic = atomic ? waves.n_components() * atomic->size() : 0;
  // In a tiny basis the atomic orbitals cannot be told apart.
  if (n_atomic == 0 || 2 * n_atomic > waves.smallest_dimension()) atomic.reset();
  const Index n_guessed = atomic ? n_atomic : guess.extent(1);

  Bands bands{.psi{exec, {waves.orbital_length(), n_bands, waves.n_blocks()}},
              .eigenvalues{exec, {n_bands, waves.n_blocks()}}};
  basis.for_each_batch_concurrently([&](Batch batch) {
    Orbitals trial{exec, {waves.orbital_length(), std::max(n_guessed, n_bands), batch.count}};
    const OrbitalView guessed = trial.view().slice(1, 0, n_guessed);
    if (atomic) {
      evaluate_atomic_orbitals(basis, *atomic, batch, guessed);
      // Noise keeps the orbitals independent, and lets in states of a symmetry that they lack.
      add_noise(basis, batch, guessed);
    } else if (n_guessed > 0) {
      linalg::convert(exec, part_of(guess.view(), batch), guessed);
    }
    randomize(basis, batch, trial.view(), n_guessed);
    solve_in_span({H, batch}, trial.view(), part_of(bands.psi.view(), batch),
                  part_of(bands.eigenvalues.view(), batch));
  });
  return bands;
}

}  // namespace swell
