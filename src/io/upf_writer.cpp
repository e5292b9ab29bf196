#include "io/upf_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "core/error.hpp"
#include "core/units.hpp"

namespace swell {
namespace {

/// Seventeen digits, so that reading gives back the same numbers.
void write_array(std::ostream& out, const std::string& tag, const std::vector<double>& values,
                 double unit = 1, const std::string& attributes = "") {
  constexpr std::size_t columns = 4;
  out << fmt::format(R"(<{} type="real" size="{}" columns="{}"{}>)", tag, values.size(), columns,
                     attributes);
  for (std::size_t i = 0; i < values.size(); ++i) {
    out << (i % columns == 0 ? "\n" : " ") << fmt::format("{:24.16e}", values[i] / unit);
  }
  out << "\n</" << tag << ">\n";
}

void write_header(std::ostream& out, const Pseudopotential& pseudo) {
  int l_max = -1;
  for (const auto& projector : pseudo.projectors) l_max = std::max(l_max, projector.l);
  out << fmt::format(R"(<PP_HEADER generated="Tabulated by swell"
  element="{}" pseudo_type="NC" functional="{}" z_valence="{}"
  is_ultrasoft="F" is_paw="F" is_coulomb="F" has_so="F" has_wfc="F" has_gipaw="F"
  core_correction="{}" wfc_cutoff="{}" rho_cutoff="{}" l_max="{}" l_local="-1"
  mesh_size="{}" number_of_wfc="{}" number_of_proj="{}"/>
)",
                     pseudo.element, pseudo.functional, pseudo.valence,
                     pseudo.core_density.empty() ? "F" : "T",
                     pseudo.suggested_wave_cutoff / units::rydberg,
                     pseudo.suggested_density_cutoff / units::rydberg, l_max, pseudo.mesh.size(),
                     pseudo.orbitals.size(), pseudo.projectors.size());
}

void write_nonlocal_part(std::ostream& out, const Pseudopotential& pseudo) {
  out << "<PP_NONLOCAL>\n";
  int index = 0;
  for (const auto& [l, r_beta] : pseudo.projectors) {
    ++index;
    write_array(out, fmt::format("PP_BETA.{}", index), r_beta, 1,
                fmt::format(R"( index="{}" angular_momentum="{}" cutoff_radius_index="{}")", index,
                            l, pseudo.projector_points));
  }
  write_array(out, "PP_DIJ", pseudo.coupling, units::rydberg);
  out << "</PP_NONLOCAL>\n";
}

void write_orbitals(std::ostream& out, const Pseudopotential& pseudo) {
  out << "<PP_PSWFC>\n";
  int index = 0;
  for (const auto& orbital : pseudo.orbitals) {
    ++index;
    write_array(out, fmt::format("PP_CHI.{}", index), orbital.r_chi, 1,
                fmt::format(R"( index="{}" label="{}" l="{}" occupation="{}")", index,
                            orbital.label, orbital.l, orbital.occupation));
  }
  out << "</PP_PSWFC>\n";
}

}  // namespace

void write_upf(std::ostream& out, const Pseudopotential& pseudo) {
  if (pseudo.augmentation) {
    throw ArgumentError{pseudo.name + " is not norm-conserving, so write_upf cannot write it"};
  }
  out << "<UPF version=\"2.0.1\">\n";
  out << fmt::format("<PP_INFO>\n{} for {}, {}\n</PP_INFO>\n", pseudo.name, pseudo.element,
                     pseudo.checksum);
  write_header(out, pseudo);
  out << "<PP_MESH>\n";
  write_array(out, "PP_R", pseudo.mesh.r);
  write_array(out, "PP_RAB", pseudo.mesh.dr);
  out << "</PP_MESH>\n";
  if (!pseudo.core_density.empty()) write_array(out, "PP_NLCC", pseudo.core_density);
  write_array(out, "PP_LOCAL", pseudo.local_potential, units::rydberg);
  write_nonlocal_part(out, pseudo);
  write_orbitals(out, pseudo);
  write_array(out, "PP_RHOATOM", pseudo.atomic_density);
  out << "</UPF>\n";
}

}  // namespace swell
