// swell computes in Hartree atomic units. Each constant here is that unit in atomic units, so
// `30 * rydberg` converts on the way in and `energy / rydberg` on the way out. CODATA 2018.
#pragma once

namespace swell::units {

inline constexpr double rydberg = 0.5;
inline constexpr double electronvolt = rydberg / 13.605693122994;
inline constexpr double angstrom = 1 / 0.529177210903;
inline constexpr double kilobar = rydberg / 147105.0785;
inline constexpr double dalton = 1822.888486209;
inline constexpr double kelvin = rydberg / 157887.51240204;
inline constexpr double femtosecond = 1 / 2.4188843265857e-2;
/// ħ/Ry
inline constexpr double rydberg_time = 1 / rydberg;

}  // namespace swell::units
