#include "workflow/model_hessian.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "core/error.hpp"
#include "core/executor.hpp"
#include "linalg/cholesky.hpp"

namespace swell {
namespace {

// A bond of length r, between atoms whose radii add up to R, has the order (R/r)⁸. These constants
// give the stiffness of O–H, C–C, Si–Si, Ti–O, Al–Al and Cu–Cu within a factor of about two.
/// Per unit of order, times R², in hartree.
constexpr double stretch_stiffness = 2;
/// Per product of orders, in hartree, for the cosine of the angle.
constexpr double bend_stiffness = 0.13;
/// A share of the stretching stiffness acts in all directions; it stands for torsions and the like.
constexpr double isotropic_share = 0.02;
/// In units of R. Far enough for hydrogen bonds and for the layers of graphite.
constexpr double reach = 2.5;
/// Of an atom, in Ha/bohr², and of the cell, in Ha/bohr³ (0.3 GPa), where there are no bonds.
constexpr double least_stiffness = 1e-3;
constexpr double least_modulus = 1e-5;

struct Bond {
  Index to;
  Vec3 vector;
  double ideal_length;
  double order;
};

std::vector<Bond> bonds_of(Index from, const Crystal& crystal, const std::vector<double>& radii) {
  const Mat3 to_cartesian = transpose(crystal.lattice.vectors);
  const Mat3 b = crystal.lattice.reciprocal() / (2 * pi);
  const Atom& centre = crystal.atoms[from];
  std::vector<Bond> bonds;
  for (Index to = 0; to < std::ssize(crystal.atoms); ++to) {
    const double R = radii[centre.species] + radii[crystal.atoms[to].species];
    const Vec3 nearest = folded(crystal.atoms[to].position - centre.position);
    const auto images = [&](Vec3 b_i) {
      return static_cast<int>(std::lround(reach * R * norm(b_i)));
    };
    const Int3 n{images(b.x), images(b.y), images(b.z)};
    for (int i = -n.x; i <= n.x; ++i) {
      for (int j = -n.y; j <= n.y; ++j) {
        for (int k = -n.z; k <= n.z; ++k) {
          const Vec3 r = to_cartesian * (nearest + to_real(Int3{i, j, k}));
          if (norm(r) == 0 || norm(r) > reach * R) continue;
          bonds.push_back({to, r, R, std::min(std::pow(R / norm(r), 8), 6.0)});
        }
      }
    }
  }
  return bonds;
}

/// An atom has about four bonds' worth of electrons, however many neighbours share them.
std::vector<std::vector<Bond>> find_bonds(const Crystal& crystal,
                                          const std::vector<double>& radii) {
  std::vector<std::vector<Bond>> bonds;
  std::vector<double> crowding;
  for (Index atom = 0; atom < std::ssize(crystal.atoms); ++atom) {
    double total = 0;
    for (const Bond& bond : bonds.emplace_back(bonds_of(atom, crystal, radii))) total += bond.order;
    crowding.push_back(std::max(total / 4, 1.0));
  }
  for (std::size_t atom = 0; atom < bonds.size(); ++atom) {
    for (Bond& bond : bonds[atom]) bond.order /= std::sqrt(crowding[atom] * crowding[bond.to]);
  }
  return bonds;
}

/// The Hessian of Σ ½ k q², for internal coordinates q that depend on the bonds of one atom.
class Springs {
 public:
  Springs(MatrixView<double> hessian, const std::vector<Int3>& movable,
          const std::vector<Mat3>& strains)
      : hessian_{hessian}, movable_{movable}, strains_{strains} {}

  /// Each bond is met from both its ends, so this adds half.
  void add_stretch(Index atom, const Bond& bond) {
    const double k = stretch_stiffness * bond.order / square(bond.ideal_length) / 2;
    add(k, atom, {{bond, bond.vector / norm(bond.vector)}});
    for (int axis = 0; axis < 3; ++axis) {
      add(isotropic_share * k, atom, {{bond, identity3()[axis]}});
    }
  }

  void add_bend(Index atom, const Bond& a, const Bond& b) {
    const Vec3 u = a.vector / norm(a.vector);
    const Vec3 v = b.vector / norm(b.vector);
    add(bend_stiffness * std::min(a.order, 1.0) * std::min(b.order, 1.0), atom,
        {{a, (v - dot(u, v) * u) / norm(a.vector)}, {b, (u - dot(u, v) * v) / norm(b.vector)}});
  }

 private:
  struct Slope {
    const Bond& bond;
    /// ∂q/∂r
    Vec3 gradient;
  };

  /// A bond changes by δr = u_to − u_from + r D.
  void add(double k, Index from, std::initializer_list<Slope> slopes) {
    derivatives_.clear();
    Mat3 by_strain{};
    for (const Slope& slope : slopes) {
      add_derivatives(slope.bond.to, slope.gradient);
      add_derivatives(from, -slope.gradient);
      by_strain += outer(slope.gradient, slope.bond.vector);
    }
    Index next = 3 * std::ssize(movable_);
    for (const Mat3& D : strains_) derivatives_.emplace_back(next++, trace(by_strain * D));
    for (const auto& [j, b] : derivatives_) {
      for (const auto& [i, a] : derivatives_) hessian_(i, j) += k * a * b;
    }
  }

  void add_derivatives(Index atom, Vec3 gradient) {
    for (int axis = 0; axis < 3; ++axis) {
      if (movable_[atom][axis] != 0) derivatives_.emplace_back(3 * atom + axis, gradient[axis]);
    }
  }

  MatrixView<double> hessian_;
  const std::vector<Int3>& movable_;
  const std::vector<Mat3>& strains_;
  std::vector<std::pair<Index, double>> derivatives_;
};

}  // namespace

ModelHessian::ModelHessian(const Crystal& crystal, const std::vector<double>& radii,
                           const std::vector<Int3>& movable, const std::vector<Mat3>& strains)
    : size_{3 * std::ssize(crystal.atoms) + std::ssize(strains)}, matrix_(square(size_)) {
  const MatrixView<double> hessian = host_view(matrix_).reshaped(size_, size_);
  for (Index i = 0; i < size_; ++i) {
    const bool is_strain = i >= 3 * std::ssize(crystal.atoms);
    hessian(i, i) = is_strain ? least_modulus * crystal.lattice.volume() : least_stiffness;
  }
  Springs springs{hessian, movable, strains};
  Index atom = 0;
  for (std::vector<Bond>& bonds : find_bonds(crystal, radii)) {
    for (const Bond& bond : bonds) springs.add_stretch(atom, bond);
    std::erase_if(bonds, [](const Bond& bond) { return bond.order < 0.05; });
    for (std::size_t a = 0; a < bonds.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) springs.add_bend(atom, bonds[a], bonds[b]);
    }
    ++atom;
  }

  cholesky_factor_ = matrix_;
  std::vector<int> status(1);
  linalg::cholesky<double>(Executor::cpu(), host_view(cholesky_factor_).reshaped(size_, size_, 1),
                           host_view(status));
  if (status[0] != linalg::succeeded) throw NumericalError{"the geometry is not finite"};
}

Coordinates ModelHessian::times(const Coordinates& x) const {
  Coordinates product(size_);
  for (Index j = 0; j < size_; ++j) {
    for (Index i = 0; i < size_; ++i) product[i] += matrix_[i + size_ * j] * x[j];
  }
  return product;
}

Coordinates ModelHessian::solve(Coordinates b) const {
  const auto factor = host_view(cholesky_factor_).reshaped(size_, size_, 1);
  const BatchView<double> column{&b[0], {size_, 1, 1}, Memory::host};
  for (const linalg::Op op : {linalg::Op::none, linalg::Op::adjoint}) {
    linalg::solve_triangular<double>(Executor::cpu(), linalg::Side::left, op, factor, column);
  }
  return b;
}

}  // namespace swell
