// Whether a saved run is of the system at hand.
#pragma once

#include <string>
#include <vector>

#include "scf/calculation.hpp"

namespace swell {

/// Each list names what differs, as in "ecutwfc (30 Ry there, 40 Ry here)".
using Differences = std::vector<std::string>;

/// The atoms, their pseudopotentials and nspin: enough for a starting guess.
Differences composition_differences(const Calculation& saved, const Calculation& wanted);
/// The cell and the positions.
Differences geometry_differences(const Crystal& saved, const Crystal& wanted);
/// The functional, DFT+U, the electrostatics, the electron count and the cutoffs.
Differences model_differences(const Calculation& saved, const Calculation& wanted);
Differences dispersion_differences(const LongRange& saved, const LongRange& wanted);
/// The k-points, in their order.
Differences kpoint_differences(const Discretization& saved, const Discretization& wanted);
/// The bands, and how they are filled.
Differences filling_differences(const Electrons& saved, const Electrons& wanted);
Differences grid_differences(const Discretization& saved, const Discretization& wanted);

/// Unless all lists are empty, throws an InputError for the file at `path` that ends in `remedy`.
void require_no_differences(const std::string& path, const std::vector<Differences>& lists,
                            const std::string& remedy);

}  // namespace swell
