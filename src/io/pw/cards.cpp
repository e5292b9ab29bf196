#include "io/pw/cards.hpp"

#include <algorithm>

#include "io/pw/keywords.hpp"
#include "io/pw/limits.hpp"
#include "io/pw/numbers.hpp"

namespace swell::pw {
namespace {

constexpr auto npos = std::string_view::npos;
using Names = std::vector<std::string_view>;

const Names structure_cards{"ATOMIC_SPECIES", "ATOMIC_POSITIONS", "CELL_PARAMETERS", "K_POINTS"};
const Names other_cards{"HUBBARD",       "OCCUPATIONS",         "CONSTRAINTS", "ATOMIC_VELOCITIES",
                        "ATOMIC_FORCES", "ADDITIONAL_K_POINTS", "SOLVENTS",    "TOTAL_CHARGE"};

bool contains(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string card_name(std::string_view line) { return upper_case(leading_name(line)); }

/// occupations and cell_parameters are keywords as well as cards.
bool opens_card(std::string_view line) {
  const std::string name = card_name(line);
  return (contains(structure_cards, name) || contains(other_cards, name)) &&
         !trim(line.substr(name.size())).starts_with('=');
}

/// The words after a card's name, without brackets.
Names header_words(std::string_view line) {
  return split(line.substr(leading_name(line).size()), " {}()[]=,:'\"");
}

bool looks_like_data(std::string_view line) {
  const Names words = split(line, " ,;");
  return (!words.empty() && parse_arithmetic(words[0])) ||
         (words.size() > 1 && parse_arithmetic(words[1]));
}

/// As in 0,25. Lists such as 2,2,2 or 0.0,0.5 are not in doubt.
bool has_decimal_comma(std::string_view word) {
  const Names parts = split(word, ",");
  return parts.size() == 2 && parts[0].find_first_not_of("+-0123456789") == npos &&
         is_digit(parts[1][0]) && parts[1].find('.') == npos;
}

struct Row {
  std::vector<std::string> fields;
  const Line& line;
};

class Reader {
 public:
  Reader(const std::vector<Line>& lines, Diagnostics& diagnostics)
      : lines_{lines}, diagnostics_{diagnostics} {}

  Cards read(int n_species, int n_atoms) {
    Cards cards;
    while (next_ < lines_.size()) {
      const Line& line = lines_[next_++];
      if (!opens_card(line.text)) {
        dismiss(line);
        continue;
      }
      name_ = card_name(line.text);
      header_ = &line;
      if (name_ == "ATOMIC_SPECIES") {
        read_species(cards.species, n_species);
      } else if (name_ == "ATOMIC_POSITIONS") {
        read_positions(cards.positions, n_atoms);
      } else if (name_ == "CELL_PARAMETERS") {
        read_cell(cards.cell);
      } else if (name_ == "K_POINTS") {
        read_kpoints(cards.kpoints);
      } else if (name_ == "ATOMIC_VELOCITIES") {
        read_velocities(cards.velocities, n_atoms);
      } else if (name_ == "HUBBARD") {
        read_hubbard(cards.hubbard);
      } else if (name_ == "CONSTRAINTS") {
        cards.constraints.line = line.number;
        skip_data("CONSTRAINTS has no effect on fixed ions");
      } else {
        skip_unsupported();
      }
    }
    return cards;
  }

 private:
  void read_species(SpeciesCard& card, int count) {
    read_header(card, {});
    expect(count, fmt::format("ntyp = {}", count));
    for (int i = 0; i < count; ++i) {
      const Row row = take_row();
      require(row, row.fields.size() >= 3, "a label, a mass and a pseudopotential file");
      card.rows.push_back({row.fields[0], number(row, 1), row.fields[2], row.line.number});
    }
  }

  void read_positions(PositionsCard& card, int count) {
    read_header(card, {"alat", "bohr", "angstrom", "crystal", "crystal_sg"});
    if (card.option == "crystal_sg") {
      diagnostics_.fail(card.line,
                        "ATOMIC_POSITIONS crystal_sg is not supported yet. List every atom.");
    }
    expect(count, fmt::format("nat = {}", count));
    for (int i = 0; i < count; ++i) {
      const Row row = take_row();
      require(row, row.fields.size() == 4 || row.fields.size() == 7,
              "a label, three coordinates and optionally three flags of 0 or 1");
      const Int3 movable = row.fields.size() == 7 ? integers(row, 4, 0, 1) : Int3{1, 1, 1};
      card.rows.push_back({row.fields[0], vector(row, 1), movable, row.line.number});
    }
  }

  void read_velocities(VelocitiesCard& card, int count) {
    read_header(card, {});
    expect(count, fmt::format("nat = {}", count));
    for (int i = 0; i < count; ++i) {
      const Row row = take_row();
      require(row, row.fields.size() == 4, "a label and three components");
      card.rows.push_back({row.fields[0], vector(row, 1), row.line.number});
    }
  }

  void read_hubbard(HubbardCard& card) {
    read_header(card, {"atomic", "ortho-atomic", "norm-atomic", "wf", "pseudo"});
    if (card.option != "atomic" && card.option != "ortho-atomic") {
      diagnostics_.fail(
          card.line, "HUBBARD {}. Write HUBBARD ortho-atomic or HUBBARD atomic.",
          card.option.empty() ? "names no projectors" : card.option + " is not supported yet");
    }
    while (next_ < lines_.size() && !opens_card(lines_[next_].text)) {
      // A line that begins with no parameter and has no number ends the card.
      const std::string parameter = card_name(lines_[next_].text);
      if (contains({"J0", "J", "B", "E2", "E3", "V", "ALPHA"}, parameter)) {
        diagnostics_.fail(lines_[next_].number,
                          "HUBBARD: the parameter {} is not supported yet, only U. Remove the line "
                          "to run without it.",
                          parameter);
      }
      const Names words = split(lines_[next_].text);
      if (parameter != "U" && std::none_of(words.begin(), words.end(), parse_real)) return;
      const Row row = take_row();
      require(row, parameter == "U" && row.fields.size() >= 3,
              "U, a shell and its value in eV, as in U Fe-3d 4.0");
      require(row, has_numbers(row, 3), "one value: U for single orbitals is not supported yet");
      card.rows.push_back({row.fields[1], number(row, 2), row.line.number});
    }
  }

  void read_cell(CellCard& card) {
    // "cubic" and "hexagonal" are relics that say nothing about the unit.
    read_header(card, {"alat", "bohr", "angstrom", "cubic", "hexagonal"});
    if (card.option == "cubic" || card.option == "hexagonal") card.option.clear();
    const Names words = header_words(header_->text);
    if (card.option == "alat" && words.size() > 1) card.alat = parse_real(words[1]);
    expect(3, "a cell has 3 vectors");
    for (int i = 0; i < 3; ++i) {
      const Row row = take_row();
      require(row, has_numbers(row, 3), "the three components of a lattice vector");
      card.vectors[i] = vector(row, 0);
    }
  }

  void read_kpoints(KPointsCard& card) {
    read_header(card, {"automatic", "gamma", "tpiba", "crystal", "tpiba_b", "crystal_b", "tpiba_c",
                       "crystal_c"});
    if (card.option.empty()) card.option = "tpiba";
    if (card.option == "gamma") {
      // Inputs switched to gamma often keep their old mesh, which pw.x passes over.
      skip_data("K_POINTS gamma takes no points");
    } else if (card.option == "automatic") {
      expect(1, "a mesh takes 1 line");
      const Row row = take_row();
      require(row, has_numbers(row, 6),
              "three mesh sizes and three offsets of 0 or 1, such as 4 4 4 0 0 0");
      card.mesh = integers(row, 0, 1, limits::mesh_kpoints);
      card.offsets = integers(row, 3, 0, 1);
    } else {
      read_kpoint_list(card);
    }
  }

  void read_kpoint_list(KPointsCard& card) {
    expect(1, "a list starts with its length");
    const Row first = take_row();
    require(first, has_numbers(first, 1),
            "the number of points (for a mesh, write K_POINTS automatic)");
    const int count = integer(first, 0, 1, limits::listed_kpoints);
    expect(count, fmt::format("its first line announces {} points", count));
    for (int i = 0; i < count; ++i) {
      const Row row = take_row();
      if (card.option.ends_with("_b") &&
          (is_letter(row.line.text[0]) || row.line.text.starts_with("Γ"))) {
        require(row, has_numbers(row, 2), "a point's letter and a number of intervals");
        card.rows.push_back({{}, number(row, 1), row.line.number, row.fields[0]});
        continue;
      }
      require(row, row.fields.size() >= 4, "three coordinates and a weight");
      card.rows.push_back({vector(row, 0), number(row, 3), row.line.number});
      const Names words = split(row.line.comment, " \t!#");
      if (!words.empty()) card.rows.back().remark = words[0];
    }
  }

  void skip_unsupported() {
    if (next_ < lines_.size() && !opens_card(lines_[next_].text)) {
      diagnostics_.fail(header_->number,
                        "the {} card is not supported yet. Remove it to run without it.", name_);
    }
  }

  void skip_data(std::string_view reason) {
    const std::size_t first = next_;
    while (next_ < lines_.size() && looks_like_data(lines_[next_].text)) ++next_;
    if (next_ > first) diagnostics_.warn(lines_[first].number, "{}; its lines are unused.", reason);
    expect(0, std::string{reason});
  }

  /// A line that belongs to no card is an error if it may have been meant to count.
  void dismiss(const Line& line) {
    const std::string_view name = leading_name(line.text);
    if (line.text.find('=') != npos && !home_of(name).empty()) {
      diagnostics_.fail(line.number,
                        "{} is outside every namelist. Move it above the '/' that closes {}.", name,
                        home_of(name));
    }
    reject_misspelt_card(line);
    if (header_ != nullptr && looks_like_data(line.text)) {
      diagnostics_.fail(line.number,
                        "{} has a line too many, {}: {}. Remove the line or correct the count.",
                        name_, shown(line.text), reason_);
    }
    diagnostics_.warn(line.number, "{} belongs to no card and is ignored.", shown(line.text));
  }

  void reject_misspelt_card(const Line& line) const {
    const Names words = split(line.text, " {(");
    if (words.empty()) return;
    const std::string two_words = words.size() > 1 ? join({words[0], words[1]}, "_") : "";
    for (const Names* cards : {&structure_cards, &other_cards}) {
      for (const std::string_view guess : {words[0], std::string_view{two_words}}) {
        const std::string hint = suggestion(guess, *cards);
        if (hint.empty()) continue;
        diagnostics_.fail(line.number, "{} is not a card.{}", shown(line.text), hint);
      }
    }
  }

  void read_header(CardHeader& card, const Names& options) const {
    if (card.line != 0) {
      diagnostics_.fail(header_->number, "{} is given twice, first on line {}. Remove one.", name_,
                        card.line);
    }
    card.line = header_->number;
    const Names words = header_words(header_->text);
    if (words.empty() || options.empty()) return;
    card.option = lower_case(words[0]);
    if (card.option.ends_with('s')) card.option.pop_back();
    if (!contains(options, card.option)) {
      diagnostics_.fail(card.line, "{} has no option {}.{} The options are {}.", name_,
                        shown(words[0]), suggestion(words[0], options), join(options));
    }
  }

  /// Announces the number of rows to come, and why.
  void expect(int count, std::string reason) {
    n_expected_ = count;
    n_taken_ = 0;
    reason_ = std::move(reason);
  }

  Row take_row() {
    if (next_ == lines_.size() || opens_card(lines_[next_].text)) {
      diagnostics_.fail(header_->number,
                        "{} ends after {} of {} lines: {}. Add the rest or correct the count.",
                        name_, n_taken_, n_expected_, reason_);
    }
    ++n_taken_;
    const Line& line = lines_[next_++];
    for (const std::string_view word : split(line.text, " ;")) {
      if (!has_decimal_comma(word)) continue;
      diagnostics_.fail(line.number,
                        "{}: {} seems to have a decimal comma. Write a point, or a blank between "
                        "two numbers.",
                        name_, shown(word));
    }
    return {fields(line), line};
  }

  std::vector<std::string> fields(const Line& line) const {
    const std::string_view text = line.text;
    std::vector<std::string> fields;
    for (std::size_t i = 0; (i = text.find_first_not_of(" ,;", i)) != npos;) {
      if (is_quote(text[i])) {
        const auto contents = take_quoted(text, i);
        if (!contents) diagnostics_.fail(line.number, "a quote is not closed in {}.", shown(text));
        fields.emplace_back(trim(*contents));
      } else {
        fields.emplace_back(text.substr(i, text.find_first_of(" ,;", i) - i));
        i += fields.back().size();
      }
    }
    return fields;
  }

  /// Whether the row has `count` fields, followed at most by a remark in words.
  static bool has_numbers(const Row& row, std::size_t count) {
    return row.fields.size() == count ||
           (row.fields.size() > count && !parse_arithmetic(row.fields[count]));
  }

  void require(const Row& row, bool well_formed, std::string_view form) const {
    if (well_formed) return;
    diagnostics_.fail(row.line.number, "{}: cannot read {}. Write {}.", name_, shown(row.line.text),
                      form);
  }

  double number(const Row& row, int column) const {
    const std::string& field = row.fields[column];
    // 1.0-3 is a difference in a position, and Fortran's 1.0e-3 elsewhere.
    auto value = name_ == "ATOMIC_POSITIONS" ? std::nullopt : parse_real(field);
    if (!value) value = parse_arithmetic(field);
    require(row, value.has_value(), "a number in place of " + shown(field));
    require(row, std::abs(*value) <= limits::magnitude, "a smaller number than " + shown(field));
    return *value;
  }

  Vec3 vector(const Row& row, int first) const {
    return {number(row, first), number(row, first + 1), number(row, first + 2)};
  }

  int integer(const Row& row, int column, int low, int high) const {
    const std::string& field = row.fields[column];
    const auto value = parse_integer(field);
    require(row, value && low <= *value && *value <= high,
            fmt::format("a whole number from {} to {} in place of {}", low, high, shown(field)));
    return *value;
  }

  Int3 integers(const Row& row, int first, int low, int high) const {
    return {integer(row, first, low, high), integer(row, first + 1, low, high),
            integer(row, first + 2, low, high)};
  }

  const std::vector<Line>& lines_;
  Diagnostics& diagnostics_;
  std::size_t next_ = 0;
  /// The card being read.
  const Line* header_ = nullptr;
  std::string name_;
  std::string reason_;
  int n_expected_ = 0;
  int n_taken_ = 0;
};

}  // namespace

bool opens_structure_card(std::string_view line) {
  // A title may begin with a card's name.
  return opens_card(line) && contains(structure_cards, card_name(line)) &&
         header_words(line).size() <= 2;
}

Cards read_cards(const std::vector<Line>& lines, int n_species, int n_atoms,
                 Diagnostics& diagnostics) {
  return Reader{lines, diagnostics}.read(n_species, n_atoms);
}

}  // namespace swell::pw
