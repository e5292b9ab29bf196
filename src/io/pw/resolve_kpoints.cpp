// Symmetry switches and the K_POINTS card.
#include <algorithm>
#include <cmath>

#include "io/pw/limits.hpp"
#include "io/pw/resolve.hpp"
#include "io/pw/special_points.hpp"

namespace swell::pw {
namespace {

Vec3 special_point(const Settings& settings, const Lattice& lattice, const std::string& letter) {
  if (letter == "gG" || letter == "Γ") return {};
  if (upper_case(settings.text("point_label_type")) != "SC") {
    throw InputError{"only point_label_type = 'SC' is supported. Give the points' coordinates."};
  }
  const int ibrav = settings.integer("ibrav");
  std::vector<std::string_view> letters{"gG"};
  for (const SpecialPoint& point : special_points(ibrav, lattice)) {
    if (point.letter == letter) return point.position;
    letters.push_back(point.letter);
  }
  throw InputError{fmt::format(
      "for this cell with ibrav = {} swell knows the points {}, but not {}. Give its coordinates.",
      ibrav, join(letters), shown(letter))};
}

void check_count(double count, int limit) {
  if (count <= limit) return;
  throw InputError{
      fmt::format("{:.0f} points are more than the limit of {}. Ask for fewer.", count, limit)};
}

/// The fourth column of a path or a plane.
int count_in(const KPoint& row) {
  if (row.weight == std::round(row.weight)) return static_cast<int>(row.weight);
  throw InputError{fmt::format(
      "the fourth column counts points, so it cannot be {}. Write a whole number.", row.weight)};
}

std::vector<KPoint> along_path(const std::vector<KPoint>& rows) {
  std::vector<PathCorner> corners;
  double count = 1;
  for (const KPoint& row : rows) {
    corners.push_back({row.position, &row == &rows.back() ? 0 : count_in(row)});
    count += corners.back().intervals;
  }
  check_count(count, limits::listed_kpoints);
  return kpoints_along_path(corners);
}

std::vector<KPoint> in_plane(const std::vector<KPoint>& rows) {
  if (rows.size() != 3) {
    throw InputError{"a plane takes 3 points: its origin and the ends of its two sides."};
  }
  check_count(rows[1].weight * rows[2].weight, limits::listed_kpoints);
  return kpoints_in_plane(rows[0].position, rows[1].position, count_in(rows[1]), rows[2].position,
                          count_in(rows[2]));
}

/// In units of the reciprocal lattice vectors.
std::vector<KPoint> listed_points(const Input& input, const Structure& structure) {
  const KPointsCard& card = input.cards.kpoints;
  // k = (2π/alat) x has the components k·aᵢ/2π.
  const Mat3 to_crystal = card.option.starts_with("tpiba")
                              ? structure.crystal.lattice.vectors / structure.alat
                              : identity3();
  std::vector<KPoint> rows;
  for (const KPointRow& row : card.rows) {
    if (row.weight < 0) {
      throw InputError{fmt::format("line {} has a negative weight. Use 0 or more.", row.line)};
    }
    const Vec3 k = row.letter.empty()
                       ? to_crystal * row.position
                       : special_point(input.settings, structure.crystal.lattice, row.letter);
    rows.push_back({k, row.weight});
    if (!(norm(k) <= limits::zones)) {
      throw InputError{fmt::format(
          "the point on line {} lies more than {} Brillouin zones away. Check its unit.", row.line,
          limits::zones)};
    }
  }
  if (card.option.ends_with("_b")) return along_path(rows);
  if (card.option.ends_with("_c")) return in_plane(rows);
  return rows;
}

/// Only the positions matter to a band structure.
std::vector<KPoint> equally_weighted(std::vector<KPoint> points) {
  for (KPoint& k : points) k.weight = 1 / static_cast<double>(points.size());
  return points;
}

std::string corner_label(const KPointRow& row) {
  const std::string& name = row.letter.empty() ? row.remark : row.letter;
  for (const std::string_view gamma : {"g", "gg", "gamma", "\\gamma", "gm"}) {
    if (lower_case(name) == gamma) return "Γ";
  }
  if (name.empty() && norm(row.position) == 0) return "Γ";
  return name.substr(0, 32);
}

}  // namespace

SymmetryOptions resolve_symmetry_options(const Input& input) {
  const Settings& settings = input.settings;
  return {.enabled = !settings.logical("nosym") && !settings.logical("tefield"),
          .unfold_kpoints = settings.logical("nosym_evc"),
          .time_reversal = !settings.logical("noinv"),
          .fractional_translations = !settings.logical("force_symmorphic"),
          .commensurate_grid = !settings.logical("use_all_frac"),
          .magnetic = has_noncollinear_moments(settings)};
}

std::vector<KPoint> resolve_kpoints(const Input& input, const Structure& structure,
                                    const Symmetry& group) {
  const KPointsCard& card = input.cards.kpoints;
  if (card.is_gamma()) return {{Vec3{}, 1}};
  const Lattice& lattice = structure.crystal.lattice;
  const SymmetryOptions options = resolve_symmetry_options(input);
  return input.diagnostics.blame(card.line, "K_POINTS " + card.option, [&] {
    if (card.option != "automatic") {
      if (input.settings.text("calculation") == "bands") {
        return equally_weighted(listed_points(input, structure));
      }
      return irreducible_kpoints(listed_points(input, structure), lattice, group, options);
    }
    check_count(1.0 * card.mesh.x * card.mesh.y * card.mesh.z, limits::mesh_kpoints);
    return irreducible_kpoints(KMesh{card.mesh, card.offsets}, lattice, group, options);
  });
}

void resolve_tetrahedra(const Input& input, Calculation& calculation) {
  const std::string name = input.settings.text("occupations");
  if (!name.starts_with("tetrahedra") || calculation.task == Task::bands) return;
  const KPointsCard& card = input.cards.kpoints;
  if (card.option != "automatic") {
    input.diagnostics.fail(input.settings.line("occupations"),
                           "occupations = '{}' needs a mesh. Use K_POINTS automatic, or "
                           "occupations = 'smearing'.",
                           name);
  }
  std::vector<KPoint>& kpoints = calculation.discretization.kpoints;
  const auto find_representatives = [&] {
    return mesh_representatives({card.mesh, card.offsets}, kpoints, calculation.symmetry,
                                resolve_symmetry_options(input));
  };
  // A shifted mesh may lack the lattice's symmetry. Then only the points on the mesh count.
  const std::vector<int> representatives = find_representatives();
  for (KPoint& k : kpoints) k.weight = 0;
  for (const int k : representatives) kpoints[k].weight += 1;
  for (KPoint& k : kpoints) k.weight /= static_cast<double>(representatives.size());
  std::erase_if(kpoints, [](const KPoint& k) { return k.weight == 0; });

  const TetrahedronScheme scheme = name == "tetrahedra_opt"   ? TetrahedronScheme::optimized
                                   : name == "tetrahedra_lin" ? TetrahedronScheme::linear
                                                              : TetrahedronScheme::bloechl;
  calculation.electrons.tetrahedra =
      make_tetrahedra(scheme, calculation.crystal.lattice, card.mesh, find_representatives());
}

std::vector<PathMark> resolve_path(const Input& input) {
  const KPointsCard& card = input.cards.kpoints;
  const bool is_path = card.option.ends_with("_b");
  std::vector<PathMark> marks;
  PathMark next;
  for (const KPointRow& row : card.rows) {
    next.label = corner_label(row);
    if (is_path || (!row.remark.empty() && !card.option.ends_with("_c"))) marks.push_back(next);
    next.kpoint += is_path ? std::max(1, static_cast<int>(row.weight)) : 1;
    next.follows_jump = is_path && row.weight == 0;
  }
  return marks;
}

}  // namespace swell::pw
