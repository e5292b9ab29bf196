// swell computes in Hartree atomic units. Each constant here is that unit in atomic units, so
// `30 * rydberg` converts on the way in and `energy / rydberg` on the way out. CODATA 2018.
#pragma once

namespace swell::units {

inline constexpr double rydberg = 0.5;
inline constexpr double electronvolt = rydberg / 13.605693122994;
inline constexpr double angstrom = 1 / 0.529177210903;
inline constexpr double kilobar = rydberg / 147105.0785;

}  // namespace swell::units
