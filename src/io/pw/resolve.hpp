// From keywords and cards to the parts of a calculation, by pw.x's rules and defaults.
#pragma once

#include <string>
#include <vector>

#include "io/input.hpp"
#include "io/pw/cards.hpp"
#include "io/pw/settings.hpp"
#include "scf/calculation.hpp"
#include "workflow/motion_options.hpp"

namespace swell::pw {

/// An input that has been parsed.
struct Input {
  const Settings& settings;
  const Cards& cards;
  Diagnostics& diagnostics;
};

struct Structure {
  Crystal crystal;
  /// The unit of positions and k-points that are given without one, in bohr.
  double alat = 0;
};

Structure resolve_structure(const Input& input);

/// Whether the orbitals are spinors, and whether these carry a magnetization.
bool has_spinors(const Settings& settings);
bool has_noncollinear_moments(const Settings& settings);

/// Refuses what does not go with spinors, or needs them.
void check_spinor_keywords(const Input& input, const std::vector<Species>& species);

/// The space group, less what does not keep the noncollinear moments.
Symmetry resolve_symmetry(const Input& input, const Calculation& calculation);

/// Reads the pseudopotentials.
std::vector<Species> resolve_species(const Input& input, const std::string& pseudo_dir);

/// Gives the species their Hubbard shells.
void resolve_hubbard(const Input& input, std::vector<Species>& species);

Functional resolve_functional(const Input& input, const std::vector<Species>& species);

Electrons resolve_electrons(const Input& input, const Crystal& crystal,
                            const std::vector<Species>& species);

/// Whether the bands are projected on the atomic orbitals.
bool resolve_projections(const Input& input, const Calculation& calculation);

SymmetryOptions resolve_symmetry_options(const Input& input);

/// The irreducible points.
std::vector<KPoint> resolve_kpoints(const Input& input, const Structure& structure,
                                    const Symmetry& group);

/// Sets the electrons' tetrahedra, if the input asks for them, and the weights that go with them.
void resolve_tetrahedra(const Input& input, Calculation& calculation);

/// The corners of a path, or the points of a list that have a name.
std::vector<PathMark> resolve_path(const Input& input);

/// Cutoffs and grids; the k-points are left empty.
Discretization resolve_basis(const Input& input, const Crystal& crystal,
                             const std::vector<Species>& species);

/// Nothing if the ions stay where they are. Needs the crystal and the species alone.
std::optional<MotionOptions> resolve_motion(const Input& input, const Calculation& calculation);

/// These two fill in calculation.long_range. A field or an isolated molecule clears wants_stress.
void resolve_electrostatics(const Input& input, double alat, Calculation& calculation);
void resolve_dispersion(const Input& input, Calculation& calculation);

void require_enough_plane_waves(const Input& input, const Calculation& calculation);

}  // namespace swell::pw
