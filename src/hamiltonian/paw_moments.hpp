// Noncollinear moments within PAW spheres: local_frame.hpp on the spheres' points.
//
// Fields are (r, direction, atom, component, spin), and radial factors (r, lm, atom, factor, spin).
#pragma once

#include "hamiltonian/local_frame.hpp"
#include "hamiltonian/paw_tables.hpp"

namespace swell {

/// m −= 2 r̂ (r̂·small): the small components' spin is reflected. The map is its own adjoint.
/// Dal Corso, Phys. Rev. B 82, 075116 (2010).
void add_reflection(const Executor& exec, const PawTables& tables, View<const double, 5> small,
                    View<double, 5> m);

/// μ = ±|m| is not linear in the occupancies, so its gradient is that of its expansion in Y_lm.
class SphereMoments {
 public:
  SphereMoments(const Executor& exec, const PawTables& tables, View<const double, 5> m, Vec3 axis);

  /// Of μ's expansion.
  Array<double, 5> radial_factors() const;
  /// The fields of ρ±, from those of ρ and of μ's expansion. Their values are exact.
  Array<double, 5> split(View<const double, 5> rho, View<const double, 5> mu) const;
  /// The adjoint of split.
  void join(View<const double, 5> fields, View<double, 5> rho, View<double, 5> mu) const;
  /// Writes ∂E/∂m, given the derivatives with respect to μ's fields and to its radial factors.
  /// Both serve as workspace.
  void field(View<double, 5> mu, View<double, 5> radial, View<double, 5> B) const;

 private:
  const Executor& exec_;
  const PawTables& tables_;
  /// (r, direction, atom)
  Array<double, 3> mu_;
  Array<Vec3> directions_;
};

}  // namespace swell
