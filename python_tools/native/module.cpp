// The Python module _swell. python_tools/_swell.pyi describes it; all is in Hartree atomic units.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <array>
#include <map>
#include <mutex>

#include "io/device_choice.hpp"
#include "io/input.hpp"
#include "io/report.hpp"
#include "io/result_file.hpp"
#include "pseudo/cutoff_estimate.hpp"
#include "workflow/scf_series.hpp"
#include "workflow/spectrum.hpp"

namespace py = pybind11;
using namespace py::literals;

namespace swell {
namespace {

using Rows = std::vector<std::array<double, 3>>;

Rows rows(const std::vector<Vec3>& vectors) {
  Rows all;
  for (const Vec3 v : vectors) all.push_back({v.x, v.y, v.z});
  return all;
}

Rows rows(const Mat3& matrix) { return rows(std::vector{matrix.x, matrix.y, matrix.z}); }

/// Lets other Python threads run. Series share their device, so they take turns.
template <class Work>
auto without_interpreter(const Work& work) {
  static std::recursive_mutex device;
  const py::gil_scoped_release release;
  const std::lock_guard lock{device};
  return work();
}

const OpenDevice& shared_device(const std::string& name) {
  static const std::map<std::string, DeviceChoice> choices{
      {"auto", DeviceChoice::automatic}, {"cpu", DeviceChoice::cpu}, {"gpu", DeviceChoice::gpu}};
  static std::map<std::string, std::shared_future<OpenDevice>> opened;
  if (!choices.contains(name)) {
    throw InputError{"device must be 'auto', 'cpu' or 'gpu', not '" + name + "'."};
  }
  if (!opened.contains(name)) opened[name] = start_device(choices.at(name));
  return opened[name].get();
}

py::dict describe_input(const std::string& text, const std::string& name) {
  const Job job = read_job(text, name);
  const Crystal& crystal = job.calculation.crystal;
  std::vector<Vec3> positions;
  for (const Atom& atom : crystal.atoms) positions.push_back(atom.position);
  py::list species;
  for (const Species& kind : job.calculation.species) {
    const Pseudopotential& pseudo = kind.pseudo;
    species.append(py::dict{"suggested_wave_cutoff"_a = pseudo.suggested_wave_cutoff,
                            "suggested_density_cutoff"_a = pseudo.suggested_density_cutoff,
                            "estimated_wave_cutoff"_a = estimate_wave_cutoff(pseudo, 5e-4),
                            "is_augmented"_a = pseudo.augmentation.has_value()});
  }
  return py::dict{"cell"_a = rows(crystal.lattice.vectors),
                  "fractional_positions"_a = rows(positions),
                  "alat"_a = job.alat,
                  "n_electrons"_a = job.calculation.electrons.count,
                  "wave_cutoff"_a = job.calculation.discretization.wave_cutoff,
                  "density_cutoff"_a = job.calculation.discretization.density_cutoff,
                  "species"_a = species,
                  "warnings"_a = job.warnings};
}

void require_plain_scf(const Job& job) {
  if (job.kind != "scf") {
    throw InputError{"calculation = '" + job.kind +
                     "' needs the swell program. This calculator solves one SCF per call, and "
                     "leaves moving the atoms to ASE."};
  }
  if (job.restarts || job.starts_from_saved_density || job.starts_from_saved_orbitals ||
      job.max_seconds || job.dry_run) {
    throw InputError{
        "restart_mode = 'restart', startingpot or startingwfc = 'file', max_seconds and nstep = 0 "
        "need the swell program. Leave them out: this calculator keeps its state in memory."};
  }
}

class Session {
 public:
  Session(const std::string& device, const std::string& precision)
      : overrides_{.precision = precision == "mixed" ? Precision::mixed : Precision::full} {
    if (precision != "mixed" && precision != "double") {
      throw InputError{"precision must be 'mixed' or 'double', not '" + precision + "'."};
    }
    without_interpreter([&] {
      description_ = shared_device(device).description;
      series_ = open_scf_series(shared_device(device).exec);
    });
  }

  const std::string& device() const { return description_; }

  py::dict solve(const std::string& text, const py::function& on_step) {
    RunHooks hooks;
    hooks.on_step = [&](const std::vector<ScfStep>& steps) {
      const py::gil_scoped_acquire acquire;
      on_step(report_step(steps, job_.calculation.discretization.n_spins));
      if (PyErr_CheckSignals() != 0) throw py::error_already_set{};
    };
    const GroundState state = without_interpreter([&] {
      job_ = read_job(text, "input", overrides_);
      require_plain_scf(job_);
      job_.calculation.wants_forces = true;
      job_.calculation.wants_projections = true;
      return series_->solve(job_.calculation, hooks);
    });
    return py::dict{"converged"_a = state.converged,
                    "energy"_a = state.energy,
                    "magnetization"_a = state.history.back().magnetization,
                    "n_steps"_a = state.history.size(),
                    "accuracy"_a = state.history.back().accuracy,
                    "warnings"_a = job_.warnings};
  }

  Rows forces() const {
    return rows(without_interpreter([&] { return series_->forces(); }));
  }

  Rows stress() const {
    return rows(without_interpreter([&] { return series_->stress(); }));
  }

  py::dict bands() {
    const GroundState state = without_interpreter([&] { return series_->ground_state(); });
    std::vector<Vec3> kpoints;
    std::vector<double> weights;
    for (const KPoint& k : job_.calculation.discretization.kpoints) {
      kpoints.push_back(k.position);
      weights.push_back(k.weight);
    }
    return py::dict{"n_spins"_a = job_.calculation.discretization.n_spins,
                    "spinors"_a = job_.calculation.discretization.spinors,
                    "kpoints"_a = rows(kpoints),
                    "weights"_a = weights,
                    "eigenvalues"_a = state.eigenvalues,
                    "occupations"_a = state.occupations,
                    "fermi_levels"_a = state.fermi_levels,
                    "highest_occupied"_a = state.highest_occupied,
                    "moments"_a = moments(state)};
  }

  void write(const std::string& path) {
    without_interpreter([&] { write_result_file(path, job_, series_->ground_state()); });
  }

 private:
  std::vector<double> moments(const GroundState& state) const {
    std::vector<double> by_atom(job_.calculation.crystal.atoms.size());
    // One number per atom cannot describe these.
    if (job_.calculation.discretization.noncollinear_moments) return {};
    if (job_.calculation.discretization.n_spins == 1) return by_atom;
    const std::vector<OrbitalLabel> labels = orbital_labels(job_.calculation);
    const std::vector<double> populations = loewdin_populations(job_.calculation, state);
    if (populations.empty()) return {};
    for (std::size_t i = 0; i < labels.size(); ++i) {
      by_atom[labels[i].atom] += populations[i] - populations[i + labels.size()];
    }
    return by_atom;
  }

  InputOverrides overrides_;
  std::string description_;
  std::unique_ptr<ScfSeries> series_;
  Job job_;
};

}  // namespace
}  // namespace swell

PYBIND11_MODULE(_swell, module) {
  using swell::Session;
  py::register_exception<swell::InputError>(module, "InputError", PyExc_ValueError);
  module.def("describe_input", swell::describe_input, "text"_a, "name"_a);
  py::class_<Session>{module, "Session"}
      .def(py::init<const std::string&, const std::string&>(), "device"_a, "precision"_a)
      .def_property_readonly("device", &Session::device)
      .def("solve", &Session::solve, "text"_a, "on_step"_a)
      .def("forces", &Session::forces)
      .def("stress", &Session::stress)
      .def("bands", &Session::bands)
      .def("write", &Session::write, "path"_a);
}
