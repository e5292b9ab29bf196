// A field A across a slab. With s the sawtooth, of slope 1 outside its fall, the cell's dipole is
//   p = Σ Z s(τ) − ∫ ρ s,  and the energy  E = −A p.
// The dipole correction adds 2π p²/Ω. Bengtsson, Phys. Rev. B 59, 12301 (1999).
#pragma once

#include <memory>
#include <vector>

#include "hamiltonian/long_range.hpp"
#include "hamiltonian/term.hpp"

namespace swell {

/// How far the lattice coordinate x lies beyond the sawtooth's maximum, from 0 to 1.
SWELL_INLINE double beyond_maximum(const Sawtooth& sawtooth, double x) {
  return x - sawtooth.maximum - std::floor(x - sawtooth.maximum);
}

/// They have no stress. As in pw.x, the forces take every atom to lie outside the fall.
std::vector<std::unique_ptr<DensityTerm>> sawtooth_terms(const Basis& basis, const Ions& ions,
                                                         const Sawtooth& sawtooth);

}  // namespace swell
