// The HUBBARD card, and the keywords that go with it.
#include <algorithm>

#include "core/units.hpp"
#include "io/pw/resolve.hpp"
#include "pseudo/elements.hpp"

namespace swell::pw {
namespace {

/// In eV; several times any that is in use.
constexpr double largest_U = 100;

/// The shell that pw.x chose by itself before version 7.1.
std::string_view customary_shell(const std::string& element) {
  const std::pair<int, std::string_view> up_to[] = {
      {2, "1s"},  {4, "2s"},  {10, "2p"}, {12, "3s"}, {18, "3p"}, {31, "3d"}, {36, "4p"},
      {49, "4d"}, {54, "5p"}, {71, "4f"}, {81, "5d"}, {86, "6p"}, {103, "5f"}};
  for (const auto& [last, shell] : up_to) {
    if (atomic_number(element).value_or(26) <= last) return shell;
  }
  return "5f";
}

void refuse_old_syntax(const Input& input, const std::vector<Species>& species) {
  const Settings& settings = input.settings;
  const char* const keyword = settings.is_set("lda_plus_u") ? "lda_plus_u" : "Hubbard_U";
  if (!settings.is_set(keyword)) return;
  const std::vector<double> U = settings.reals("Hubbard_U");
  std::string rows;
  for (std::size_t s = 0; s < species.size(); ++s) {
    if (U[s] == 0) continue;
    rows += fmt::format("\n  U {}-{} {}", species[s].label,
                        customary_shell(species[s].pseudo.element), U[s]);
  }
  const bool is_ortho = lower_case(settings.text("U_projection_type")) == "ortho-atomic";
  const std::string card = fmt::format(", and end the input with this card:\n  HUBBARD {}{}",
                                       is_ortho ? "ortho-atomic" : "atomic", rows);
  input.diagnostics.fail(settings.line(keyword),
                         "{} is the DFT+U syntax from before pw.x 7.1. Remove lda_plus_u, "
                         "lda_plus_u_kind, U_projection_type and Hubbard_U{}",
                         keyword, rows.empty() ? "." : card);
}

void refuse_spinors(const Input& input) {
  const Settings& settings = input.settings;
  if (settings.logical("noncolin") || settings.integer("nspin") == 4) {
    input.diagnostics.fail(input.cards.hubbard.line,
                           "the HUBBARD card is not supported yet with noncolin. Use nspin = 2.");
  }
}

/// Of "Ni1-3d": the species' label is the longest that fits, as labels may hold hyphens.
Species& species_of(const Input& input, const HubbardRow& row, std::vector<Species>& species) {
  Species* found = nullptr;
  std::vector<std::string_view> labels;
  for (Species& each : species) {
    labels.push_back(each.label);
    if (!row.manifold.starts_with(each.label + '-')) continue;
    if (found == nullptr || each.label.size() > found->label.size()) found = &each;
  }
  if (found != nullptr) return *found;
  input.diagnostics.fail(row.line,
                         "HUBBARD: {} is not a species and a shell, such as Fe-3d. The species "
                         "are {}.",
                         shown(row.manifold), join(labels));
}

HubbardShell shell_of(const Input& input, const HubbardRow& row, const Species& species) {
  const std::string name = lower_case(row.manifold.substr(species.label.size() + 1));
  if (species.hubbard || name.find('-') != std::string::npos) {
    input.diagnostics.fail(row.line,
                           "HUBBARD: a second U or shell for {} is not supported yet. Keep one.",
                           shown(species.label));
  }
  if (row.value < 0 || row.value > largest_U) {
    input.diagnostics.fail(row.line,
                           "HUBBARD: U = {} is out of range. Give it in eV, from 0 to {}.",
                           row.value, largest_U);
  }
  const std::vector<AtomicOrbital>& orbitals = species.pseudo.orbitals;
  std::string names;
  for (int i = 0; i < std::ssize(orbitals); ++i) {
    const std::string label = lower_case(orbitals[i].label);
    if (label.empty()) continue;
    names += (names.empty() ? "" : ", ") + shown(label);
    if (label != name) continue;
    const bool is_ortho = input.cards.hubbard.option == "ortho-atomic";
    return {.name = name,
            .orbital = i,
            .l = orbitals[i].l,
            .U = row.value * units::electronvolt,
            .projection = is_ortho ? HubbardProjection::ortho_atomic : HubbardProjection::atomic,
            .occupation = orbitals[i].occupation};
  }
  input.diagnostics.fail(
      row.line, "HUBBARD: {} has no atomic orbital {}. {}", species.pseudo.name, shown(name),
      names.empty() ? "Use a file with labelled orbitals." : "It has " + names + ".");
}

void check_orbitals(const Input& input, const Species& species) {
  const HubbardCard& card = input.cards.hubbard;
  if (!species.hubbard && card.option != "ortho-atomic") return;
  const Pseudopotential& pseudo = species.pseudo;
  if (pseudo.orbitals.empty()) {
    input.diagnostics.fail(card.line,
                           "HUBBARD ortho-atomic needs atomic orbitals on every atom, but {} has "
                           "none. Use another file, or HUBBARD atomic.",
                           pseudo.name);
  }
  if (pseudo.orbitals[0].computed && !pseudo.path.empty()) {
    input.diagnostics.warn(card.line,
                           "{} has no atomic orbitals, so HUBBARD uses those that swell computes.",
                           pseudo.name);
  }
}

/// The shell of the species that counts from 1, or null with a warning.
HubbardShell* shell_for(const Input& input, const Settings::Entry& entry, int number,
                        std::vector<Species>& species) {
  if (number <= std::ssize(species) && species[number - 1].hubbard) {
    return &*species[number - 1].hubbard;
  }
  input.diagnostics.warn(entry.line, "{} is unused: species {} has no U in a HUBBARD card.",
                         entry.name, number);
  return nullptr;
}

void set_starting_occupations(const Input& input, std::vector<Species>& species) {
  for (const Settings::Entry& entry : input.settings.entries("Hubbard_occ")) {
    HubbardShell* shell = shell_for(input, entry, entry.subscripts[0], species);
    if (shell == nullptr || entry.value < 0) continue;
    if (entry.subscripts[1] != 1 || entry.value > 2 * shell->size()) {
      input.diagnostics.fail(entry.line,
                             "Hubbard_occ is out of range. Write Hubbard_occ(species, 1), and at "
                             "most {} electrons for {}.",
                             2 * shell->size(), shell->name);
    }
    shell->occupation = entry.value;
  }
}

void set_starting_eigenvalues(const Input& input, std::vector<Species>& species) {
  const int n_spins = input.settings.integer("nspin");
  for (const Settings::Entry& entry : input.settings.entries("starting_ns_eigenvalue")) {
    HubbardShell* shell = shell_for(input, entry, entry.subscripts[2], species);
    if (shell == nullptr || entry.value < 0) continue;
    const int m = entry.subscripts[0];
    const int spin = entry.subscripts[1];
    if (m > shell->size() || spin > n_spins) {
      input.diagnostics.warn(entry.line,
                             "starting_ns_eigenvalue({},{},{}) is unused: {} has {} orbitals, and "
                             "nspin = {}.",
                             m, spin, entry.subscripts[2], shell->name, shell->size(), n_spins);
      continue;
    }
    shell->starting_eigenvalues.push_back({m - 1, spin - 1, entry.value});
  }
}

}  // namespace

void resolve_hubbard(const Input& input, std::vector<Species>& species) {
  refuse_old_syntax(input, species);
  const std::vector<HubbardRow>& rows = input.cards.hubbard.rows;
  if (!rows.empty()) {
    refuse_spinors(input);
    for (const HubbardRow& row : rows) {
      Species& named = species_of(input, row, species);
      named.hubbard = shell_of(input, row, named);
    }
    for (const Species& each : species) check_orbitals(input, each);
  }
  set_starting_occupations(input, species);
  set_starting_eigenvalues(input, species);
}

}  // namespace swell::pw
