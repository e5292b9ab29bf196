// Relaxation and dynamics.
#include <algorithm>

#include "core/units.hpp"
#include "crystal/bravais.hpp"
#include "io/pw/resolve.hpp"
#include "workflow/constraints.hpp"

namespace swell::pw {
namespace {

using units::rydberg;
using Conserved = CellFreedom::Conserved;

struct CellMask {
  std::string_view name;
  /// Whether x, y and z of a₁, of a₂ and of a₃ are free.
  std::string_view free;
  Conserved conserved = Conserved::nothing;
};

// clang-format off
constexpr CellMask cell_masks[] = {
  {"all", "111 111 111"}, {"default", "111 111 111"}, {"volume", "111 111 111"},
  {"shape", "111 111 111", Conserved::volume},
  {"x", "100 000 000"}, {"y", "000 010 000"}, {"z", "000 000 001"},
  {"xy", "100 010 000"}, {"xz", "100 000 001"}, {"yz", "000 010 001"}, {"xyz", "100 010 001"},
  {"a", "011 111 111"}, {"b", "111 101 111"}, {"c", "111 111 110"},
  {"fixa", "000 111 111"}, {"fixb", "111 000 111"}, {"fixc", "111 111 000"},
  {"epitaxial_ab", "000 000 111"}, {"epitaxial_ac", "000 111 000"}, {"epitaxial_bc", "111 000 000"},
  {"2Dxy", "110 110 000"}, {"2Dshape", "110 110 000", Conserved::area},
};
// clang-format on

const CellMask& find_mask(const Input& input, const std::string& name) {
  std::vector<std::string_view> names;
  for (const CellMask& mask : cell_masks) {
    if (lower_case(mask.name) == name) return mask;
    names.push_back(mask.name);
  }
  names.emplace_back("ibrav");
  input.diagnostics.fail(input.settings.line("cell_dofree"),
                         "cell_dofree = {} is not a value that pw.x knows.{} swell accepts {}, and "
                         "'ibrav+' before any other.",
                         shown(input.settings.text("cell_dofree")), suggestion(name, names),
                         join(names));
}

/// The lattices of one ibrav fill a linear space. These span it.
std::vector<Mat3> bravais_family(int ibrav) {
  std::array<double, 6> celldm{1, 1, 1, 0, 0, 0};
  std::vector<Mat3> family{bravais_lattice(ibrav, celldm).vectors};
  for (int i = 1; i < 6; ++i) {
    celldm[i] += 0.3;
    family.push_back(bravais_lattice(ibrav, celldm).vectors);
  }
  return family;
}

CellFreedom resolve_freedom(const Input& input, const Lattice& lattice) {
  const int line = input.settings.line("cell_dofree");
  std::string name = lower_case(input.settings.text("cell_dofree"));
  CellFreedom freedom;
  if (name == "ibrav" || name.starts_with("ibrav+")) {
    name = name == "ibrav" ? "all" : name.substr(6);
    if (const int ibrav = input.settings.integer("ibrav"); ibrav != 0) {
      freedom.held = orthogonal_complement(bravais_family(ibrav));
    } else {
      input.diagnostics.warn(line, "'ibrav' in cell_dofree has no effect with ibrav = 0.");
    }
  }
  const CellMask& mask = find_mask(input, name);
  freedom.conserved = mask.conserved;
  if (name == "volume") freedom.held = orthogonal_complement({lattice.vectors});
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      if (mask.free[4 * i + j] == '0')
        freedom.held.push_back(outer(identity3()[i], identity3()[j]));
    }
  }

  const Vec3 normal = cross(lattice.vectors.x, lattice.vectors.y);
  if (mask.conserved == Conserved::area && std::abs(normal.z) < (1 - 1e-6) * norm(normal)) {
    input.diagnostics.fail(line,
                           "cell_dofree = '2Dshape' needs the first two lattice vectors in the xy "
                           "plane. Rotate the cell.");
  }
  if (allowed_strains(lattice, freedom).empty()) {
    input.diagnostics.warn(line, "cell_dofree leaves this cell no freedom; only the atoms move.");
  }
  return freedom;
}

/// The choice that the input makes for a keyword, if any, must be one of those for its task.
void require_method(const Input& input, std::string_view keyword,
                    const std::vector<std::string_view>& methods) {
  const std::string method = input.settings.text(keyword);
  if (method.empty() || std::find(methods.begin(), methods.end(), method) != methods.end()) return;
  input.diagnostics.fail(
      input.settings.line(keyword),
      "{} = '{}' is not supported with calculation = '{}'. Remove it, or use {}.", keyword, method,
      input.settings.text("calculation"), join(methods));
}

RelaxOptions resolve_relaxation(const Input& input, const Crystal& crystal) {
  const Settings& settings = input.settings;
  require_method(input, "ion_dynamics", {"bfgs", "damp", "fire"});
  RelaxOptions options{.energy_tolerance = settings.real("etot_conv_thr") * rydberg,
                       .force_tolerance = settings.real("forc_conv_thr") * rydberg,
                       .most_tightening = settings.real("upscale")};
  if (settings.text("calculation") != "vc-relax") return options;
  options.cell =
      CellOptions{.pressure = settings.real("press") * units::kilobar,
                  .stress_tolerance = settings.real("press_conv_thr") * units::kilobar,
                  .freedom = resolve_freedom(input, crystal.lattice),
                  .grid_divisors = grid_divisors(crystal, resolve_symmetry_options(input))};
  return options;
}

std::vector<Vec3> resolve_velocities(const Input& input) {
  const VelocitiesCard& card = input.cards.velocities;
  if (input.settings.text("ion_velocities") != "from_input") {
    if (card.line == 0) return {};
    input.diagnostics.warn(
        card.line, "ATOMIC_VELOCITIES has no effect without ion_velocities = 'from_input'.");
    return {};
  }
  if (card.line == 0) {
    input.diagnostics.fail(input.settings.line("ion_velocities"),
                           "ion_velocities = 'from_input' needs an ATOMIC_VELOCITIES card.");
  }
  std::vector<Vec3> velocities;
  for (const VelocityRow& row : card.rows) {
    const std::string& label = input.cards.positions.rows[velocities.size()].label;
    if (row.label != label) {
      input.diagnostics.fail(row.line,
                             "ATOMIC_VELOCITIES has {} where ATOMIC_POSITIONS has {}. List the "
                             "atoms in the same order.",
                             shown(row.label), shown(label));
    }
    velocities.push_back(row.velocity / units::rydberg_time);
  }
  return velocities;
}

DynamicsOptions resolve_dynamics(const Input& input, const std::vector<Species>& species) {
  const Settings& settings = input.settings;
  require_method(input, "ion_dynamics", {"verlet"});
  for (std::size_t s = 0; s < species.size(); ++s) {
    if (species[s].mass > 0) continue;
    input.diagnostics.fail(input.cards.species.rows[s].line,
                           "dynamics needs the mass of {}. Give it in daltons.",
                           shown(species[s].label));
  }
  const std::string thermostat = settings.text("ion_temperature");
  if (thermostat == "not_controlled" && settings.is_given("tempw")) {
    input.diagnostics.warn(settings.line("tempw"),
                           "tempw has no effect without ion_temperature. For a start at that "
                           "temperature, set it to 'initial'.");
  }
  return {.time_step = settings.real("dt") * units::rydberg_time,
          .velocities = resolve_velocities(input),
          .thermostat = thermostat == "svr"         ? Thermostat::stochastic_rescaling
                        : thermostat == "berendsen" ? Thermostat::berendsen
                        : thermostat == "initial"   ? Thermostat::start_only
                                                    : Thermostat::none,
          .temperature = settings.real("tempw") * units::kelvin,
          .coupling_steps = settings.integer("nraise")};
}

}  // namespace

std::optional<MotionOptions> resolve_motion(const Input& input, const Calculation& calculation) {
  const std::string task = input.settings.text("calculation");
  if (task != "md" && input.cards.velocities.line != 0) {
    input.diagnostics.warn(input.cards.velocities.line,
                           "ATOMIC_VELOCITIES has no effect without calculation = 'md'.");
  }
  if (task != "md" && !task.ends_with("relax")) return std::nullopt;
  if (input.cards.constraints.line != 0) {
    input.diagnostics.fail(input.cards.constraints.line,
                           "the CONSTRAINTS card is not supported yet. Remove it, or fix "
                           "coordinates with flags in ATOMIC_POSITIONS.");
  }
  MotionOptions options;
  if (input.settings.is_given("nstep")) options.max_steps = input.settings.integer("nstep");
  for (const PositionRow& row : input.cards.positions.rows) options.movable.push_back(row.movable);
  if (task == "md") {
    options.dynamics = resolve_dynamics(input, calculation.species);
  } else {
    options.relaxation = resolve_relaxation(input, calculation.crystal);
  }
  return options;
}

}  // namespace swell::pw
