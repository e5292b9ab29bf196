#include "workflow/projections.hpp"

#include "core/timer.hpp"
#include "hamiltonian/loewdin.hpp"
#include "scf/initial_guess.hpp"

namespace swell {
namespace {

/// ⟨φ̃|S|ψ⟩ as [block][band][function]
template <class T>
std::vector<T> loewdin_amplitudes(const BatchHamiltonian& H, ConstOrbitalView phi,
                                  ConstOrbitalView psi) {
  const Basis& basis = H.basis();
  Orbitals overlap_times_phi{basis.executor(), H.has_overlap() ? phi.extents() : Extents<3>{}};
  H.apply_overlap(phi, overlap_times_phi.view());
  const ConstOrbitalView s_phi = H.has_overlap() ? overlap_times_phi.view() : phi;
  const InverseRoot<T> root{overlap<T>(basis, s_phi, phi)};
  return to_host(root.times(overlap<T>(basis, s_phi, psi).view()));
}

/// Squares one state's amplitudes, and averages them over a group.
class GroupAverage {
 public:
  GroupAverage(const Lattice& lattice, const Ions& ions, const AtomicFunctions& orbitals,
               const Symmetry& group)
      : ions_{ions}, orbitals_{orbitals}, group_{group}, first_function_(ions.size()) {
    Index first = 0;
    for (int s = 0; s < ions.n_species(); ++s) {
      for (const int atom : ions.members(s)) {
        first_function_[atom] = first;
        first += orbitals.shapes(s).size();
      }
    }
    const Mat3 to_cartesian = transpose(lattice.vectors);
    for (const SymmetryOperation& operation : group) {
      const Mat3 R = to_cartesian * to_real(operation.rotation) * inverse(to_cartesian);
      rotations_.push_back(harmonic_rotation(max_angular_momentum, inverse(R)));
    }
  }

  /// Adds (1/N) Σ_R |Σ_m′ D_mm′(R⁻¹) p_bm′|² for atom a, where R takes a to b.
  template <class T>
  void add(const T* amplitudes, double* out) const {
    constexpr Index n_harmonics = square(max_angular_momentum + 1);
    for (Index atom = 0; atom < ions_.size(); ++atom) {
      const auto& functions = orbitals_.shapes(ions_.atoms()[atom].species).functions();
      for (Index i = 0; i < std::ssize(functions); ++i) {
        const AtomicShapes::Function f = functions[i];
        double sum = 0;
        for (Index R = 0; R < std::ssize(group_); ++R) {
          const T* image = amplitudes + first_function_[group_[R].atom_image[atom]] + i;
          T rotated{0};
          for (int lm = square(f.l); lm < square(f.l + 1); ++lm) {
            rotated += rotations_[R][f.lm + n_harmonics * lm] * image[lm - f.lm];
          }
          sum += abs2(rotated);
        }
        *out++ += sum / static_cast<double>(group_.size());
      }
    }
  }

 private:
  const Ions& ions_;
  const AtomicFunctions& orbitals_;
  const Symmetry& group_;
  /// Of each atom, among the AtomicFunctions.
  std::vector<Index> first_function_;
  std::vector<std::vector<double>> rotations_;
};

}  // namespace

std::vector<double> project_on_atoms(const Hamiltonian& H, ConstOrbitalView psi,
                                     const Symmetry& group) {
  const Basis& basis = H.basis();
  const Timer timer{basis.executor(), "atomic projections"};
  const Ions& ions = H.problem().ions();
  const AtomicFunctions orbitals = atomic_orbitals(basis, ions);
  const Index n_orbitals = orbitals.size();
  if (n_orbitals == 0) return {};
  const Index n_components = basis.waves().n_components();
  const GroupAverage average{basis.lattice(), ions, orbitals, group};

  std::vector<double> projections(n_orbitals * psi.extent(1) * psi.extent(2));
  basis.for_each_batch_concurrently([&](Batch batch) {
    Orbitals phi{basis.executor(), {psi.extent(0), n_components * n_orbitals, batch.count}};
    evaluate_atomic_orbitals(basis, orbitals, batch, phi.view());
    double* const out = &projections[n_orbitals * psi.extent(1) * batch.first];
    with_scalar_type(basis, [&]<class T>(T) {
      const auto amplitudes = loewdin_amplitudes<T>({H, batch}, phi.view(), part_of(psi, batch));
#pragma omp parallel for
      for (Index state = 0; state < psi.extent(1) * batch.count; ++state) {
        for (Index spin = 0; spin < n_components; ++spin) {
          average.add(&amplitudes[(state * n_components + spin) * n_orbitals],
                      out + state * n_orbitals);
        }
      }
    });
  });
  return basis.of_all_pools(projections);
}

}  // namespace swell
