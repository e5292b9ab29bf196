#include "io/json.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "core/units.hpp"
#include "io/long_range_output.hpp"
#include "io/report.hpp"
#include "workflow/optimizer.hpp"
#include "workflow/spectrum.hpp"

namespace swell {

using Json = nlohmann::ordered_json;

template <class T>
static void to_json(Json& json, const Triple<T>& v) {
  json = Json::array({v.x, v.y, v.z});
}

namespace {

using units::electronvolt;
using units::rydberg;

template <class T>
std::vector<T> in_unit(std::vector<T> values, double unit) {
  for (T& value : values) value = value / unit;
  return values;
}

/// [spin][k][band]
Json band_table(const Calculation& calculation, const std::vector<double>& values) {
  Json table;
  auto next = values.begin();
  for (int spin = 0; spin < calculation.discretization.n_spins; ++spin) {
    for (std::size_t k = 0; k < calculation.discretization.kpoints.size(); ++k) {
      table[spin][k] = std::vector(next, next + calculation.electrons.n_bands);
      next += calculation.electrons.n_bands;
    }
  }
  return table;
}

/// The density's G with ½G² ≤ cutoff, counted as pw.x does: one of each pair ±G for real orbitals.
Index count_g_vectors(const Calculation& calculation, const GroundState& state, double cutoff) {
  const Mat3 to_cartesian = transpose(calculation.crystal.lattice.reciprocal());
  Index count = 0;
  for (const Int3 miller : state.density.miller) {
    const Vec3 g = to_cartesian * to_real(miller);
    if (dot(g, g) / 2 <= cutoff) count += miller.x == 0 ? 1 : 2;
  }
  return calculation.discretization.real_orbitals ? (count + 1) / 2 : count;
}

void add_energies(Json& json, const GroundState& state) {
  json["total_energy_ry"] = state.energy / rydberg;
  for (const EnergyTerm& term : grouped_terms(state.terms)) {
    json["energy_terms_ry"][term.name] = term.value / rydberg;
  }
}

void add_levels(Json& json, const GroundState& state) {
  const std::vector<double> fermi = in_unit(state.fermi_levels, electronvolt);
  if (fermi.size() == 1) json["fermi_energy_ev"] = fermi[0];
  if (fermi.size() == 2) json["fermi_energies_ev"] = fermi;
  if (state.highest_occupied) json["highest_occupied_ev"] = *state.highest_occupied / electronvolt;
  if (state.lowest_unoccupied) {
    json["lowest_unoccupied_ev"] = *state.lowest_unoccupied / electronvolt;
  }
}

void add_electrostatics(Json& json, const Lattice& lattice, const GroundState& state) {
  if (state.makov_payne)
    json["makov_payne_energy_ry"] = (state.energy + *state.makov_payne) / rydberg;
  if (!state.planar_potential) return;
  const PlanarPotential& planar = *state.planar_potential;
  json["planar_axis"] = planar.axis + 1;
  json["planar_heights_bohr"] = plane_heights(lattice, planar);
  json["planar_potential_ev"] = in_unit(planar.values, electronvolt);
  if (planar.vacuum_levels.empty()) return;
  json["vacuum_levels_ev"] = in_unit(planar.vacuum_levels, electronvolt);
  json["work_functions_ev"] = in_unit(work_functions(state), electronvolt);
}

void add_basis(Json& json, const Calculation& calculation, const GroundState& state) {
  const Discretization& discretization = calculation.discretization;
  json["n_symmetries"] = calculation.symmetry.size();
  json["fft_grid"] = discretization.grid;
  json["fft_grid_smooth"] = discretization.smooth_grid;
  const double smooth_cutoff = 4 * discretization.wave_cutoff;
  const Index n_g = count_g_vectors(calculation, state, std::numeric_limits<double>::infinity());
  json["n_gvectors"] = n_g;
  json["n_gvectors_smooth"] = smooth_cutoff < discretization.density_cutoff
                                  ? count_g_vectors(calculation, state, smooth_cutoff)
                                  : n_g;
  json["n_planewaves"] = state.n_plane_waves;
  for (const KPoint& k : discretization.kpoints) json["kpoints_crystal"].push_back(k.position);
  for (const KPoint& k : discretization.kpoints) {
    json["kweights"].push_back(discretization.band_capacity() * k.weight);
  }
}

void add_motion(Json& json, const MotionOptions& motion, const IonicState& ions,
                const GroundState& state) {
  json["forces_ry_bohr"] = in_unit(masked(state.forces, motion.movable), rydberg);
  json["positions_bohr"] = cartesian_positions(ions.next);
  json["cell_bohr"] = ions.next.lattice.vectors;
  // The moves that were made: a dynamics makes one after its last SCF.
  json["ionic_steps"] = ions.steps.size() - (motion.dynamics ? 0 : 1);
  if (motion.moves_cell())
    json["enthalpy_ry"] = enthalpy(ions.steps.back(), *motion.relaxation) / rydberg;
  if (!motion.dynamics) return;
  for (const IonicStep& step : ions.steps)
    json["step_energies_ry"].push_back(step.energy / rydberg);
  for (const IonicStep& step : ions.steps)
    json["step_positions_bohr"].push_back(cartesian_positions(step.crystal));
}

/// One key a line.
std::string to_text(const Json& object) {
  std::string text;
  for (const auto& item : object.items()) {
    text += (text.empty() ? "{\n  \"" : ",\n  \"") + item.key() + "\": " + item.value().dump();
  }
  return text + "\n}\n";
}

}  // namespace

std::string results_as_json(const Job& job, const GroundState& state) {
  const Calculation& calculation = job.calculation;
  Json json;
  json["source"] = program_name();
  json["natoms"] = calculation.crystal.atoms.size();
  json["n_electrons"] = calculation.electrons.count;
  json["n_bands"] = calculation.electrons.n_bands;
  if (calculation.task == Task::scf) {
    json["scf_iterations"] = state.history.size();
    add_energies(json, state);
  }
  add_levels(json, state);
  if (const auto gap = find_band_gap(calculation, state)) {
    json["band_gap_ev"] = gap->width() / electronvolt;
  }
  if (!state.forces.empty()) json["forces_ry_bohr"] = in_unit(state.forces, rydberg);
  if (state.stress) json["stress_kbar"] = *state.stress / units::kilobar;
  if (calculation.discretization.n_fields() > 1 && !state.history.empty()) {
    json["total_magnetization"] = state.history.back().magnetization;
    if (calculation.discretization.noncollinear_moments) {
      json["total_magnetization"] = state.history.back().moment;
    }
    json["absolute_magnetization"] = state.history.back().absolute_magnetization;
  }
  if (job.motion) add_motion(json, *job.motion, job.ions, state);
  add_electrostatics(json, calculation.crystal.lattice, state);
  add_basis(json, calculation, state);
  json["eigenvalues_ev"] = band_table(calculation, in_unit(state.eigenvalues, electronvolt));
  if (!state.occupations.empty()) json["occupations"] = band_table(calculation, state.occupations);
  return to_text(json);
}

}  // namespace swell
