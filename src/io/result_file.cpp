#include "io/result_file.hpp"

#include <algorithm>
#include <functional>

#include "io/earlier_run.hpp"
#include "io/hdf5.hpp"
#include "io/hubbard_output.hpp"
#include "io/ionic_history.hpp"
#include "io/long_range_output.hpp"
#include "io/output_files.hpp"
#include "io/report.hpp"
#include "io/spectrum_output.hpp"

namespace swell {
namespace {

using hdf5::Writer;

/// One member, or any other function, of each item.
template <class Item, class Projection>
auto column(const std::vector<Item>& items, Projection projection) {
  std::vector<std::decay_t<std::invoke_result_t<Projection, const Item&>>> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(std::invoke(projection, item));
  return values;
}

template <class T>
std::vector<T> components(Triple<T> v) {
  return {v.x, v.y, v.z};
}

/// [row][xyz]
template <class T>
std::vector<T> flattened(const std::vector<Triple<T>>& rows) {
  std::vector<T> values(3 * rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (int i = 0; i < 3; ++i) values[3 * row + i] = rows[row][i];
  }
  return values;
}

void write_vectors(Writer& file, const std::string& path, const std::string& units,
                   const std::vector<Vec3>& rows) {
  file.write(path, units, flattened(rows), {std::ssize(rows), 3});
}

void write_origin(Writer& file, const Job& job, const char* status) {
  file.set_attribute("format", "swell");
  file.set_attribute("format_version", format_version);
  file.set_attribute("program", program_name());
  file.set_attribute("calculation", job.kind);
  file.set_attribute("status", status);
  file.write_texts("input/text", {job.text});
  file.write_texts("input/file", {job.file});
  file.write_texts("input/title", {job.title});
}

void write_species(Writer& file, const std::vector<Species>& species) {
  const auto of_pseudo = [&](auto member) {
    return column(species, [&](const Species& kind) { return kind.pseudo.*member; });
  };
  file.write_texts("species/label", column(species, &Species::label));
  file.write_texts("species/element", of_pseudo(&Pseudopotential::element));
  file.write_texts("species/pseudopotential", of_pseudo(&Pseudopotential::name));
  file.write_texts("species/checksum", of_pseudo(&Pseudopotential::checksum));
  file.write("species/valence", "1", of_pseudo(&Pseudopotential::valence));
  for (std::size_t s = 0; s < species.size(); ++s) {
    const std::vector<double>& j = species[s].pseudo.projector_j;
    if (!j.empty()) file.write("species/" + std::to_string(s) + "/projector_j", "1", j);
  }
  file.write("species/mass", "dalton", column(species, &Species::mass));
}

void write_structure(Writer& file, const Crystal& crystal, double alat) {
  const auto cartesian = [&](const Atom& atom) { return crystal.lattice.cartesian(atom.position); };
  write_vectors(file, "structure/cell", "bohr", components(crystal.lattice.vectors));
  write_vectors(file, "structure/positions", "bohr", column(crystal.atoms, cartesian));
  file.write("structure/species", "1", column(crystal.atoms, &Atom::species));
  file.write_scalar("structure/alat", "bohr", alat);
}

void write_symmetry(Writer& file, const Symmetry& group) {
  std::vector<Int3> rows;
  for (const SymmetryOperation& operation : group) {
    for (int row = 0; row < 3; ++row) rows.push_back(operation.rotation[row]);
  }
  file.write("symmetry/rotations", "1", flattened(rows), {std::ssize(group), 3, 3});
  write_vectors(file, "symmetry/translations", "1", column(group, &SymmetryOperation::translation));
}

void write_model(Writer& file, const Calculation& calculation) {
  const Electrons& electrons = calculation.electrons;
  file.write_texts("model/functional", {calculation.functional.name});
  file.write_scalar("model/n_electrons", "1", electrons.count);
  const bool is_smeared = electrons.smearing != Smearing::none;
  file.write_texts("model/spin", {spin_name(calculation.discretization)});
  file.write_texts("model/occupations", {occupations_name(electrons)});
  if (is_smeared) {
    file.write_texts("model/smearing", {to_string(electrons.smearing)});
    file.write_scalar("model/smearing_width", "hartree", electrons.smearing_width);
  }
  if (electrons.magnetization) {
    file.write_scalar("model/fixed_magnetization", "bohr_magneton", *electrons.magnetization);
  }
}

void write_basis(Writer& file, const Discretization& discretization, const GroundState& state) {
  file.write_scalar("basis/wave_cutoff", "hartree", discretization.wave_cutoff);
  file.write_scalar("basis/density_cutoff", "hartree", discretization.density_cutoff);
  file.write("basis/grid", "1", components(discretization.grid));
  file.write("basis/smooth_grid", "1", components(discretization.smooth_grid));
  file.write_scalar("basis/real_orbitals", "1", discretization.real_orbitals ? 1 : 0);
  file.write("basis/n_plane_waves", "1", state.n_plane_waves);
  write_vectors(file, "kpoints/positions", "1", column(discretization.kpoints, &KPoint::position));
  file.write("kpoints/weights", "1", column(discretization.kpoints, &KPoint::weight));
}

void write_bands(Writer& file, const Calculation& calculation, const GroundState& state) {
  const hdf5::Shape shape{calculation.discretization.n_spins,
                          std::ssize(calculation.discretization.kpoints),
                          calculation.electrons.n_bands};
  file.write("bands/eigenvalues", "hartree", state.eigenvalues, shape);
  if (!state.occupations.empty()) file.write("bands/occupations", "1", state.occupations, shape);
  if (!state.fermi_levels.empty()) file.write("bands/fermi_levels", "hartree", state.fermi_levels);
  if (state.highest_occupied) {
    file.write_scalar("bands/highest_occupied", "hartree", *state.highest_occupied);
  }
  if (state.lowest_unoccupied) {
    file.write_scalar("bands/lowest_unoccupied", "hartree", *state.lowest_unoccupied);
  }
}

void write_energy_and_derivatives(Writer& file, const GroundState& state) {
  file.write_scalar("energy/total", "hartree", state.energy);
  for (const EnergyTerm& term : state.terms) {
    file.write_scalar("energy/terms/" + term.name, "hartree", term.value);
  }
  if (!state.forces.empty()) write_vectors(file, "forces", "hartree/bohr", state.forces);
  if (state.stress) write_vectors(file, "stress", "hartree/bohr^3", components(*state.stress));
}

void write_history(Writer& file, const ScfOptions& options, const std::vector<ScfStep>& steps) {
  file.write_scalar("scf/tolerance", "hartree", options.tolerance);
  file.write("scf/energy", "hartree", column(steps, &ScfStep::energy));
  file.write("scf/accuracy", "hartree", column(steps, &ScfStep::accuracy));
  file.write("scf/applications", "1", column(steps, &ScfStep::applications));
  file.write("scf/seconds", "second", column(steps, &ScfStep::seconds));
}

void write_magnetization(Writer& file, const std::vector<ScfStep>& steps) {
  const std::string units = "bohr_magneton";
  file.write("scf/magnetization", units, column(steps, &ScfStep::magnetization));
  file.write("scf/absolute_magnetization", units, column(steps, &ScfStep::absolute_magnetization));
  file.write_scalar("magnetization/total", units, steps.back().magnetization);
  file.write_scalar("magnetization/absolute", units, steps.back().absolute_magnetization);
}

void write_density(Writer& file, const std::string& group, const DensityCoefficients& density) {
  const Index n_spins = std::ssize(density.values) / std::ssize(density.miller);
  file.write(group + "/coefficients", "1/bohr^3", density.values,
             {n_spins, std::ssize(density.miller)});
  if (!density.hubbard.empty()) {
    file.write(group + "/hubbard", "1", density.hubbard,
               {n_spins, std::ssize(density.hubbard) / n_spins});
  }
  if (density.occupancies.empty()) return;
  file.write(group + "/occupancies", "1", density.occupancies,
             {n_spins, std::ssize(density.occupancies) / n_spins});
}

void write_potentials(Writer& file, const GroundState& state) {
  const Index n_g = std::ssize(state.electrostatic_potential);
  if (n_g == 0) return;
  file.write("potential/electrostatic", "hartree", state.electrostatic_potential, {n_g});
  file.write("potential/local", "hartree", state.local_potential,
             {std::ssize(state.local_potential) / n_g, n_g});
}

void write_mixer(Writer& file, const GroundState& state) {
  if (!state.next_density.values.empty()) write_density(file, "mixer/next", state.next_density);
  for (int i = 0; i < state.mixer.n_steps; ++i) {
    const MixerStep step = state.mixer.step(i);
    write_density(file, "mixer/" + std::to_string(i) + "/input", step.input);
    write_density(file, "mixer/" + std::to_string(i) + "/output", step.output);
  }
}

/// The host holds a few bands at a time. Both spins have the same plane waves.
void write_orbitals(Writer& file, const Calculation& calculation, const GroundState& state) {
  constexpr Index coefficients_at_once = 1 << 20;
  const int n_spins = calculation.discretization.n_spins;
  const Index n_bands = calculation.electrons.n_bands;
  for (int k = 0; k < std::ssize(calculation.discretization.kpoints); ++k) {
    const std::string group = "orbitals/" + std::to_string(k);
    const Index length = Index{calculation.discretization.n_components()} * state.n_plane_waves[k];
    const Index step = std::max<Index>(coefficients_at_once / length, 16);
    auto coefficients =
        file.create<Complex<double>>(group + "/coefficients", "1", {n_spins, n_bands, length});
    for (int spin = 0; spin < n_spins; ++spin) {
      for (const Range bands : pieces({0, n_bands}, step)) {
        const OrbitalCoefficients orbitals = state.orbitals.fetch(spin, k, bands);
        if (spin == 0 && bands.first == 0) file.write_triples(group + "/miller", orbitals.miller);
        coefficients.append(orbitals.values);
      }
    }
    coefficients.require_full();
  }
}

void write_contents(Writer& file, const Job& job, const Calculation& calculation,
                    const GroundState& state) {
  write_species(file, calculation.species);
  write_hubbard(file, calculation.species);
  write_structure(file, calculation.crystal, job.alat);
  write_symmetry(file, calculation.symmetry);
  if (calculation.discretization.noncollinear_moments) {
    const auto reverses = [](const SymmetryOperation& each) { return each.reverses_time ? 1 : 0; };
    file.write("symmetry/reverses_time", "1", column(calculation.symmetry, reverses));
  }
  write_model(file, calculation);
  write_basis(file, calculation.discretization, state);
  write_bands(file, calculation, state);
  write_spectrum(file, job, calculation, state);
  write_long_range(file, calculation, state);
  if (job.earlier_run) {
    file.write_scalar("source/energy", "hartree", energy_of_earlier_run(job));
    return;
  }
  write_energy_and_derivatives(file, state);
  write_history(file, calculation.scf, state.history);
  if (calculation.discretization.n_fields() > 1) write_magnetization(file, state.history);
  if (calculation.discretization.noncollinear_moments) {
    file.write("magnetization/vector", "bohr_magneton", components(state.history.back().moment));
  }
  file.write_triples("density/miller", state.density.miller);
  write_density(file, "density", state.density);
  write_potentials(file, state);
  write_mixer(file, state);
  if (job.motion) write_ionic_history(file, job);
  if (job.saves_orbitals) write_orbitals(file, calculation, state);
}

void write_file(const std::string& path, const std::function<void(Writer&)>& fill) {
  try {
    replace_file(path, [&](const std::string& temporary) {
      Writer file{temporary};
      fill(file);
      file.close();
    });
  } catch (const hdf5::Error& error) {
    throw WriteError{path, error.what()};
  }
}

}  // namespace

void write_result_file(const std::string& path, const Job& job, const GroundState& state) {
  const char* const unfinished = state.stopped ? "stopped" : "not converged";
  write_file(path, [&](Writer& file) {
    write_origin(file, job, state.converged ? "done" : unfinished);
    write_contents(file, job, job.calculation, state);
  });
}

void write_checkpoint_file(const std::string& path, const Job& job, const Snapshot& snapshot) {
  write_file(path, [&](Writer& file) {
    write_origin(file, job, "running");
    write_contents(file, job, snapshot.calculation, snapshot.state);
  });
}

}  // namespace swell
