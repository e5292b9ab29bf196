// The size of the FFT grid that holds a sphere of plane waves.
#pragma once

#include "crystal/crystal.hpp"

namespace swell {

/// The largest |mᵢ| among the G = Σ mᵢbᵢ with ½G² ≤ cutoff. Throws InputError, without a location,
/// if the sphere is far too large for any machine.
Int3 largest_miller_indices(const Lattice& lattice, double cutoff);

/// pw.x's grid: along each axis the least multiple of the divisor that holds the sphere and has no
/// prime factor above 5. The divisors come from grid_divisors (crystal/symmetry.hpp).
Int3 fft_grid(const Lattice& lattice, double cutoff, Int3 divisors = {1, 1, 1});

}  // namespace swell
