#include "workflow/optimizer.hpp"

#include <algorithm>
#include <cmath>

#include "workflow/constraints.hpp"
#include "workflow/model_hessian.hpp"

namespace swell {
namespace {

// Trust radii, in bohr.
constexpr double first_radius = 0.5;
constexpr double largest_radius = 1;
constexpr double smallest_radius = 1e-3;
/// A strain counts as the displacement that it causes over this distance.
constexpr double strain_lever = 5;
/// The steps that inform the Hessian.
constexpr Index memory = 40;

double dot(const Coordinates& a, const Coordinates& b) { return (a * b).sum(); }

double largest_component(Vec3 v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

/// The step from which step i was made.
Index origin_of(const std::vector<IonicStep>& steps, Index i) {
  while (i > 0 && !steps[--i].accepted) {
  }
  return i;
}

/// The part of σ − p that the cell can yield to.
Mat3 unbalanced_stress(const IonicStep& step, const CellOptions& cell) {
  return projected(step.stress.value() - cell.pressure * identity3(),
                   allowed_strains(step.crystal.lattice, cell.freedom));
}

/// The Coordinates about one geometry.
class Chart {
 public:
  Chart(const Crystal& origin, const MotionOptions& options)
      : origin_{origin}, movable_{options.movable}, cell_{options.relaxation->cell} {
    if (cell_) strains_ = allowed_strains(origin.lattice, cell_->freedom);
  }

  const std::vector<Mat3>& strains() const { return strains_; }

  Coordinates position(const Crystal& crystal) const {
    std::vector<Vec3> u(crystal.atoms.size());
    for (std::size_t a = 0; a < u.size(); ++a) {
      u[a] = origin_.lattice.cartesian(crystal.atoms[a].position - origin_.atoms[a].position);
    }
    return pack(u, deformation(crystal) - identity3());
  }

  /// ∂H/∂u = −(1 + D) F and ∂H/∂D = −Ω (1 + D)⁻ᵀ (σ − p)
  Coordinates gradient(const IonicStep& step) const {
    const Mat3 one_plus_D = deformation(step.crystal);
    std::vector<Vec3> by_atom = step.forces;
    for (Vec3& force : by_atom) force = -(one_plus_D * force);
    const Mat3 stress = cell_ ? unbalanced_stress(step, *cell_) : Mat3{};
    return pack(by_atom, -step.crystal.lattice.volume() * transpose(inverse(one_plus_D)) * stress);
  }

  Crystal crystal(const Coordinates& x) const {
    Crystal result = origin_;
    const std::vector<Vec3> u = displacements(x);
    for (std::size_t a = 0; a < u.size(); ++a) {
      result.atoms[a].position += origin_.lattice.fractional(u[a]);
    }
    if (cell_) result.lattice = strained(origin_.lattice, strain(x), cell_->freedom);
    return result;
  }

  /// What the trust radius limits.
  double length(const Coordinates& x) const {
    double longest = strain_lever * std::sqrt(contract(strain(x), strain(x)));
    for (const Vec3 u : displacements(x)) longest = std::max(longest, norm(u));
    return longest;
  }

  Coordinates symmetrized(const Coordinates& x, const Symmetry& group) const {
    return pack(symmetrize(group, origin_.lattice, displacements(x)),
                symmetrize(group, origin_.lattice, strain(x)));
  }

 private:
  Mat3 deformation(const Crystal& crystal) const {
    return inverse(origin_.lattice.vectors) * crystal.lattice.vectors;
  }

  Coordinates pack(const std::vector<Vec3>& by_atom, const Mat3& by_cell) const {
    std::vector<double> x;
    for (const Vec3 v : masked(by_atom, movable_)) x.insert(x.end(), {v.x, v.y, v.z});
    for (const Mat3& D : strains_) x.push_back(contract(D, by_cell));
    return {x.data(), x.size()};
  }

  std::vector<Vec3> displacements(const Coordinates& x) const {
    std::vector<Vec3> u(movable_.size());
    for (std::size_t a = 0; a < u.size(); ++a) u[a] = {x[3 * a], x[3 * a + 1], x[3 * a + 2]};
    return u;
  }

  Mat3 strain(const Coordinates& x) const {
    Mat3 D{};
    for (std::size_t i = 0; i < strains_.size(); ++i) D += x[3 * movable_.size() + i] * strains_[i];
    return D;
  }

  const Crystal& origin_;
  const std::vector<Int3>& movable_;
  const std::optional<CellOptions>& cell_;
  std::vector<Mat3> strains_;
};

/// What one move showed.
struct Secant {
  /// The changes of the position and of the gradient.
  Coordinates s;
  Coordinates y;
  /// g·s at its start.
  double slope = 0;
  double enthalpy_change = 0;
};

/// Of the move that led to step i.
Secant secant(const Optimizer& optimizer, const Chart& chart, const std::vector<IonicStep>& steps,
              Index i) {
  const RelaxOptions& options = *optimizer.options.relaxation;
  const IonicStep& from = steps[origin_of(steps, i)];
  const Coordinates g = chart.gradient(from);
  Secant move{.s = chart.position(steps[i].crystal) - chart.position(from.crystal),
              .y = chart.gradient(steps[i]) - g,
              .enthalpy_change = enthalpy(steps[i], options) - enthalpy(from, options)};
  move.slope = dot(g, move.s);
  // Near the minimum the gradients know the change better than the energies do.
  if (std::abs(move.enthalpy_change) < optimizer.noise) {
    move.enthalpy_change = move.slope + dot(move.y, move.s) / 2;
  }
  return move;
}

/// Accepts or rejects the last step, and adapts the trust radius.
void judge(const Optimizer& optimizer, IonicState& state) {
  const Index last = std::ssize(state.steps) - 1;
  const Chart chart{state.steps[origin_of(state.steps, last)].crystal, optimizer.options};
  const Secant move = secant(optimizer, chart, state.steps, last);
  const double length = chart.length(move.s);
  // The parabola through both energies has its minimum at 1 / (2 − 2·gain) of the move. A perfect
  // step has the gain ½.
  const double gain = move.slope < 0 ? move.enthalpy_change / move.slope : 0;
  double& radius = state.trust_radius;
  if (gain < 0) {
    radius = length * std::max(1 / (2 - 2 * gain), 0.2);
  } else if (gain < 0.125) {
    radius = std::min(radius, length);
  } else if (gain > 0.375) {
    radius = std::max(radius, 2 * length);
  }
  radius = std::clamp(radius, smallest_radius, largest_radius);
  // A surface that rises again over the shortest move has a jump, which the forces may still cross.
  const bool is_cornered = !state.steps[last - 1].accepted && length < 2 * smallest_radius;
  state.steps.back().accepted = gain >= 0 || is_cornered;
}

/// s·y is the mean curvature of a move. The cubic through both energies gives that at its end.
/// Zhang, Deng and Chen, J. Optim. Theory Appl. 102, 147 (1999).
void use_end_curvature(Secant& move) {
  const double mean = dot(move.s, move.y);
  const double excess = 6 * (move.slope + mean / 2 - move.enthalpy_change);
  if (mean > 0) move.y *= 1 + std::clamp(excess / mean, -0.5, 1.0);
}

/// Makes the curvature s·y positive, by Powell's damping towards the model P.
void damp(Secant& move, const ModelHessian& P) {
  const Coordinates Ps = P.times(move.s);
  const double lack = 0.05 - dot(move.s, move.y) / dot(move.s, Ps);
  if (lack > 0) move.y += lack * Ps;
}

/// How much softer than the model a move has found the surface: √(s·Ps / y·P⁻¹y).
double softness(const ModelHessian& P, const Secant& move) {
  return std::clamp(std::sqrt(dot(move.s, P.times(move.s)) / dot(move.y, P.solve(move.y))), 0.1,
                    10.0);
}

/// −B⁻¹g, where B is the scaled model P with the BFGS updates of all moves.
/// The two-loop recursion of Nocedal, Math. Comp. 35, 773 (1980).
Coordinates newton_step(const ModelHessian& P, const std::vector<Secant>& moves, Coordinates g) {
  std::vector<double> alpha(moves.size());
  for (Index i = std::ssize(moves) - 1; i >= 0; --i) {
    alpha[i] = dot(moves[i].s, g) / dot(moves[i].s, moves[i].y);
    g -= alpha[i] * moves[i].y;
  }
  Coordinates x = (moves.empty() ? 1 : softness(P, moves.back())) * P.solve(g);
  for (std::size_t i = 0; i < moves.size(); ++i) {
    x += (alpha[i] - dot(moves[i].y, x) / dot(moves[i].s, moves[i].y)) * moves[i].s;
  }
  return -x;
}

Crystal propose(const Optimizer& optimizer, const IonicState& state) {
  const Index n_steps = std::ssize(state.steps);
  const IonicStep& best = state.steps[origin_of(state.steps, n_steps)];
  const Chart chart{best.crystal, optimizer.options};
  const ModelHessian P{best.crystal, optimizer.radii, optimizer.options.movable, chart.strains()};
  std::vector<Secant> moves;
  for (Index i = std::max<Index>(1, n_steps - memory); i < n_steps; ++i) {
    Secant move = secant(optimizer, chart, state.steps, i);
    if (chart.length(move.s) == 0) continue;
    if (state.steps[i].accepted && -move.enthalpy_change > 30 * optimizer.noise)
      use_end_curvature(move);
    damp(move, P);
    moves.push_back(std::move(move));
  }
  Coordinates step =
      chart.symmetrized(newton_step(P, moves, chart.gradient(best)), optimizer.symmetry);
  step *= state.trust_radius / std::max(chart.length(step), state.trust_radius);
  return chart.crystal(step);
}

}  // namespace

double enthalpy(const IonicStep& step, const RelaxOptions& options) {
  return step.energy + (options.cell ? options.cell->pressure * step.crystal.lattice.volume() : 0);
}

Residuals residuals(const std::vector<IonicStep>& steps, const RelaxOptions& options) {
  const IonicStep& step = steps.back();
  const IonicStep& origin = steps[origin_of(steps, std::ssize(steps) - 1)];
  Residuals result{.energy = enthalpy(step, options) - enthalpy(origin, options)};
  for (const Vec3 force : step.forces) {
    result.force = std::max(result.force, largest_component(force));
  }
  if (options.cell) {
    const Mat3 stress = unbalanced_stress(step, *options.cell);
    result.stress = largest_component(
        {largest_component(stress.x), largest_component(stress.y), largest_component(stress.z)});
  }
  return result;
}

// An error δE of the SCF leaves one of about √(δE · 1 Ha/bohr²) in the forces, or less. That should
// be a few per cent of the present forces, or a tenth of the threshold.
double scf_tolerance(const IonicState& state, const RelaxOptions& options, double loosest) {
  if (state.steps.empty()) return loosest;
  const Residuals now = residuals(state.steps, options);
  double force = std::max(now.force, 3 * options.force_tolerance);
  if (options.cell) {
    const double face = square(std::cbrt(state.next.lattice.volume()));
    const double threshold =
        std::min(options.force_tolerance, face * options.cell->stress_tolerance);
    force = std::max({now.force, face * now.stress, 3 * threshold});
  }
  return std::clamp(square(0.03 * force), loosest / options.most_tightening, loosest);
}

void Optimizer::advance(IonicState& state) const {
  const RelaxOptions& limits = *options.relaxation;
  const Residuals now = residuals(state.steps, limits);
  state.finished = std::abs(now.energy) < limits.energy_tolerance &&
                   now.force < limits.force_tolerance &&
                   (!limits.cell || now.stress < limits.cell->stress_tolerance);
  if (state.finished) {
    state.next = state.steps.back().crystal;
    return;
  }
  if (state.steps.size() == 1) {
    state.trust_radius = first_radius;
  } else {
    judge(*this, state);
  }
  state.next = propose(*this, state);
}

}  // namespace swell
