// Dispersion, fields, the work function and Makov and Payne's estimate, in the report and the file.
#pragma once

#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "scf/calculation.hpp"
#include "scf/results.hpp"

namespace swell {

/// Each vacuum level less the Fermi level, or less the highest occupied level.
std::vector<double> work_functions(const GroundState& state);

/// The distance of each plane of the averaged potential from the origin.
std::vector<double> plane_heights(const Lattice& lattice, const PlanarPotential& potential);

/// The vacuum levels and Makov and Payne's energy, as far as the run has them.
std::string report_long_range(const GroundState& state);

/// Their names under /model, the group /planar and /energy/makov_payne.
void write_long_range(hdf5::Writer& file, const Calculation& calculation, const GroundState& state);

}  // namespace swell
