#include "hamiltonian/sawtooth.hpp"

#include "basis/grid_position.hpp"
#include "core/parallel.hpp"
#include "hamiltonian/ionic_term.hpp"

namespace swell {
namespace {

/// s(x), in units of the cell's height.
SWELL_INLINE double height_at(const Sawtooth& sawtooth, double x) {
  const double y = beyond_maximum(sawtooth, x);
  const double rise = 1 - sawtooth.fall;
  return y < sawtooth.fall ? rise * (0.5 - y / sawtooth.fall) : y - sawtooth.fall - rise / 2;
}

double cell_height(const Basis& basis, int axis) {
  return 2 * pi / norm(basis.lattice().reciprocal()[axis]);
}

/// `field` times s, at this rank's points of the dense grid.
RealField sample(const Basis& basis, Sawtooth sawtooth, double field) {
  const Int3 shape = basis.dense().shape();
  const double scale = field * cell_height(basis, sawtooth.axis);
  const Index first = basis.dense_share().first_point();
  RealField result{basis.executor(), {basis.dense_share().n_points(), 1}};
  const auto V = result.view()[0];
  parallel_for(basis.executor(), V.size(), [=] SWELL_KERNEL(Index point) {
    V[point] = scale * height_at(sawtooth, grid_position(shape, first + point)[sawtooth.axis]);
  });
  return result;
}

/// E = −`field` Σ Z s(τ)
IonicEnergy ions_in_field(const Basis& basis, const Ions& ions, const Sawtooth& sawtooth,
                          double field) {
  const Vec3 b = basis.lattice().reciprocal()[sawtooth.axis];
  const double height = cell_height(basis, sawtooth.axis);
  IonicEnergy result;
  for (const Atom& atom : ions.atoms()) {
    const double force = field * ions.pseudo(atom.species).valence;
    result.energy -= force * height * height_at(sawtooth, atom.position[sawtooth.axis]);
    result.forces.push_back(force / norm(b) * b);
  }
  return result;
}

/// E = A ∫ ρ s, which pw.x counts as part of the local potential.
class ElectronsInField final : public DensityTerm {
 public:
  ElectronsInField(const Basis& basis, const Sawtooth& sawtooth)
      : DensityTerm{basis},
        values_{sample(basis, sawtooth, sawtooth.field)},
        coefficients_{basis.dense_share().to_reciprocal(values_.view())} {}

  std::string name() const override { return "local"; }

  double add_potential(const Density& rho, Potential& total) const override {
    total.add_to_all_spins(values_.view()[0]);
    return basis().dense().integrate_product(coefficients_.view()[0], rho.total());
  }

 private:
  RealField values_;
  ReciprocalField coefficients_;
};

/// E = −A p + 2π p²/Ω. Electrons and ions feel the field A − 4π p/Ω.
class DipoleInField final : public DensityTerm {
 public:
  DipoleInField(const Basis& basis, const Ions& ions, const Sawtooth& sawtooth)
      : DensityTerm{basis},
        ions_{ions},
        sawtooth_{sawtooth},
        s_{basis.dense_share().to_reciprocal(sample(basis, sawtooth, 1).view())},
        ionic_dipole_{-ions_in_field(basis, ions, sawtooth, 1).energy} {}

  std::string name() const override { return "electric_field"; }

  double add_potential(const Density& rho, Potential& total) const override {
    const double p = dipole(rho);
    total.add_to_all_spins(sample(basis(), sawtooth_, net_field(p)).view()[0]);
    return -sawtooth_.field * p + 2 * pi * p * p / basis().volume();
  }

  void add_forces(const State& state, Forces& forces) const override {
    forces += ions_in_field(basis(), ions_, sawtooth_, net_field(dipole(state.rho))).forces;
  }

 private:
  double dipole(const Density& rho) const {
    return ionic_dipole_ - basis().dense().integrate_product(s_.view()[0], rho.total());
  }
  double net_field(double p) const { return sawtooth_.field - 4 * pi * p / basis().volume(); }

  const Ions& ions_;
  Sawtooth sawtooth_;
  ReciprocalField s_;
  double ionic_dipole_;
};

}  // namespace

std::vector<std::unique_ptr<DensityTerm>> sawtooth_terms(const Basis& basis, const Ions& ions,
                                                         const Sawtooth& sawtooth) {
  std::vector<std::unique_ptr<DensityTerm>> terms;
  if (sawtooth.cancels_dipole) {
    terms.push_back(std::make_unique<DipoleInField>(basis, ions, sawtooth));
  } else {
    terms.push_back(std::make_unique<ElectronsInField>(basis, sawtooth));
    terms.push_back(std::make_unique<IonicTerm>(
        basis, "electric_field", ions_in_field(basis, ions, sawtooth, sawtooth.field)));
  }
  return terms;
}

}  // namespace swell
