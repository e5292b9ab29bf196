// vdw_corr and the keywords that go with it.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/units.hpp"
#include "hamiltonian/dispersion_d3.hpp"
#include "io/pw/resolve.hpp"
#include "pseudo/elements.hpp"

namespace swell::pw {
namespace {

/// Grimme's parameters in the units and to the digits that pw.x prints: Ry·bohr⁶ and bohr. An entry
/// serves all elements after the one before it.
struct D2Entry {
  int last_element;
  double c6;
  double radius;
};

// clang-format off
constexpr D2Entry d2_table[] = {
  {1, 4.857, 1.892},      {2, 2.775, 1.912},     {3, 55.853, 1.559},    {4, 55.853, 2.661},
  {5, 108.584, 2.806},    {6, 60.710, 2.744},    {7, 42.670, 2.640},    {8, 24.284, 2.536},
  {9, 26.018, 2.432},     {10, 21.855, 2.349},   {11, 198.087, 2.162},  {12, 198.087, 2.578},
  {13, 374.319, 3.097},   {14, 320.200, 3.243},  {15, 271.980, 3.222},  {16, 193.230, 3.180},
  {17, 175.885, 3.097},   {18, 159.927, 3.014},  {19, 374.666, 2.806},  {20, 374.666, 2.785},
  {30, 374.666, 2.952},   {31, 589.405, 3.118},  {32, 593.221, 3.264},  {33, 567.896, 3.326},
  {34, 438.498, 3.347},   {35, 432.600, 3.305},  {36, 416.642, 3.264},  {37, 855.833, 3.076},
  {38, 855.833, 3.035},   {48, 855.833, 3.097},  {49, 1294.678, 3.160}, {50, 1342.899, 3.409},
  {51, 1333.532, 3.555},  {52, 1101.101, 3.575}, {53, 1092.775, 3.575}, {54, 1040.391, 3.555},
  {55, 10937.246, 3.405}, {56, 7874.678, 3.330}, {57, 6114.381, 3.251}, {71, 4880.348, 3.313},
  {72, 3646.454, 3.378},  {79, 2818.308, 3.349}, {80, 1990.022, 3.322}, {81, 1986.206, 3.752},
  {82, 2191.161, 3.673},  {83, 2204.274, 3.586}, {84, 1917.830, 3.789}, {85, 1983.327, 3.762},
  {86, 1964.906, 3.636},
};
// clang-format on

/// As in pw.x, the label names the element.
int element_of(const Input& input, const Species& species, int last_known) {
  const auto number = atomic_number(element_of_label(species.label).value_or(""));
  if (!number || *number > last_known) {
    input.diagnostics.fail(input.settings.line("vdw_corr"),
                           "the dispersion correction has no parameters for the species {}. Its "
                           "label must start with the symbol of an element from H to {}.",
                           shown(species.label), element_symbol(last_known));
  }
  return *number;
}

void set_d2(const Input& input, const Calculation& calculation, LongRange& long_range) {
  const Settings& settings = input.settings;
  GrimmeD2 d2{.scale = settings.real("london_s6"), .range = settings.real("london_rcut")};
  const std::vector<double> c6 = settings.reals("london_c6");
  const std::vector<double> radii = settings.reals("london_rvdw");
  std::string& name = long_range.dispersion_name;
  name = fmt::format("D2, s6 = {}, range {} bohr", d2.scale, d2.range);
  for (std::size_t s = 0; s < calculation.species.size(); ++s) {
    const int element =
        element_of(input, calculation.species[s], std::end(d2_table)[-1].last_element);
    const D2Entry& usual =
        *std::find_if(std::begin(d2_table), std::end(d2_table),
                      [=](const D2Entry& entry) { return entry.last_element >= element; });
    d2.c6.push_back((c6[s] > 0 ? c6[s] : usual.c6) * units::rydberg);
    d2.radii.push_back(radii[s] > 0 ? radii[s] : usual.radius);
    if (c6[s] > 0) name += fmt::format(", C6({}) = {}", s + 1, c6[s]);
    if (radii[s] > 0) name += fmt::format(", R({}) = {}", s + 1, radii[s]);
  }
  long_range.d2 = d2;
}

void set_d3(const Input& input, const Calculation& calculation, LongRange& long_range) {
  constexpr int plutonium = 94;
  constexpr std::array damping_names{"zero", "Becke-Johnson", "modified zero",
                                     "modified Becke-Johnson"};
  const Settings& settings = input.settings;
  const int damping = settings.integer("dftd3_version") - 3;
  const std::string functional = lower_case(calculation.functional.name);
  GrimmeD3 d3{.damping = static_cast<GrimmeD3::Damping>(damping),
              .three_body = settings.logical("dftd3_threebody"),
              .functional = functional == "pw86pbe" ? "rpw86pbe" : functional};
  for (const Species& species : calculation.species) {
    d3.atomic_numbers.push_back(element_of(input, species, plutonium));
  }
  input.diagnostics.blame(settings.line("vdw_corr"), "vdw_corr", [&] { require_d3(d3); });
  long_range.dispersion_name =
      fmt::format("D3, {} damping, {} three-body term", damping_names.at(damping),
                  d3.three_body ? "with" : "no");
  long_range.d3 = d3;
}

}  // namespace

void resolve_dispersion(const Input& input, Calculation& calculation) {
  // It moves no band, so a run at fixed density has no use for it.
  if (calculation.task != Task::scf) return;
  const Settings& settings = input.settings;
  const std::string kind = settings.text("vdw_corr");
  if (kind == "grimme-d3" && settings.logical("london")) {
    input.diagnostics.fail(settings.line("london"),
                           "london asks for DFT-D2, and vdw_corr for DFT-D3. Remove one of them.");
  }
  if (kind == "grimme-d3") set_d3(input, calculation, calculation.long_range);
  if (kind == "grimme-d2" || settings.logical("london")) {
    set_d2(input, calculation, calculation.long_range);
  }
}

}  // namespace swell::pw
