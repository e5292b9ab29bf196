// What the one-centre terms of a PAW species need, tabulated once on the host.
#pragma once

#include <vector>

#include "hamiltonian/multipoles.hpp"

namespace swell {

/// The two densities within a sphere: n¹ + n_c, and ñ¹ + n̂ + ñ_c.
/// With spin-orbit coupling, the small components' part of n¹ is also needed on its own.
enum Side { all_electron, pseudized, small_component };

/// A density and its gradient (radial, polar, azimuthal) on the sphere's points.
inline constexpr int n_field_components = 4;
/// Each is a radial factor times an angular one: n Y, n′ Y, (n/r) ∂_θY and (n/r) ∂_φY / sin θ.
inline constexpr int n_radial_factors = 3;
SWELL_INLINE constexpr int radial_factor_of(int component) { return component < 2 ? component : 2; }

struct PawTables {
  /// (r, factor, channel, side): of unit coefficient; zero for an L that is not kept.
  Array<double, 4> radial;
  /// (r, factor, side): the core density, as a coefficient of Y_00.
  Array<double, 3> core;
  /// (lm, direction, component)
  Array<double, 3> angular;
  /// (r, direction): volume elements.
  Array<double, 2> weights;
  /// K, for which E_H[n¹] − E_H[ñ¹ + n̂] = ½ cᵀ K c.
  Array<double, 2> hartree;
  /// For noncollinear moments: the mesh, the directions, and Y_lm times each direction's weight.
  Array<double> r;
  Array<Vec3> directions;
  Array<double, 3> projection;

  bool has_small_components() const { return radial.extent(3) > small_component; }
};

PawTables tabulate_paw(const Executor& exec, const Pseudopotential& pseudo, const Paw& paw,
                       const Multipoles& multipoles, bool uses_gradient);

}  // namespace swell
