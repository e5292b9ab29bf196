#include "scf/mixer.hpp"

#include <numeric>

#include "core/parallel.hpp"
#include "core/timer.hpp"
#include "hamiltonian/hubbard.hpp"
#include "linalg/inverse.hpp"
#include "linalg/scaling.hpp"
#include "linalg/vector_ops.hpp"

namespace swell {
namespace {

Index length_of(const Density& rho) {
  return 2 * rho.field.size() + rho.occupancies.size() + rho.hubbard.size();
}

/// Where Density::hubbard begins, which comes last.
Index hubbard_offset(const Density& rho) { return length_of(rho) - rho.hubbard.size(); }

Range part_of_rank(const Communicator& ranks, const Density& rho) {
  const Index length = ceil_div(length_of(rho), ranks.size());
  return {length * ranks.rank(), length};
}

/// Writes the elements from `first` on, as far as `packed` has room and then zeros.
void pack(const Executor& exec, const Density& rho, Index first, VectorView<double> packed) {
  Index done = 0;
  for (const VectorView<const double> part :
       {rho.field.view().flat().as<double>(), rho.occupancies.view().flat(),
        rho.hubbard.view().flat()}) {
    const Range taken = clipped({first, packed.size() - done}, part.size());
    exec.copy(packed.data() + done, part.data() + taken.first, taken.count * sizeof(double));
    done += taken.count;
    first -= taken.first;
  }
  exec.zero(packed.data() + done, (packed.size() - done) * sizeof(double));
}

Density unpack(const Executor& exec, VectorView<const double> packed, const Density& like) {
  Density rho{.field{exec, like.field.extents()},
              .occupancies{exec, like.occupancies.extents()},
              .hubbard{exec, like.hubbard.extents()}};
  exec.copy(rho.field.data(), packed.data(), rho.field.bytes());
  exec.copy(rho.occupancies.data(), packed.data() + 2 * rho.field.size(), rho.occupancies.bytes());
  exec.copy(rho.hubbard.data(), packed.data() + hubbard_offset(rho), rho.hubbard.bytes());
  return rho;
}

/// The occupancies need no weight of their own: their charge is part of the field.
Array<double> error_metric(const KohnSham& problem, const Density& like, Index length) {
  const Basis& basis = problem.basis();
  auto result = Array<double>::zeros(basis.executor(), {length});
  const auto G = basis.dense().g_vectors();
  const auto metric = result.view().reshaped(2, G.size(), basis.n_fields());
  const double volume = basis.volume();
  parallel_for(basis.executor(), G.size(), basis.n_fields(), [=] SWELL_KERNEL(Index g, Index c) {
    const double kernel = c > 0 ? 1 / pi : g > 0 ? 4 * pi / G.length2(g) : 0;
    metric(0, g, c) = metric(1, g, c) = volume / 2 * G.weight(g) * kernel;
  });
  if (const Hubbard* hubbard = problem.hubbard()) {
    const SiteMatrices stiffness = hubbard->stiffness();
    basis.executor().copy(result.data() + hubbard_offset(like), stiffness.data(),
                          stiffness.bytes());
  }
  return result;
}

double squared_distance(const Executor& exec, VectorView<const double> metric,
                        VectorView<const double> a, VectorView<const double> b) {
  return sum_over<double>(exec, a.size(),
                          [=] SWELL_KERNEL(Index i) { return metric[i] * square(b[i] - a[i]); });
}

/// G⁻¹1 / (1ᵀG⁻¹1) for the Gram matrix G, or nothing if its vectors are nearly dependent.
std::vector<double> least_combination(const std::vector<double>& gram, Index n) {
  const auto length = [&](Index i) { return std::sqrt(gram[i + n * i]); };
  std::vector<double> inverse(n * n);
  for (Index e = 0; e < n * n; ++e) inverse[e] = gram[e] / (length(e % n) * length(e / n));
  std::vector<int> status(1);
  static const Executor host = Executor::cpu();
  linalg::invert(host, host_view(inverse).reshaped(n, n, 1), host_view(status));
  std::vector<double> c(n);
  for (Index e = 0; e < n * n; ++e) {
    if (status[0] != 0 || !(std::abs(inverse[e]) < 1e8)) return {};
    c[e % n] += inverse[e] / (length(e % n) * length(e / n));
  }
  const double sum = std::accumulate(c.begin(), c.end(), 0.0);
  for (double& coefficient : c) coefficient /= sum;
  return c;
}

/// If one spin holds no electrons, as in a hydrogen atom, m = ±ρ. Mixing would spoil that, and
/// GGA correlation jumps where |m| passes ρ.
void keep_empty_spin_empty(const Executor& exec, const Density& out, Density& mixed) {
  const auto charges = out.field.view();
  const auto field = mixed.field.view();
  parallel_for(exec, field.extent(0), [=] SWELL_KERNEL(Index g) {
    const double polarization = real(charges(0, 1)) / real(charges(0, 0));
    if (std::abs(polarization) > 1 - 1e-10) field(g, 1) = polarization * field(g, 0);
  });
}

}  // namespace

Mixer::Mixer(const KohnSham& problem, const Density& like)
    : basis_{problem.basis()},
      own_{part_of_rank(basis_.ranks().all(), like)},
      metric_{error_metric(problem, like, own_.count * basis_.ranks().all().size())},
      inputs_{basis_.executor(), {own_.count, depth}},
      residuals_{basis_.executor(), {own_.count, depth}},
      gram_(depth * depth) {}

double Mixer::estimate_error(const Density& in, const Density& out) const {
  const Executor& exec = basis_.executor();
  double error = squared_distance(exec, metric_.view(), in.field.view().flat().as<double>(),
                                  out.field.view().flat().as<double>());
  if (in.hubbard.size() > 0) {
    error += squared_distance(exec, metric_.view().slice(0, hubbard_offset(in), in.hubbard.size()),
                              in.hubbard.view().flat(), out.hubbard.view().flat());
  }
  // The loop ends on it, so the ranks must agree to the last bit.
  return basis_.ranks().all().from_root(error);
}

void Mixer::put_together(VectorView<double> whole) const {
  basis_.ranks().all().all_gather(whole.reshaped(own_.count, whole.size() / own_.count));
}

std::vector<double> Mixer::best_combination(Index memory) const {
  std::vector<double> by_slot(size());
  const auto slot = [&](Index age) { return (n_steps_ - 1 - age) % depth; };
  const auto error = [&](Index age) { return gram_[slot(age) * (depth + 1)]; };
  Index n = std::min(size(), memory);
  // Steps from much further out tell of another slope than the one here.
  while (n > 1 && error(n - 1) > 1e5 * error(0)) --n;
  // Forget the oldest steps until the rest are independent.
  for (; n > 1; --n) {
    std::vector<double> gram(n * n);
    for (Index e = 0; e < n * n; ++e) gram[e] = gram_[slot(e % n) + depth * slot(e / n)];
    const std::vector<double> c = least_combination(gram, n);
    if (c.empty()) continue;
    for (Index age = 0; age < n; ++age) by_slot[slot(age)] = c[age];
    return by_slot;
  }
  by_slot[slot(0)] = 1;
  return by_slot;
}

std::pair<Density, Density> Mixer::recall(Index step, const Density& like) const {
  const Executor& exec = basis_.executor();
  const Index slot = (n_steps_ - size() + step) % depth;
  Array<double> whole{exec, metric_.extents()};
  const auto unpack_whole = [&] {
    put_together(whole.view());
    return unpack(exec, whole.view(), like);
  };
  linalg::convert(exec, inputs_.view()[slot], own_part(whole.view()));
  Density input = unpack_whole();
  linalg::axpy(exec, 1.0, residuals_.view()[slot], own_part(whole.view()));
  return {std::move(input), unpack_whole()};
}

void Mixer::remember(const Density& in, const Density& out) {
  const Executor& exec = basis_.executor();
  const Index slot = n_steps_++ % depth;
  const Index n_slots = size();
  const auto inputs = inputs_.view().slice(1, 0, n_slots);
  const auto residuals = residuals_.view().slice(1, 0, n_slots);
  pack(exec, in, own_.first, inputs[slot]);
  pack(exec, out, own_.first, residuals[slot]);
  linalg::axpy(exec, -1.0, inputs[slot], residuals[slot]);

  auto weighted = Array<double, 2>::copy_of(exec, residuals.slice(1, slot, 1));
  linalg::scale_rows(exec, weighted.view(), own_part(std::as_const(metric_).view()));
  Array<double, 2> products{exec, {n_slots, 1}};
  linalg::multi_dot(exec, residuals, weighted.view(), products.view());
  basis_.ranks().all().add_up(products.view());
  Index other = 0;
  for (const double product : to_host(products)) {
    gram_[slot + depth * other] = gram_[other + depth * slot] = product;
    ++other;
  }
}

Density Mixer::next(const Density& in, const Density& out, const Screening& screening,
                    Caution caution) {
  const Executor& exec = basis_.executor();
  const Timer timer{exec, "mixing"};
  remember(in, out);
  const auto inputs = inputs_.view().slice(1, 0, size());
  const auto residuals = residuals_.view().slice(1, 0, size());
  const auto c = to_device<2>(exec, best_combination(caution.memory), {size(), 1});
  auto step = Array<double>::zeros(exec, metric_.extents());
  const auto own_step = own_part(step.view()).as_rank<2>();
  linalg::multi_axpy(exec, c.view(), residuals, own_step);
  put_together(step.view());
  screening.precondition(step.view().as<Complex<double>>());
  linalg::scale(exec, own_step, caution.damping);
  linalg::multi_axpy(exec, c.view(), inputs, own_step);
  put_together(step.view());
  Density mixed = unpack(exec, step.view(), in);
  if (basis_.n_spins() == 2) keep_empty_spin_empty(exec, out, mixed);
  return mixed;
}

}  // namespace swell
