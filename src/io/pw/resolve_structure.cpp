// The cell and the atoms.
#include <algorithm>
#include <array>

#include "core/units.hpp"
#include "crystal/bravais.hpp"
#include "io/pw/limits.hpp"
#include "io/pw/resolve.hpp"

namespace swell::pw {
namespace {

/// celldm(1…6), from itself or from A, B, C and the cosines.
std::array<double, 6> cell_dimensions(const Input& input) {
  const Settings& settings = input.settings;
  const std::vector<double> given = settings.reals("celldm");
  if (!settings.is_set("A")) {
    for (const char* name : {"B", "C", "cosAB", "cosAC", "cosBC"}) {
      if (!settings.is_set(name)) continue;
      input.diagnostics.warn(settings.line(name), "{} has no effect without A.", name);
    }
    return {given[0], given[1], given[2], given[3], given[4], given[5]};
  }
  if (given[0] != 0) {
    input.diagnostics.fail(settings.line("A"),
                           "A and celldm(1) both give the lattice. Remove one.");
  }
  if (settings.is_set("celldm")) {
    input.diagnostics.warn(settings.line("celldm"), "celldm has no effect beside A.");
  }
  const double a = settings.real("A");
  const double cos_ab = settings.real("cosAB");
  const bool is_triclinic = settings.integer("ibrav") == 14;
  return {a * units::angstrom,    settings.real("B") / a,
          settings.real("C") / a, is_triclinic ? settings.real("cosBC") : cos_ab,
          settings.real("cosAC"), cos_ab};
}

struct Cell {
  Lattice lattice;
  double alat = 0;
};

/// `alat` is 0 unless celldm(1) or A gives it.
Cell cell_from_card(const Input& input, double alat) {
  const CellCard& card = input.cards.cell;
  if (card.line == 0) {
    input.diagnostics.fail(input.settings.line("ibrav"),
                           "ibrav = 0 needs a CELL_PARAMETERS card. Add one, or choose a lattice "
                           "with ibrav and celldm.");
  }
  const bool is_absolute = card.option == "bohr" || card.option == "angstrom";
  if (is_absolute && alat != 0) {
    input.diagnostics.fail(card.line,
                           "CELL_PARAMETERS {} and {} both give the size of the cell. Remove the "
                           "keyword, or give the vectors in units of alat.",
                           card.option, input.settings.is_set("A") ? "A" : "celldm(1)");
  }
  if (card.alat && alat == 0) alat = *card.alat;
  if (card.alat && std::abs(*card.alat - alat) > 1e-6 * alat) {
    input.diagnostics.warn(card.line,
                           "CELL_PARAMETERS says alat = {}, but {:.8g} bohr from &SYSTEM is used, "
                           "as in pw.x.",
                           *card.alat, alat);
  }
  if (alat < 0 || (alat == 0 && card.option == "alat")) {
    input.diagnostics.fail(card.line,
                           "CELL_PARAMETERS alat needs a positive celldm(1) or A in &SYSTEM.");
  }
  if (alat != 0) return {{alat * card.vectors}, alat};
  const Mat3 vectors = (card.option == "angstrom" ? units::angstrom : 1) * card.vectors;
  return {{vectors}, norm(vectors[0])};
}

void check_shape(const Input& input, const Lattice& lattice, int line, std::string_view source) {
  double box = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double length = norm(lattice.vectors[axis]);
    box *= length;
    if (length >= limits::min_length && length <= limits::max_length) continue;
    input.diagnostics.fail(line,
                           "{} makes lattice vector {} {:.4g} bohr long, outside the limits of {} "
                           "to {}. Check the numbers and their unit.",
                           source, axis + 1, length, limits::min_length, limits::max_length);
  }
  if (lattice.volume() > 1e-4 * box) return;
  input.diagnostics.fail(line,
                         "{} gives a flat cell, of volume {:.3g} bohr^3. The three lattice vectors "
                         "must not lie in one plane.",
                         source, lattice.volume());
}

Cell resolve_cell(const Input& input) {
  const int ibrav = input.settings.integer("ibrav");
  const std::array<double, 6> celldm = cell_dimensions(input);
  if (ibrav == 0) {
    const Cell cell = cell_from_card(input, celldm[0]);
    check_shape(input, cell.lattice, input.cards.cell.line, "CELL_PARAMETERS");
    return cell;
  }
  if (input.cards.cell.line != 0) {
    input.diagnostics.fail(input.cards.cell.line,
                           "CELL_PARAMETERS and ibrav = {} both give the lattice. Remove the card, "
                           "or set ibrav = 0.",
                           ibrav);
  }
  const char* const source = input.settings.is_set("A") ? "A" : "celldm";
  const int line = input.settings.line(source);
  const Lattice lattice =
      input.diagnostics.blame(line, "&SYSTEM", [&] { return bravais_lattice(ibrav, celldm); });
  check_shape(input, lattice, line, source);
  return {lattice, celldm[0]};
}

std::vector<std::string_view> species_labels(const Input& input) {
  std::vector<std::string_view> labels;
  for (const SpeciesRow& row : input.cards.species.rows) {
    if (std::find(labels.begin(), labels.end(), row.label) != labels.end()) {
      input.diagnostics.fail(row.line,
                             "ATOMIC_SPECIES lists {} twice. Give each species its own label, such "
                             "as Fe1 and Fe2.",
                             shown(row.label));
    }
    labels.emplace_back(row.label);
  }
  return labels;
}

std::vector<Atom> resolve_atoms(const Input& input, const Cell& cell) {
  const std::vector<std::string_view> labels = species_labels(input);
  const std::string& option = input.cards.positions.option;
  const double unit = option == "bohr" ? 1 : option == "angstrom" ? units::angstrom : cell.alat;
  std::vector<Atom> atoms;
  for (const PositionRow& row : input.cards.positions.rows) {
    const auto label = std::find(labels.begin(), labels.end(), row.label);
    if (label == labels.end()) {
      input.diagnostics.fail(
          row.line,
          "ATOMIC_POSITIONS uses the label {}, but ATOMIC_SPECIES lists only {}. "
          "Labels must match, also in case.",
          shown(row.label), shown(join(labels)));
    }
    const Vec3 position =
        option == "crystal" ? row.position : cell.lattice.fractional(unit * row.position);
    if (!(norm(position) < 2 * limits::magnitude)) {
      input.diagnostics.fail(row.line, "this atom lies {:.3g} cells away. Check its unit.",
                             norm(position));
    }
    atoms.push_back({static_cast<int>(label - labels.begin()), position});
  }
  return atoms;
}

void reject_overlapping_atoms(const Input& input, const Crystal& crystal) {
  const auto pair = find_overlapping_atoms(crystal);
  if (!pair) return;
  const std::vector<PositionRow>& rows = input.cards.positions.rows;
  input.diagnostics.fail(rows[pair->second].line,
                         "ATOMIC_POSITIONS: atom {} overlaps atom {}, on line {}, or its periodic "
                         "image. Remove one of them and lower nat.",
                         pair->second + 1, pair->first + 1, rows[pair->first].line);
}

/// No bond is this short, so the positions are likely to be in the wrong unit.
void warn_of_close_atoms(const Input& input, const Crystal& crystal) {
  constexpr double shortest_bond = 0.9;  // bohr
  const Mat3 to_cartesian = transpose(crystal.lattice.vectors);
  const std::vector<Atom>& atoms = crystal.atoms;
  // A wrong unit shows among any atoms, so the cost need not grow with the square of their number.
  const int count = std::min(static_cast<int>(atoms.size()), 500);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < i; ++j) {
      const double distance = norm(to_cartesian * folded(atoms[i].position - atoms[j].position));
      if (distance >= shortest_bond) continue;
      input.diagnostics.warn(input.cards.positions.rows[i].line,
                             "atoms {} and {} are only {:.3g} bohr apart. Check the units of the "
                             "cell and of ATOMIC_POSITIONS.",
                             j + 1, i + 1, distance);
      return;
    }
  }
}

void require_card(const Input& input, const CardHeader& card, std::string_view name) {
  if (card.line != 0) return;
  input.diagnostics.fail(0, "the {} card is missing. Add it below the namelists.", name);
}

}  // namespace

Structure resolve_structure(const Input& input) {
  require_card(input, input.cards.species, "ATOMIC_SPECIES");
  require_card(input, input.cards.positions, "ATOMIC_POSITIONS");
  const Cell cell = resolve_cell(input);
  Crystal crystal{cell.lattice, resolve_atoms(input, cell)};
  reject_overlapping_atoms(input, crystal);
  warn_of_close_atoms(input, crystal);
  return {std::move(crystal), cell.alat};
}

}  // namespace swell::pw
