#include "io/ionic_history.hpp"

#include <algorithm>
#include <cmath>

#include "core/units.hpp"
#include "workflow/integrator.hpp"
#include "workflow/optimizer.hpp"

namespace swell {
namespace {

using Vectors = std::vector<Vec3>;

Vectors rows_of(const Mat3& matrix) { return {matrix.x, matrix.y, matrix.z}; }

void append(std::vector<double>& all, const Vectors& vectors) {
  for (const Vec3 v : vectors) all.insert(all.end(), {v.x, v.y, v.z});
}

void append(std::vector<double>& all, double value) { all.push_back(value); }

void write_vectors(hdf5::Writer& file, const std::string& path, const char* units,
                   const Vectors& vectors) {
  std::vector<double> values;
  append(values, vectors);
  file.write(path, units, values, {std::ssize(vectors), 3});
}

void write_steps(hdf5::Writer& file, const Job& job) {
  const std::vector<IonicStep>& steps = job.ions.steps;
  const Index n = std::ssize(steps);
  const auto write = [&](const std::string& name, const char* units, const auto& of_step) {
    std::vector<double> values;
    for (const IonicStep& step : steps) append(values, of_step(step));
    const Index each = std::ssize(values) / n;
    file.write("ions/" + name, units, values,
               each == 1 ? hdf5::Shape{n} : hdf5::Shape{n, each / 3, 3});
  };
  using Step = const IonicStep&;
  write("cell", "bohr", [](Step step) { return rows_of(step.crystal.lattice.vectors); });
  write("positions", "bohr", [](Step step) { return cartesian_positions(step.crystal); });
  write("energy", "hartree", [](Step step) { return step.energy; });
  write("forces", "hartree/bohr", [](Step step) { return step.forces; });
  // A restart may have changed tstress.
  if (std::all_of(steps.begin(), steps.end(), [](Step step) { return step.stress.has_value(); })) {
    write("stress", "hartree/bohr^3", [](Step step) { return rows_of(*step.stress); });
  }
  std::vector<int> scf_steps;
  std::vector<int> accepted;
  for (const IonicStep& step : steps) {
    scf_steps.push_back(step.scf_steps);
    accepted.push_back(step.accepted ? 1 : 0);
  }
  file.write("ions/scf_steps", "1", scf_steps);

  const MotionOptions& motion = *job.motion;
  if (motion.relaxation) file.write("ions/accepted", "1", accepted);
  if (motion.moves_cell()) {
    write("enthalpy", "hartree", [&](Step step) { return enthalpy(step, *motion.relaxation); });
  }
  if (motion.dynamics) {
    const Integrator integrator{motion, job.calculation.crystal.atoms, job.calculation.species};
    write("velocities", "bohr*hartree/hbar", [](Step step) { return step.velocities; });
    write("kinetic_energy", "hartree",
          [&](Step step) { return integrator.kinetic_energy(step.velocities); });
    write("temperature", "kelvin",
          [&](Step step) { return integrator.temperature(step.velocities) / units::kelvin; });
  }
}

/// A table [step][row][xyz], or one without the first index.
class VectorTable {
 public:
  VectorTable(const hdf5::Reader& file, const std::string& path, const hdf5::Shape& shape)
      : values_{file.read<double>(path, shape)}, n_rows_{shape[shape.size() - 2]} {}

  Vectors vectors(Index step) const {
    Vectors rows(n_rows_);
    for (Index i = 0; i < 3 * n_rows_; ++i) rows[i / 3][i % 3] = values_[3 * n_rows_ * step + i];
    return rows;
  }

  Mat3 matrix(Index step) const {
    const Vectors rows = vectors(step);
    return {rows[0], rows[1], rows[2]};
  }

 private:
  std::vector<double> values_;
  Index n_rows_;
};

Crystal placed(const std::vector<Atom>& atoms, const Mat3& cell, const Vectors& positions) {
  Crystal crystal{{cell}, atoms};
  if (!std::isnormal(crystal.lattice.volume())) throw hdf5::Error{"a cell in /ions has no volume"};
  for (std::size_t a = 0; a < atoms.size(); ++a) {
    crystal.atoms[a].position = crystal.lattice.fractional(positions[a]);
  }
  return crystal;
}

std::vector<IonicStep> read_steps(const hdf5::Reader& file, const std::vector<Atom>& atoms) {
  const auto energies = file.read<double>("ions/energy", {hdf5::any_length});
  const Index n = std::ssize(energies);
  const hdf5::Shape per_atom{n, std::ssize(atoms), 3};
  const VectorTable cells{file, "ions/cell", {n, 3, 3}};
  const VectorTable positions{file, "ions/positions", per_atom};
  const VectorTable forces{file, "ions/forces", per_atom};
  const auto scf_steps = file.read<int>("ions/scf_steps", {n});
  std::vector<IonicStep> steps;
  for (Index i = 0; i < n; ++i) {
    steps.push_back({.crystal = placed(atoms, cells.matrix(i), positions.vectors(i)),
                     .energy = energies[i],
                     .forces = forces.vectors(i),
                     .scf_steps = scf_steps[i]});
  }
  const std::string kind = file.text_attribute("calculation");
  if (kind == "vc-relax" || file.has("ions/stress")) {
    const VectorTable stresses{file, "ions/stress", {n, 3, 3}};
    for (Index i = 0; i < n; ++i) steps[i].stress = stresses.matrix(i);
  }
  if (kind == "md") {
    const VectorTable velocities{file, "ions/velocities", per_atom};
    for (Index i = 0; i < n; ++i) steps[i].velocities = velocities.vectors(i);
  } else {
    const auto accepted = file.read<int>("ions/accepted", {n});
    for (Index i = 0; i < n; ++i) steps[i].accepted = accepted[i] != 0;
  }
  return steps;
}

}  // namespace

void write_ionic_history(hdf5::Writer& file, const Job& job) {
  const MotionOptions& motion = job.motion.value();
  if (!job.ions.steps.empty()) write_steps(file, job);
  write_vectors(file, "ions/next/cell", "bohr", rows_of(job.ions.next.lattice.vectors));
  write_vectors(file, "ions/next/positions", "bohr", cartesian_positions(job.ions.next));
  file.write_scalar("ions/finished", "1", job.ions.finished ? 1 : 0);
  std::vector<int> movable;
  for (const Int3 free : motion.movable) movable.insert(movable.end(), {free.x, free.y, free.z});
  file.write("ions/movable", "1", movable, {std::ssize(motion.movable), 3});
  if (motion.dynamics)
    file.write_scalar("ions/time_step", "hbar/hartree", motion.dynamics->time_step);
  if (motion.relaxation) file.write_scalar("ions/trust_radius", "bohr", job.ions.trust_radius);
  if (motion.moves_cell()) {
    file.write_scalar("ions/pressure", "hartree/bohr^3", motion.relaxation->cell->pressure);
  }
}

IonicState read_ionic_history(const hdf5::Reader& file, const std::vector<Atom>& atoms) {
  const VectorTable cell{file, "ions/next/cell", {3, 3}};
  const VectorTable positions{file, "ions/next/positions", {std::ssize(atoms), 3}};
  IonicState state{.next = placed(atoms, cell.matrix(0), positions.vectors(0))};
  if (file.has("ions/energy")) state.steps = read_steps(file, atoms);
  if (file.has("ions/trust_radius")) state.trust_radius = file.scalar("ions/trust_radius");
  // Only the last SCF of a relaxed cell can be left to do; anything else finished is taken further.
  state.finished = file.text_attribute("calculation") == "vc-relax" && !state.steps.empty() &&
                   file.scalar("ions/finished") != 0;
  return state;
}

}  // namespace swell
