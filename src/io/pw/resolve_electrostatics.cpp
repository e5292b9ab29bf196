// tefield, dipfield and assume_isolated.
#include <array>
#include <cmath>

#include "hamiltonian/images.hpp"
#include "hamiltonian/sawtooth.hpp"
#include "io/pw/resolve.hpp"

namespace swell::pw {
namespace {

Sawtooth resolve_sawtooth(const Input& input, const Crystal& crystal) {
  const Settings& settings = input.settings;
  const Sawtooth sawtooth{.axis = settings.integer("edir") - 1,
                          .maximum = settings.real("emaxpos"),
                          .fall = settings.real("eopreg"),
                          .field = settings.real("eamp"),
                          .cancels_dipole = settings.logical("dipfield")};
  for (std::size_t atom = 0; atom < crystal.atoms.size(); ++atom) {
    const double x = crystal.atoms[atom].position[sawtooth.axis];
    if (beyond_maximum(sawtooth, x) >= sawtooth.fall) continue;
    input.diagnostics.warn(settings.line("emaxpos"),
                           "atom {} lies where the sawtooth falls, so the forces are wrong. Put "
                           "the stretch from emaxpos to emaxpos + eopreg in the vacuum.",
                           atom + 1);
    break;
  }
  return sawtooth;
}

MakovPayne resolve_makov_payne(const Input& input, double alat) {
  constexpr std::array madelung{2.8373, 2.8883, 2.8885};
  const int ibrav = input.settings.integer("ibrav");
  if (ibrav < 1 || ibrav > 3 || input.settings.text("calculation") == "vc-relax") {
    input.diagnostics.fail(
        input.settings.line("assume_isolated"),
        "Makov and Payne's correction needs ibrav = 1, 2 or 3, and a fixed cell. For other shapes "
        "use assume_isolated = 'mt'.");
  }
  return {madelung.at(ibrav - 1), alat};
}

void check_layer(const Input& input, const Calculation& calculation) {
  const int line = input.settings.line("assume_isolated");
  const Mat3& a = calculation.crystal.lattice.vectors;
  if (std::abs(a.x.z) + std::abs(a.y.z) + std::abs(a.z.x) + std::abs(a.z.y) > 1e-4 * norm(a.z)) {
    input.diagnostics.fail(line,
                           "assume_isolated = '2D' needs the first two lattice vectors in the xy "
                           "plane and the third along z. Turn the cell.");
  }
  for (const Species& species : calculation.species) {
    const RadialMesh& mesh = species.pseudo.mesh;
    const double reach = mesh.r[points_within_tail_radius(mesh) - 1];
    if (std::abs(a.z.z) >= 2 * reach) continue;
    input.diagnostics.fail(
        line,
        "assume_isolated = '2D' needs a cell that is twice as high as the "
        "potential of {} reaches. Raise its height from {:.2f} to over {:.2f} bohr.",
        species.label, std::abs(a.z.z), 2 * reach);
  }
}

/// `keyword` asks for an energy that has no strain derivative.
void do_without_stress(const Input& input, std::string_view keyword, Calculation& calculation) {
  const Settings& settings = input.settings;
  if (settings.text("calculation") == "vc-relax") {
    input.diagnostics.fail(settings.line(keyword),
                           "with this {} there is no stress for 'vc-relax' to follow. Use 'relax', "
                           "or for a layer assume_isolated = '2D' alone.",
                           keyword);
  }
  if (!calculation.wants_stress) return;
  input.diagnostics.warn(settings.line("tstress"), "with this {} there is no stress.", keyword);
  calculation.wants_stress = false;
}

std::string name_of(const LongRange& long_range) {
  std::string name = long_range.is_isolated_layer   ? "isolated layer"
                     : long_range.martyna_tuckerman ? "Martyna-Tuckerman"
                                                    : "periodic";
  if (const auto& sawtooth = long_range.sawtooth) {
    name += fmt::format(", field {} along b{}, falling from {} over {}{}", sawtooth->field,
                        sawtooth->axis + 1, sawtooth->maximum, sawtooth->fall,
                        sawtooth->cancels_dipole ? ", dipole correction" : "");
  }
  return name;
}

}  // namespace

void resolve_electrostatics(const Input& input, double alat, Calculation& calculation) {
  LongRange& long_range = calculation.long_range;
  if (input.settings.logical("tefield")) {
    long_range.sawtooth = resolve_sawtooth(input, calculation.crystal);
    do_without_stress(input, "tefield", calculation);
  }
  const std::string isolation = input.settings.text("assume_isolated");
  if (isolation == "2d") {
    check_layer(input, calculation);
    long_range.is_isolated_layer = true;
  } else if (isolation == "martyna-tuckerman") {
    long_range.martyna_tuckerman = MartynaTuckerman{
        sharpest_gaussian(std::sqrt(2 * calculation.discretization.density_cutoff), 1)};
    do_without_stress(input, "assume_isolated", calculation);
  } else if (isolation == "makov-payne") {
    long_range.makov_payne = resolve_makov_payne(input, alat);
  }
  long_range.electrostatics_name = name_of(long_range);
}

}  // namespace swell::pw
