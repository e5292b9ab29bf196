// The Kohn-Sham equation for u = rχ,
//
//   −u″/2 + [l(l+1)/2r² + V_local + V_H + V_xc] u + Σ_ij rβ_i D_ij ∫ rβ_j u dr = ε u,
//
// by three-point differences on a mesh of its own. In y = √dr u the matrix is symmetric.
#include "pseudo/radial_atom.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "pseudo/configuration.hpp"
#include "pseudo/elements.hpp"
#include "pseudo/radial_equation.hpp"
#include "xc/evaluate.hpp"

namespace swell {
namespace {

/// r_i = a (exp(b i) − 1): steps of 0.008 bohr at the nucleus, up to a wall at 20 bohr. The two
/// ends, where u = 0, are not among the points.
constexpr int n_points = 256;
double radius(int i) { return 0.6 * std::expm1(0.01376 * (i + 1)); }

RadialMesh atom_mesh() {
  RadialMesh mesh;
  for (int i = 0; i < n_points; ++i) {
    mesh.r.push_back(radius(i));
    mesh.dr.push_back((radius(i + 1) - radius(i - 1)) / 2);
  }
  return mesh;
}

/// `f` on another mesh, by cubics through the nearest four of its first `count` points. It is
/// zero beyond them.
RadialFunction resample(const RadialFunction& f, const RadialMesh& from, Index count,
                        const RadialMesh& to) {
  const auto& x = from.r;
  RadialFunction values(to.size());
  for (Index i = 0; i < to.size() && to.r[i] <= x[count - 1]; ++i) {
    const Index next = std::upper_bound(x.begin(), x.end(), to.r[i]) - x.begin();
    const Index first = std::clamp<Index>(next - 2, 0, from.size() - 4);
    for (Index j = first; j < first + 4; ++j) {
      double term = f[j];
      for (Index k = first; k < first + 4; ++k) {
        if (k != j) term *= (to.r[i] - x[k]) / (x[j] - x[k]);
      }
      values[i] += term;
    }
  }
  return values;
}

/// The shells of one l.
struct Channel {
  int l = 0;
  std::vector<Shell> shells;
  /// Without the screening.
  RadialHamiltonian bare;
  std::vector<RadialState> states;
};

void add_local_part(const Pseudopotential& pseudo, const RadialMesh& mesh, Channel& channel) {
  const Index tail = points_within_tail_radius(pseudo.mesh);
  const RadialFunction v = resample(pseudo.local_potential, pseudo.mesh, tail, mesh);
  const auto& [r, dr] = mesh;
  for (int i = 0; i < n_points; ++i) {
    const double below = 1 / (r[i] - radius(i - 1));
    const double above = 1 / (radius(i + 1) - r[i]);
    const double centrifugal = channel.l * (channel.l + 1) / (2 * r[i] * r[i]);
    const double ionic = r[i] <= pseudo.mesh.r[tail - 1] ? v[i] : -pseudo.valence / r[i];
    channel.bare.diagonal.push_back((below + above) / (2 * dr[i]) + centrifugal + ionic);
    if (i > 0) channel.bare.off_diagonal.push_back(-below / (2 * std::sqrt(dr[i - 1] * dr[i])));
  }
}

void add_separable_part(const Pseudopotential& pseudo, const RadialMesh& mesh, Channel& channel) {
  const int n = pseudo.n_projectors();
  for (int i = 0; i < n; ++i) {
    if (pseudo.projectors[i].l != channel.l) continue;
    auto beta = resample(pseudo.projectors[i].r_beta, pseudo.mesh, pseudo.projector_points, mesh);
    for (int k = 0; k < n_points; ++k) beta[k] *= std::sqrt(mesh.dr[k]);
    channel.bare.projectors.push_back(std::move(beta));
    for (int j = 0; j < n; ++j) {
      if (pseudo.projectors[j].l != channel.l) continue;
      channel.bare.coupling.push_back(pseudo.coupling[i * n + j]);
    }
  }
}

std::vector<Channel> make_channels(const Pseudopotential& pseudo, const RadialMesh& mesh) {
  const auto shells = valence_shells(atomic_number(pseudo.element).value(), pseudo.valence);
  std::vector<Channel> channels;
  for (int l = 0; l <= max_angular_momentum; ++l) {
    Channel channel{l};
    std::copy_if(shells.begin(), shells.end(), std::back_inserter(channel.shells),
                 [l](const Shell& shell) { return shell.l == l; });
    if (channel.shells.empty()) continue;
    add_local_part(pseudo, mesh, channel);
    add_separable_part(pseudo, mesh, channel);
    channel.states.resize(channel.shells.size());
    channels.push_back(std::move(channel));
  }
  return channels;
}

/// Solves every channel and returns the electrons at each point, 4πr²ρ dr.
RadialFunction occupy(const Executor& exec, const RadialFunction& screening,
                      std::vector<Channel>& channels) {
  RadialFunction charge(n_points);
  for (auto& channel : channels) {
    RadialHamiltonian hamiltonian = channel.bare;
    for (int i = 0; i < n_points; ++i) hamiltonian.diagonal[i] += screening[i];
    update_lowest_states(exec, hamiltonian, channel.states);
    for (std::size_t n = 0; n < channel.shells.size(); ++n) {
      const auto& y = channel.states[n].vector;
      for (int i = 0; i < n_points; ++i) charge[i] += channel.shells[n].occupation * y[i] * y[i];
    }
  }
  return charge;
}

/// V_xc[ρ + ρ_core] + V_H, with V_H(r_i) = Σ_j charge_j / max(r_i, r_j).
RadialFunction screening_of(const Executor& exec, const RadialMesh& mesh,
                            const RadialFunction& charge, const RadialFunction& core_density) {
  const auto& [r, dr] = mesh;
  RadialFunction rho = core_density;
  for (int i = 0; i < n_points; ++i) rho[i] += charge[i] / (4 * pi * r[i] * r[i] * dr[i]);
  RadialFunction energy(n_points);
  RadialFunction v(n_points);
  evaluate_xc(exec, Functional{}, host_view(rho).as_rank<2>(), {}, host_view(energy),
              host_view(v).as_rank<2>(), {});
  double inside = std::accumulate(charge.begin(), charge.end(), 0.0);
  double from_outside = 0;
  for (int i = n_points - 1; i >= 0; --i) {
    v[i] += inside / r[i] + from_outside;
    inside -= charge[i];
    from_outside += charge[i] / r[i];
  }
  return v;
}

/// Anderson mixing with one earlier step, in the metric of the charge.
class ScreeningMixer {
 public:
  RadialFunction next(const RadialFunction& input, const RadialFunction& residual,
                      const RadialFunction& charge) {
    constexpr double damping = 0.5;
    double along = 0;
    double length = 0;
    for (std::size_t i = 0; i < last_residual_.size(); ++i) {
      const double change = residual[i] - last_residual_[i];
      along += charge[i] * change * residual[i];
      length += charge[i] * change * change;
    }
    const double weight = length > 0 ? std::clamp(along / length, -1.0, 1.0) : 0;
    RadialFunction mixed(n_points);
    for (int i = 0; i < n_points; ++i) {
      const double damped = input[i] + damping * residual[i];
      mixed[i] = damped + weight * (last_damped_[i] - damped);
      last_damped_[i] = damped;
    }
    last_residual_ = residual;
    return mixed;
  }

 private:
  RadialFunction last_residual_;
  RadialFunction last_damped_ = RadialFunction(n_points);
};

/// Keeps the library calls in its scope on this thread. They are too small to share out.
class OneThread {
 public:
  OneThread() { omp_set_num_threads(1); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

/// Returns whether the screening became self-consistent.
bool iterate(const Pseudopotential& pseudo, const RadialMesh& mesh,
             std::vector<Channel>& channels) {
  constexpr int max_steps = 100;
  constexpr double tolerance = 1e-4;  // Ha, root mean square over the electrons
  const OneThread one_thread;
  const Executor exec = Executor::cpu();
  const RadialFunction core_density =
      pseudo.core_density.empty()
          ? RadialFunction(n_points)
          : resample(pseudo.core_density, pseudo.mesh, pseudo.mesh.size(), mesh);
  // The first guess is all electrons but one, spread over a bohr.
  RadialFunction screening;
  for (const double r : mesh.r) screening.push_back((pseudo.valence - 1) / std::hypot(r, 1.0));
  ScreeningMixer mixer;
  for (int step = 0; step < max_steps; ++step) {
    const RadialFunction charge = occupy(exec, screening, channels);
    RadialFunction residual = screening_of(exec, mesh, charge, core_density);
    double error = 0;
    for (int i = 0; i < n_points; ++i) {
      residual[i] -= screening[i];
      error += charge[i] * square(residual[i]) / pseudo.valence;
    }
    if (error < square(tolerance)) return true;
    screening = mixer.next(screening, residual, charge);
  }
  return false;
}

/// rχ on the pseudopotential's mesh, normalised there and mostly positive. What is interpolated is
/// χ, which is smooth enough to be continued towards r = 0.
RadialFunction orbital_on(const RadialMesh& to, const RadialMesh& mesh, RadialFunction y) {
  const double sign = std::accumulate(y.begin(), y.end(), 0.0) < 0 ? -1 : 1;
  for (int i = 0; i < n_points; ++i) y[i] *= sign / (std::sqrt(mesh.dr[i]) * mesh.r[i]);
  RadialFunction r_chi = resample(y, mesh, n_points, to);
  for (Index i = 0; i < to.size(); ++i) r_chi[i] *= to.r[i];
  RadialFunction probability = r_chi;
  for (double& value : probability) value *= value;
  const double norm = std::sqrt(integrate(to, probability, to.size()));
  for (double& value : r_chi) value /= norm;
  return r_chi;
}

}  // namespace

RadialAtom solve_radial_atom(const Pseudopotential& pseudo) {
  const RadialMesh mesh = atom_mesh();
  auto channels = make_channels(pseudo, mesh);
  RadialAtom atom{.density = RadialFunction(pseudo.mesh.size()),
                  .converged = iterate(pseudo, mesh, channels)};
  for (const auto& channel : channels) {
    for (std::size_t k = 0; k < channel.shells.size(); ++k) {
      const auto& [n, l, occupation] = channel.shells[k];
      auto r_chi = orbital_on(pseudo.mesh, mesh, channel.states[k].vector);
      for (std::size_t i = 0; i < r_chi.size(); ++i)
        atom.density[i] += occupation * square(r_chi[i]);
      atom.orbitals.push_back(
          {std::to_string(n) + "SPDF"[l], l, occupation, std::move(r_chi), true});
      atom.energies.push_back(channel.states[k].energy);
    }
  }
  return atom;
}

void add_missing_atomic_states(Pseudopotential& pseudo) {
  auto& density = pseudo.atomic_density;
  const bool lacks_density =
      std::none_of(density.begin(), density.end(), [](double x) { return x > 0; });
  if (!lacks_density && !pseudo.orbitals.empty()) return;
  if (pseudo.augmentation || !atomic_number(pseudo.element)) return;
  // Only a starting point is at stake, so an unconverged atom will do.
  RadialAtom atom = solve_radial_atom(pseudo);
  if (pseudo.orbitals.empty()) pseudo.orbitals = std::move(atom.orbitals);
  if (lacks_density) density = std::move(atom.density);
}

}  // namespace swell
