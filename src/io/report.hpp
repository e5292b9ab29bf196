// The text that a run prints. It keeps pw.x's markers and units, so that ASE, phonopy and the
// scripts written for pw.x can read it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/timer.hpp"
#include "io/input.hpp"
#include "linalg/gemm.hpp"
#include "scf/memory_plan.hpp"
#include "scf/results.hpp"

namespace swell {

/// "swell 0.1.0"
std::string program_name();

/// "1.5 GiB"
std::string format_bytes(double bytes);

/// Text of the user's, such as a title or a path, on one line and unable to pass for a marker.
std::string defused(const std::string& text);

/// As the keyword `smearing` spells it, or "none".
std::string to_string(Smearing smearing);

/// As the keyword `occupations` spells it.
std::string occupations_name(const Electrons& electrons);

/// Cartesian, in units of 2π/alat.
Vec3 in_tpiba(const Job& job, const KPoint& k);

/// The energy terms as pw.x groups them: kinetic, local and nonlocal make up one_electron.
std::vector<EnergyTerm> grouped_terms(const std::vector<EnergyTerm>& terms);

/// The first line, by which readers know the format.
std::string report_banner();

/// In the present cell.
std::string report_kpoints(const Job& job);

/// The banner, the crystal, the model, the k-points and the memory plan.
std::string report_header(const Job& job, const std::string& device, const MemoryPlan& plan);

/// The line of the latest step; the first comes with the table's heading.
std::string report_step(std::span<const ScfStep> history, int n_fields);

/// "none", "collinear", "noncollinear" or "nonmagnetic spinors".
std::string spin_name(const Discretization& discretization);
bool has_spin_orbit_coupling(const Calculation& calculation);

/// Bands, energies, forces and stress; for a run that did not converge, only that fact.
std::string report_results(const Job& job, const GroundState& state);

std::string report_timings(const std::vector<Timing>& timings, double seconds, double peak_bytes);

/// The root's share of the products and of the traffic.
std::string report_rank_work(linalg::GemmWork work, const std::vector<Traffic>& traffic);

}  // namespace swell
