// Atomic orbitals φ and their orthonormal set φ O^(−1/2), with O = ⟨φ|S|φ⟩.
// Löwdin, J. Chem. Phys. 18, 365 (1950).
#pragma once

#include "hamiltonian/atomic_functions.hpp"

namespace swell {

/// The orbitals of the free atoms.
AtomicFunctions atomic_orbitals(const Basis& basis, const Ions& ions);

/// O^(−1/2) for a batch of Hermitian matrices. Combinations that the plane waves cannot tell from
/// zero are left out.
template <class T>
class InverseRoot {
 public:
  explicit InverseRoot(Array<T, 3> O);

  /// O^(−1/2) b. One matrix b may serve the whole batch.
  Array<T, 3> times(BatchView<const T> b) const;
  /// The Hermitian Γ for which Re tr(a† d[O^(−1/2)] b) = tr(Γ dO).
  Array<T, 3> gradient(BatchView<const T> a, BatchView<const T> b) const;

 private:
  /// O = U λ U†, and r = λ^(−1/2).
  Array<T, 3> U_;
  Array<double, 2> r_;
};

}  // namespace swell
