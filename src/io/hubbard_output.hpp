// DFT+U in the report and in the result file.
#pragma once

#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "scf/calculation.hpp"
#include "scf/results.hpp"

namespace swell {

/// Such as "3d, 5 eV, ortho-atomic", or "none".
std::string describe_hubbard(const Species& species);

/// The electrons, the moment and the eigenvalues of each Hubbard shell; empty without DFT+U.
std::string report_hubbard(const Calculation& calculation, const GroundState& state);

void write_hubbard(hdf5::Writer& file, const std::vector<Species>& species);
/// Reads back what describe_hubbard needs.
void read_hubbard(const hdf5::Reader& file, std::vector<Species>& species);

}  // namespace swell
