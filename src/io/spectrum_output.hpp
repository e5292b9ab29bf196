// The band gap, the density of states, the projections and the path, in the report and the file.
#pragma once

#include <string>

#include "io/hdf5.hpp"
#include "io/input.hpp"
#include "scf/results.hpp"

namespace swell {

/// The gap and the Löwdin charges, as far as the run has them.
std::string report_spectrum(const Calculation& calculation, const GroundState& state);

/// Warns if more bands would change the occupations.
void warn_of_too_few_bands(const Job& job, const GroundState& state);

/// The groups /gap, /dos, /projections, /loewdin and /path.
void write_spectrum(hdf5::Writer& file, const Job& job, const Calculation& calculation,
                    const GroundState& state);

}  // namespace swell
