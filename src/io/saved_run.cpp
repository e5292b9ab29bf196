#include "io/saved_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "io/hubbard_output.hpp"
#include "io/pw/limits.hpp"
#include "io/report.hpp"
#include "io/result_file.hpp"

namespace swell {
namespace {

using hdf5::any_length;
using hdf5::Reader;

void require_hdf5(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw InputError{{path}, error ? "cannot read it: " + error.message() : "not a regular file"};
  }
  if (!Reader::has_signature(path)) {
    throw InputError{{path}, "not an HDF5 file. A run saves its result as <outdir>/<prefix>.h5."};
  }
}

void require_known_format(const Reader& file, const std::string& path) {
  if (!file.has_attribute("format") || file.text_attribute("format") != "swell") {
    throw InputError{{path}, "an HDF5 file, but not one that swell wrote."};
  }
  if (const int version = file.integer_attribute("format_version"); version > format_version) {
    throw InputError{{path},
                     fmt::format("its format_version is {}, but {} reads at most {}. Use a newer "
                                 "version of swell.",
                                 version, program_name(), format_version)};
  }
}

void require(bool condition, const std::string& path, const char* complaint) {
  if (!condition) throw hdf5::Error{"/" + path + " " + complaint};
}

template <class T>
std::vector<Triple<T>> triples(const Reader& file, const std::string& path, Index n = any_length) {
  const std::vector<T> flat = file.read<T>(path, {n, 3});
  std::vector<Triple<T>> rows(flat.size() / 3);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = {flat[3 * i], flat[3 * i + 1], flat[3 * i + 2]};
  }
  require(!rows.empty(), path, "is empty");
  return rows;
}

std::vector<Int3> read_miller(const Reader& file, const std::string& path) {
  std::vector<Int3> miller = triples<int>(file, path);
  const auto is_in_range = [](Int3 m) {
    return std::max({m.x, m.y, m.z}) <= pw::limits::grid_side &&
           std::min({m.x, m.y, m.z}) >= -pw::limits::grid_side;
  };
  require(std::all_of(miller.begin(), miller.end(), is_in_range), path, "is out of range");
  return miller;
}

std::vector<Species> read_species(const Reader& file) {
  const Index n = file.shape("species/label", {any_length})[0];
  require(n <= pw::limits::species, "species/label", "is too long");
  const auto labels = file.texts("species/label", n);
  const auto names = file.texts("species/pseudopotential", n);
  const auto checksums = file.texts("species/checksum", n);
  std::vector<Species> species(n);
  for (Index s = 0; s < n; ++s) {
    species[s].label = labels[s];
    species[s].pseudo.name = names[s];
    species[s].pseudo.checksum = checksums[s];
    const std::string group = "species/" + std::to_string(s);
    if (file.has(group)) {
      species[s].pseudo.projector_j = file.read<double>(group + "/projector_j", {any_length});
    }
  }
  read_hubbard(file, species);
  return species;
}

Crystal read_crystal(const Reader& file, Index n_species) {
  const std::vector<Vec3> a = triples<double>(file, "structure/cell", 3);
  Crystal crystal{.lattice{{a[0], a[1], a[2]}}};
  require(std::isnormal(crystal.lattice.volume()), "structure/cell", "has no volume");
  const std::vector<Vec3> positions = triples<double>(file, "structure/positions");
  const auto species = file.read<int>("structure/species", {std::ssize(positions)});
  for (std::size_t atom = 0; atom < positions.size(); ++atom) {
    require(species[atom] >= 0 && species[atom] < n_species, "structure/species",
            "is out of range");
    crystal.atoms.push_back({species[atom], crystal.lattice.fractional(positions[atom])});
  }
  return crystal;
}

Discretization read_discretization(const Reader& file) {
  const auto grid = file.read<int>("basis/grid", {3});
  Discretization discretization{.wave_cutoff = file.scalar("basis/wave_cutoff"),
                                .density_cutoff = file.scalar("basis/density_cutoff"),
                                .grid{grid[0], grid[1], grid[2]},
                                .real_orbitals = file.scalar("basis/real_orbitals") != 0,
                                .n_spins = file.text("model/spin") == "collinear" ? 2 : 1};
  discretization.noncollinear_moments = file.text("model/spin") == "noncollinear";
  discretization.spinors =
      discretization.noncollinear_moments || file.text("model/spin") == "nonmagnetic spinors";
  const std::vector<Vec3> positions = triples<double>(file, "kpoints/positions");
  const auto weights = file.read<double>("kpoints/weights", {std::ssize(positions)});
  for (std::size_t k = 0; k < positions.size(); ++k) {
    discretization.kpoints.push_back({positions[k], weights[k]});
  }
  return discretization;
}

Electrons read_electrons(const Reader& file, const Discretization& discretization) {
  const Index n_bands =
      file.shape("bands/eigenvalues",
                 {discretization.n_spins, std::ssize(discretization.kpoints), any_length})[2];
  require(n_bands > 0 && n_bands <= pw::limits::bands, "bands/eigenvalues", "is out of range");
  Electrons electrons{.count = file.scalar("model/n_electrons"),
                      .n_bands = static_cast<int>(n_bands)};
  if (file.has("model/fixed_magnetization")) {
    electrons.magnetization = file.scalar("model/fixed_magnetization");
  }
  for (const auto scheme :
       {TetrahedronScheme::bloechl, TetrahedronScheme::linear, TetrahedronScheme::optimized}) {
    const Electrons trial{.tetrahedra = Tetrahedra{scheme}};
    if (occupations_name(trial) == file.text("model/occupations"))
      electrons.tetrahedra = trial.tetrahedra;
  }
  if (!file.has("model/smearing")) return electrons;
  electrons.smearing_width = file.scalar("model/smearing_width");
  for (const Smearing smearing : {Smearing::gaussian, Smearing::methfessel_paxton,
                                  Smearing::marzari_vanderbilt, Smearing::fermi_dirac}) {
    if (to_string(smearing) == file.text("model/smearing")) electrons.smearing = smearing;
  }
  return electrons;
}

Calculation read_system(const Reader& file) {
  Calculation system{.species = read_species(file), .discretization = read_discretization(file)};
  system.crystal = read_crystal(file, std::ssize(system.species));
  system.functional.name = file.text("model/functional");
  if (file.has("model/dispersion")) {
    system.long_range = {file.text("model/dispersion"), file.text("model/electrostatics")};
  }
  system.electrons = read_electrons(file, system.discretization);
  return system;
}

/// All densities of a file are on the plane waves of /density/miller.
DensityCoefficients read_density(const Reader& file, const std::string& group, int n_spins) {
  DensityCoefficients density{.miller = read_miller(file, "density/miller")};
  density.values =
      file.read<Complex<double>>(group + "/coefficients", {n_spins, std::ssize(density.miller)});
  if (file.has(group + "/hubbard")) {
    density.hubbard = file.read<double>(group + "/hubbard", {n_spins, any_length});
  }
  if (file.has(group + "/occupancies")) {
    density.occupancies = file.read<double>(group + "/occupancies", {n_spins, any_length});
  }
  return density;
}

OrbitalCoefficients read_orbitals(const Reader& file, const Calculation& system, int spin, int k,
                                  Range bands) {
  const std::string group = "orbitals/" + std::to_string(k);
  OrbitalCoefficients orbitals{.miller = read_miller(file, group + "/miller")};
  const hdf5::Shape shape{system.discretization.n_spins, system.electrons.n_bands,
                          system.discretization.n_components() * std::ssize(orbitals.miller)};
  orbitals.values = file.read<Complex<double>>(group + "/coefficients", shape, {{spin, 1}, bands});
  return orbitals;
}

}  // namespace

SavedRun::SavedRun(std::string path) : path_{std::move(path)} {
  try {
    require_hdf5(path_);
    file_ = std::make_shared<const Reader>(path_);
    require_known_format(*file_, path_);
    kind_ = file_->text_attribute("calculation");
    status_ = file_->text_attribute("status");
    system_ = read_system(*file_);
  } catch (const hdf5::Error& error) {
    throw damaged(error.what());
  }
}

InputError SavedRun::damaged(const std::string& reason) const {
  return {{path_},
          "the file is damaged or unreadable (" + defused(reason) +
              "). Copy it again, or repeat the run."};
}

void SavedRun::verify() const {
  read([](const Reader& file) {
    for (const hdf5::DatasetInfo& dataset : file.datasets()) file.verify(dataset.path);
  });
}

DensityCoefficients SavedRun::density() const {
  return read([&](const Reader& file) {
    return read_density(file, "density", system_.discretization.n_fields());
  });
}

DensityCoefficients SavedRun::next_density() const {
  return read([&](const Reader& file) {
    return read_density(file, file.has("mixer/next") ? "mixer/next" : "density",
                        system_.discretization.n_fields());
  });
}

bool SavedRun::has_orbitals() const {
  return read([](const Reader& file) { return file.has("orbitals"); });
}

OrbitalSource SavedRun::orbitals() const {
  const auto fetch = [saved = *this](int spin, int k, Range bands) {
    return saved.read(
        [&](const Reader& file) { return read_orbitals(file, saved.system(), spin, k, bands); });
  };
  return {system_.electrons.n_bands, fetch};
}

std::vector<ScfStep> SavedRun::history() const {
  return read([&](const Reader& file) {
    if (!file.has("scf/energy")) return std::vector<ScfStep>{};
    std::vector<ScfStep> steps(file.read<double>("scf/energy", {any_length}).size());
    const auto fill = [&](double ScfStep::*member, const char* path) {
      const std::vector<double> values = file.read<double>(path, {std::ssize(steps)});
      for (std::size_t i = 0; i < steps.size(); ++i) steps[i].*member = values[i];
    };
    fill(&ScfStep::energy, "scf/energy");
    fill(&ScfStep::accuracy, "scf/accuracy");
    fill(&ScfStep::applications, "scf/applications");
    fill(&ScfStep::seconds, "scf/seconds");
    if (system_.discretization.n_fields() > 1) {
      fill(&ScfStep::magnetization, "scf/magnetization");
      fill(&ScfStep::absolute_magnetization, "scf/absolute_magnetization");
    }
    if (system_.discretization.noncollinear_moments && !steps.empty()) {
      const auto m = file.read<double>("magnetization/vector", {3});
      steps.back().moment = {m[0], m[1], m[2]};
    }
    return steps;
  });
}

MixerHistory SavedRun::mixer() const {
  const auto group = [](int step) { return "mixer/" + std::to_string(step); };
  MixerHistory history;
  while (read([&](const Reader& file) { return file.has(group(history.n_steps)); })) {
    ++history.n_steps;
  }
  history.step = [group, saved = *this](int step) {
    const int n_spins = saved.system().discretization.n_fields();
    return saved.read([&](const Reader& file) {
      return MixerStep{read_density(file, group(step) + "/input", n_spins),
                       read_density(file, group(step) + "/output", n_spins)};
    });
  };
  return history;
}

}  // namespace swell
