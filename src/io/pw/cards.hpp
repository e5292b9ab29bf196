// The cards that follow the namelists, in the units in which they are written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/vec3.hpp"
#include "io/pw/diagnostics.hpp"
#include "io/pw/text.hpp"

namespace swell::pw {

/// A card's first line. `line` is 0 if the input lacks the card.
struct CardHeader {
  /// In lower case; empty if none is given.
  std::string option;
  int line = 0;
};

struct SpeciesRow {
  std::string label;
  double mass = 0;
  std::string file;
  int line = 0;
};

struct PositionRow {
  std::string label;
  Vec3 position{};
  /// pw.x's if_pos: 0 holds a Cartesian component still.
  Int3 movable{1, 1, 1};
  int line = 0;
};

struct VelocityRow {
  std::string label;
  Vec3 velocity{};
  int line = 0;
};

struct KPointRow {
  Vec3 position{};
  /// On a path or a plane, a count of points.
  double weight = 0;
  int line = 0;
  /// On a path, a name such as X in place of the position.
  std::string letter;
  /// The first word of the line's comment, by which people name a point.
  std::string remark;
};

/// U Ni1-3d 5.0
struct HubbardRow {
  std::string manifold;
  double value = 0;
  int line = 0;
};

struct HubbardCard : CardHeader {
  std::vector<HubbardRow> rows;
};

struct SpeciesCard : CardHeader {
  std::vector<SpeciesRow> rows;
};

struct PositionsCard : CardHeader {
  std::vector<PositionRow> rows;
};

struct VelocitiesCard : CardHeader {
  std::vector<VelocityRow> rows;
};

struct CellCard : CardHeader {
  Mat3 vectors{};
  /// From "CELL_PARAMETERS (alat= 10.26)", as pw.x prints it.
  std::optional<double> alat;
};

struct KPointsCard : CardHeader {
  Int3 mesh{};
  Int3 offsets{};
  std::vector<KPointRow> rows;

  bool is_gamma() const { return line == 0 || option == "gamma"; }
};

struct Cards {
  SpeciesCard species;
  PositionsCard positions;
  CellCard cell;
  KPointsCard kpoints;
  VelocitiesCard velocities;
  HubbardCard hubbard;
  /// Its lines are not read.
  CardHeader constraints;
};

/// Whether `line` is the header of one of the first four cards above.
bool opens_structure_card(std::string_view line);

Cards read_cards(const std::vector<Line>& lines, int n_species, int n_atoms,
                 Diagnostics& diagnostics);

}  // namespace swell::pw
