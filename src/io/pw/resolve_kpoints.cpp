// Symmetry switches and the K_POINTS card.
#include <cmath>

#include "io/pw/limits.hpp"
#include "io/pw/resolve.hpp"

namespace swell::pw {
namespace {

void check_count(double count) {
  if (count <= limits::kpoints) return;
  throw InputError{fmt::format("{:.0f} points are more than the limit of {}. Ask for fewer.", count,
                               limits::kpoints)};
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
  check_count(count);
  return kpoints_along_path(corners);
}

std::vector<KPoint> in_plane(const std::vector<KPoint>& rows) {
  if (rows.size() != 3) {
    throw InputError{"a plane takes 3 points: its origin and the ends of its two sides."};
  }
  check_count(rows[1].weight * rows[2].weight);
  return kpoints_in_plane(rows[0].position, rows[1].position, count_in(rows[1]), rows[2].position,
                          count_in(rows[2]));
}

/// In units of the reciprocal lattice vectors.
std::vector<KPoint> listed_points(const KPointsCard& card, const Structure& structure) {
  // k = (2π/alat) x has the components k·aᵢ/2π.
  const Mat3 to_crystal = card.option.starts_with("tpiba")
                              ? structure.crystal.lattice.vectors / structure.alat
                              : identity3();
  std::vector<KPoint> rows;
  for (const KPointRow& row : card.rows) {
    if (row.weight < 0) {
      throw InputError{fmt::format("line {} has a negative weight. Use 0 or more.", row.line)};
    }
    rows.push_back({to_crystal * row.position, row.weight});
    if (!(norm(rows.back().position) <= limits::zones)) {
      throw InputError{fmt::format(
          "the point on line {} lies more than {} Brillouin zones away. Check its unit.", row.line,
          limits::zones)};
    }
  }
  if (card.option.ends_with("_b")) return along_path(rows);
  if (card.option.ends_with("_c")) return in_plane(rows);
  return rows;
}

}  // namespace

SymmetryOptions resolve_symmetry_options(const Input& input) {
  const Settings& settings = input.settings;
  return {.enabled = !settings.logical("nosym"),
          .unfold_kpoints = settings.logical("nosym_evc"),
          .time_reversal = !settings.logical("noinv"),
          .fractional_translations = !settings.logical("force_symmorphic"),
          .commensurate_grid = !settings.logical("use_all_frac")};
}

std::vector<KPoint> resolve_kpoints(const Input& input, const Structure& structure,
                                    const Symmetry& group) {
  const KPointsCard& card = input.cards.kpoints;
  if (card.is_gamma()) return {{Vec3{}, 1}};
  const Lattice& lattice = structure.crystal.lattice;
  const SymmetryOptions options = resolve_symmetry_options(input);
  return input.diagnostics.blame(card.line, "K_POINTS " + card.option, [&] {
    if (card.option != "automatic") {
      return irreducible_kpoints(listed_points(card, structure), lattice, group, options);
    }
    check_count(1.0 * card.mesh.x * card.mesh.y * card.mesh.z);
    return irreducible_kpoints(KMesh{card.mesh, card.offsets}, lattice, group, options);
  });
}

}  // namespace swell::pw
