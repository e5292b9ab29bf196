// An eigenstate of T + βDβᵀ with energy ε is a combination of the few vectors (T − ε)⁻¹β_i, or
// else an eigenstate of T. So Rayleigh-Ritz among T's lowest states and those vectors, repeated
// with the new ε, converges in a few passes, each of them linear in the number of points.
#include "pseudo/radial_equation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "linalg/eigensolver.hpp"
#include "linalg/tridiagonal.hpp"

namespace swell {
namespace {

using Subspace = std::vector<RadialFunction>;

double dot(const RadialFunction& a, const RadialFunction& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(RadialFunction& y, double factor, const RadialFunction& x) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += factor * x[i];
}

RadialFunction apply_hamiltonian(const RadialHamiltonian& h, const RadialFunction& x) {
  RadialFunction y(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) y[i] = h.diagonal[i] * x[i];
  for (std::size_t i = 1; i < x.size(); ++i) {
    y[i] += h.off_diagonal[i - 1] * x[i - 1];
    y[i - 1] += h.off_diagonal[i - 1] * x[i];
  }
  const std::size_t n = h.projectors.size();
  for (std::size_t j = 0; j < n; ++j) {
    const double projection = dot(h.projectors[j], x);
    for (std::size_t i = 0; i < n; ++i) {
      add_multiple(y, h.coupling[i * n + j] * projection, h.projectors[i]);
    }
  }
  return y;
}

/// (T − ε)⁻¹ x, by Gaussian elimination. Only its direction matters, so T − ε may be singular.
RadialFunction apply_resolvent(const RadialHamiltonian& h, double energy, RadialFunction x) {
  const Index n = std::ssize(x);
  std::vector<double> multiplier(n);
  for (Index i = 0; i < n; ++i) {
    double pivot = h.diagonal[i] - energy;
    if (i > 0) {
      pivot -= h.off_diagonal[i - 1] * multiplier[i - 1];
      x[i] -= h.off_diagonal[i - 1] * x[i - 1];
    }
    const double inverse = 1 / (pivot == 0 ? 1e-14 : pivot);
    x[i] *= inverse;
    if (i + 1 < n) multiplier[i] = h.off_diagonal[i] * inverse;
  }
  for (Index i = n - 2; i >= 0; --i) x[i] -= multiplier[i] * x[i + 1];
  return x;
}

/// Adds what is new in `x`, if anything, to an orthonormal set.
void extend(Subspace& subspace, RadialFunction x) {
  const double original_length = std::sqrt(dot(x, x));
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto& v : subspace) add_multiple(x, -dot(v, x), v);
  }
  const double length = std::sqrt(dot(x, x));
  if (length <= 1e-10 * original_length) return;
  for (double& value : x) value /= length;
  subspace.push_back(std::move(x));
}

void require_success(int status) {
  if (status == linalg::succeeded) return;
  throw NumericalError{"the radial equation of the pseudo-atom has no solution"};
}

/// The lowest eigenvectors of T, by bisection and inverse iteration.
Subspace local_states(const Executor& exec, const RadialHamiltonian& h, Index count) {
  constexpr linalg::Tolerance tolerance{.absolute = 1e-6};
  const Index n = std::ssize(h.diagonal);
  const linalg::Tridiagonal<double> t{host_view(h.diagonal).as_rank<2>(),
                                      host_view(h.off_diagonal).as_rank<2>()};
  std::vector<double> energies(count);
  std::vector<double> vectors(n * count);
  std::array<int, 1> status{};
  linalg::bisect(exec, t, 0, host_view(energies).as_rank<2>(), host_view(status), tolerance);
  require_success(status[0]);
  linalg::inverse_iteration(exec, t, host_view(energies).as_rank<2>(),
                            host_view(vectors).reshaped(n, count, 1), host_view(status), tolerance);
  require_success(status[0]);
  Subspace subspace;
  for (auto first = vectors.begin(); first != vectors.end(); first += n) {
    subspace.emplace_back(first, first + n);
  }
  return subspace;
}

std::vector<RadialState> rayleigh_ritz(const Executor& exec, const RadialHamiltonian& h,
                                       const Subspace& subspace, Index count) {
  const Index n = std::ssize(subspace);
  std::vector<double> matrix(n * n);
  for (Index j = 0; j < n; ++j) {
    const RadialFunction image = apply_hamiltonian(h, subspace[j]);
    for (Index i = j; i < n; ++i) matrix[i + n * j] = dot(subspace[i], image);
  }
  std::vector<double> energies(count);
  std::vector<double> rotation(n * count);
  std::array<int, 1> status{};
  linalg::lowest_eigenpairs(exec, host_view(matrix).reshaped(n, n, 1),
                            host_view(energies).as_rank<2>(),
                            host_view(rotation).reshaped(n, count, 1), host_view(status));
  require_success(status[0]);
  std::vector<RadialState> states;
  for (Index j = 0; j < count; ++j) {
    RadialState state{energies[j], RadialFunction(h.diagonal.size())};
    for (Index i = 0; i < n; ++i) add_multiple(state.vector, rotation[i + n * j], subspace[i]);
    states.push_back(std::move(state));
  }
  return states;
}

}  // namespace

void update_lowest_states(const Executor& exec, const RadialHamiltonian& hamiltonian,
                          std::vector<RadialState>& states) {
  constexpr int max_passes = 12;
  // The error left in the energies is about the square of their last change.
  constexpr double tolerance = 1e-3;
  const Index count = std::ssize(states);
  Subspace fixed = local_states(exec, hamiltonian, count + 1);
  for (const auto& projector : hamiltonian.projectors) extend(fixed, projector);

  for (int pass = 0; pass < max_passes; ++pass) {
    Subspace subspace = fixed;
    for (const auto& state : states) {
      if (state.vector.empty()) continue;
      extend(subspace, state.vector);
      for (const auto& projector : hamiltonian.projectors) {
        extend(subspace, apply_resolvent(hamiltonian, state.energy, projector));
      }
    }
    const auto before = std::exchange(states, rayleigh_ritz(exec, hamiltonian, subspace, count));
    const auto settled = [](const RadialState& old, const RadialState& now) {
      return !old.vector.empty() && std::abs(now.energy - old.energy) < tolerance;
    };
    if (std::equal(before.begin(), before.end(), states.begin(), settled)) return;
  }
}

}  // namespace swell
