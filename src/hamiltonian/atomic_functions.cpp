#include "hamiltonian/atomic_functions.hpp"

#include <utility>

#include "core/parallel.hpp"
#include "linalg/vector_ops.hpp"

namespace swell {
namespace {

/// What kernels need to form the functions of a run of atoms.
struct RunView {
  PlaneWaveView waves;
  Phases phases;
  VectorView<const int> atoms;
  VectorView<const AtomicShapes::Function> functions;
  Index first;
  double normalization;

  /// All of β but its shape and parity.
  SWELL_INLINE Complex<double> phase(Index g, Index member, Index block) const {
    return normalization * waves.storage_factor(g, block) *
           phases(waves.miller(g, block), atoms[member]);
  }
  SWELL_INLINE Index column(Index member, Index i) const {
    return first + member * functions.size() + i;
  }
};

RunView view_of(const Basis& basis, const Ions& ions, const AtomicShapes& shapes, Batch batch,
                const AtomicFunctions::Run& run) {
  return {.waves = basis.waves().view(batch),
          .phases = ions.phases(),
          .atoms = ions.members_on_device(run.species).slice(0, run.first_member, run.n_atoms),
          .functions = shapes.functions_on_device(),
          .first = run.first,
          .normalization = 1 / std::sqrt(basis.volume())};
}

}  // namespace

AtomicFunctions::AtomicFunctions(const Basis& basis, const Ions& ions,
                                 std::vector<AtomicShapes> of_species)
    : basis_{basis}, ions_{ions}, shapes_{std::move(of_species)} {}

Index AtomicFunctions::size() const {
  Index size = 0;
  for (const Atom& atom : ions_.atoms()) size += shapes_[atom.species].size();
  return size;
}

std::vector<AtomicFunctions::Chunk> AtomicFunctions::chunks(Index atoms_per_chunk) const {
  std::vector<Chunk> chunks;
  Index room = 0;
  Index first = 0;
  for (int s = 0; s < ions_.n_species(); ++s) {
    const Index n_members = shapes_[s].size() > 0 ? std::ssize(ions_.members(s)) : 0;
    for (Index member = 0; member < n_members;) {
      if (room == 0) {
        chunks.push_back({.first = first});
        room = atoms_per_chunk;
      }
      Chunk& chunk = chunks.back();
      const Index n_atoms = std::min(room, n_members - member);
      chunk.runs.push_back({s, member, n_atoms, chunk.size});
      chunk.size += n_atoms * shapes_[s].size();
      first = chunk.first + chunk.size;
      member += n_atoms;
      room -= n_atoms;
    }
  }
  return chunks;
}

/// A team takes one atom and a tile of plane waves, whose phases serve all the atom's functions.
template <class Real>
void AtomicFunctions::evaluate(Batch batch, const Chunk& chunk, OrbitalViewOf<Real> out) const {
  constexpr Index tile = 512;
  const Index length = out.extent(0);
  for (const Run& run : chunk.runs) {
    const RunView beta = view_of(basis_, ions_, shapes_[run.species], batch, run);
    const auto shapes = shapes_[run.species].evaluate(beta.waves.q.flat());
    const auto F = shapes.view().reshaped(length, batch.count, shapes.extent(1));
    const Index n_tiles = ceil_div(length, tile);
    const TeamLaunch launch{.teams = run.n_atoms * n_tiles * batch.count,
                            .threads = 128,
                            .scratch_bytes = tile * sizeof(Complex<double>)};
    for_each_team(basis_.executor(), launch, [=] SWELL_KERNEL(Team team) {
      const Index member = team.index() % beta.atoms.size();
      const Index first = team.index() / beta.atoms.size() % n_tiles * tile;
      const Index block = team.index() / beta.atoms.size() / n_tiles;
      const Index count = length - first < tile ? length - first : tile;
      auto* const phases = team.scratch<Complex<double>>();
      team.for_each(count, [&](Index g) { phases[g] = beta.phase(first + g, member, block); });
      for (Index i = 0; i < F.extent(2); ++i) {
        const int l = beta.functions[i].l;
        const double* const shape = &F(first, block, i);
        Complex<Real>* const column = &out(first, beta.column(member, i), block);
        team.for_each(count, [&](Index g) {
          column[g] = Complex<Real>{shape[g] * with_parity(l, phases[g])};
        });
      }
    });
  }
}

template void AtomicFunctions::evaluate(Batch, const Chunk&, OrbitalViewOf<float>) const;
template void AtomicFunctions::evaluate(Batch, const Chunk&, OrbitalViewOf<double>) const;

/// ∂β/∂τ = −iq β, so F_a = Σ_q q Σ_i Im[β*_{a,i}(q) w_{a,i}(q)].
void AtomicFunctions::add_forces(Batch batch, const Chunk& chunk, ConstOrbitalView w,
                                 Forces& forces) const {
  const Index length = w.extent(0);
  for (const Run& run : chunk.runs) {
    const RunView beta = view_of(basis_, ions_, shapes_[run.species], batch, run);
    const auto q = beta.waves.q.flat();
    const auto shapes = shapes_[run.species].evaluate(q);
    const auto F = shapes.view();
    Array<Vec3> of_members{basis_.executor(), {run.n_atoms}};
    sum_each(basis_.executor(), q.size(), of_members.view(),
             [=] SWELL_KERNEL(Index n, Index member) {
               const Index g = n % length;
               const Index block = n / length;
               const Complex<double> phase = beta.phase(g, member, block);
               double sum = 0;
               for (Index i = 0; i < F.extent(1); ++i) {
                 sum += F(n, i) * imag(conj(with_parity(beta.functions[i].l, phase)) *
                                       w(g, beta.column(member, i), block));
               }
               return sum * q[n];
             });
    Index member = run.first_member;
    for (const Vec3 force : to_host(of_members))
      forces[ions_.members(run.species)[member++]] += force;
  }
}

/// The atoms of a species share their shapes, so sum over the atoms first. Ω^(−1/2) gives −½.
Mat3 AtomicFunctions::strain_derivative(Batch batch, const Chunk& chunk, ConstOrbitalView w) const {
  const Executor& exec = basis_.executor();
  const Index length = w.extent(0);
  Mat3 derivative{};
  for (const Run& run : chunk.runs) {
    const AtomicShapes& shapes = shapes_[run.species];
    const RunView beta = view_of(basis_, ions_, shapes, batch, run);
    const auto q = beta.waves.q.flat();
    auto weights = Array<double, 2>::zeros(exec, {q.size(), shapes.size()});
    const auto weight = weights.view().reshaped(length, batch.count, shapes.size());
    parallel_for(exec, length, batch.count, [=] SWELL_KERNEL(Index g, Index block) {
      for (Index member = 0; member < beta.atoms.size(); ++member) {
        const Complex<double> phase = beta.phase(g, member, block);
        for (Index i = 0; i < weight.extent(2); ++i) {
          weight(g, block, i) += real_product(with_parity(beta.functions[i].l, phase),
                                              w(g, beta.column(member, i), block));
        }
      }
    });
    const double value = linalg::dot(exec, shapes.evaluate(q).view().flat(), weights.view().flat());
    derivative += shapes.strain_derivative(q, weights.view()) - value / 2 * identity3();
  }
  return derivative;
}

}  // namespace swell
