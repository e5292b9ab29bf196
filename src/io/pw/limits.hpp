// Sizes beyond which an input is taken for a mistake. docs/input.md lists them.
#pragma once

namespace swell::pw::limits {

inline constexpr int input_bytes = 16 << 20;
inline constexpr int atoms = 10'000;
inline constexpr int species = 100;
inline constexpr int bands = 100'000;
/// Before symmetry acts on them. A path or a plane counts as a list.
inline constexpr int mesh_kpoints = 1'000'000;
inline constexpr int listed_kpoints = 100'000;
/// Of a k-point from Γ, in reciprocal lattice vectors.
inline constexpr int zones = 100;
/// Bands times k-points.
inline constexpr int orbitals = 100'000'000;
/// Bands times k-points times spins times atomic orbitals.
inline constexpr int projections = 250'000'000;
inline constexpr int grid_side = 4096;
inline constexpr int grid_points = 1 << 30;
/// In rydberg.
inline constexpr double wave_cutoff = 5'000;
inline constexpr double density_cutoff = 4 * wave_cutoff;
/// Of a lattice vector, in bohr.
inline constexpr double min_length = 0.5;
inline constexpr double max_length = 10'000;
/// Of any number in a card.
inline constexpr double magnitude = 1e6;

}  // namespace swell::pw::limits
