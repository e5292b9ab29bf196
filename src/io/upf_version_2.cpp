// UPF version 2: sizes and switches are attributes, and every function has a tag of its own.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/upf_contents.hpp"

namespace swell::upf {
namespace {

void read_description(const Field& header, Pseudopotential& pseudo) {
  pseudo.element = header.attribute("element").word();
  pseudo.functional = header.attribute("functional").line();
  pseudo.valence = header.attribute("z_valence").real();
  pseudo.suggested_wave_cutoff = header.real_or_zero("wfc_cutoff");
  pseudo.suggested_density_cutoff = header.real_or_zero("rho_cutoff");
}

Index read_mesh_size(const Field& root) {
  const Field mesh = root.child("PP_MESH");
  if (mesh.has("mesh")) return mesh.integer("mesh", min_mesh_size, max_mesh_size);
  return root.child("PP_HEADER").integer("mesh_size", min_mesh_size, max_mesh_size);
}

void read_projector(const Field& field, Pseudopotential& pseudo) {
  const Index size = pseudo.mesh.size();
  Cursor l = field.attribute("angular_momentum");
  pseudo.projectors.push_back({read_angular_momentum(field, l), field.reals(size)});
  const bool bounded = field.real_or_zero("cutoff_radius_index") != 0;
  const Index n_points = bounded ? field.integer("cutoff_radius_index", 3, size) : size;
  pseudo.projector_points = std::max(pseudo.projector_points, n_points);
}

AtomicOrbital read_orbital(const Field& field, Index mesh_size) {
  Cursor l = field.attribute("l");
  return {.label = field.has("label") ? field.attribute("label").word() : "",
          .l = read_angular_momentum(field, l),
          .occupation = field.real_or_zero("occupation"),
          .r_chi = field.reals(mesh_size)};
}

/// PAW files leave out the functions whose multipole moment is negligible.
bool may_be_omitted(const Field& augmentation, const AugmentationChannel& channel, Index n) {
  const auto moments = augmentation.find("PP_MULTIPOLES");
  if (!moments) return false;
  const double moment =
      moments->text().reals(channel.i + n * (channel.j + n * channel.l) + 1).back();
  return std::abs(moment) <= std::max(augmentation.real_or_zero("augmentation_epsilon"), 1e-8);
}

/// Fills in a channel that is zero so far.
void read_channel(const Field& augmentation, Index n_projectors, AugmentationChannel& channel) {
  const std::string tag =
      augmentation.flag("q_with_l")
          ? fmt::format("PP_QIJL.{}.{}.{}", channel.i + 1, channel.j + 1, channel.l)
          : fmt::format("PP_QIJ.{}.{}", channel.i + 1, channel.j + 1);
  if (!augmentation.find(tag) && may_be_omitted(augmentation, channel, n_projectors)) return;
  const Field field = augmentation.child(tag);
  if (!field.flag("is_null")) channel.r2_q = field.reals(std::ssize(channel.r2_q));
}

Augmentation read_augmentation(const Field& field, const Pseudopotential& pseudo) {
  const int n = pseudo.n_projectors();
  InnerPolynomials inner;
  std::vector<double> coefficients;
  if (!field.flag("q_with_l") && field.real_or_zero("nqf") != 0) {
    inner.n_terms = field.integer("nqf", 1, max_polynomial_terms);
    inner.radii = field.child("PP_RINNER").reals(field.integer("nqlc", 1, max_multipoles));
    coefficients = field.child("PP_QFCOEF").reals(inner.coefficients_per_pair() * n * n);
  }
  Augmentation augmentation;
  for (int i = 0; i < n; ++i) {
    for (int j = i; j < n; ++j) {
      for (auto& channel : pair_channels(pseudo, i, j, RadialFunction(pseudo.mesh.size()))) {
        read_channel(field, n, channel);
        inner.apply(field, coefficients.data() + inner.coefficients_per_pair() * (i + n * j),
                    pseudo, channel);
        augmentation.channels.push_back(std::move(channel));
      }
    }
  }
  return augmentation;
}

Paw read_paw(const Field& root, const Pseudopotential& pseudo) {
  const Index size = pseudo.mesh.size();
  const int n = pseudo.n_projectors();
  const Field data = root.child("PP_PAW");
  const Field sphere = root.child("PP_NONLOCAL").child("PP_AUGMENTATION");
  Paw paw{
      .all_electron_core_density = data.child("PP_AE_NLCC").reals(size),
      .occupations = data.child("PP_OCCUPATIONS").reals(n),
      .l_max_rho = root.child("PP_HEADER").integer("l_max_rho", 0, Index{2} * max_angular_momentum),
      .cutoff_points = sphere.integer("cutoff_r_index", 3, size),
      .core_energy = data.real_or_zero("core_energy")};
  const Field waves = root.child("PP_FULL_WFC");
  for (const Field& wave : waves.children("PP_AEWFC", n)) {
    paw.all_electron_waves.push_back(wave.reals(size));
  }
  for (const Field& wave : waves.children("PP_PSWFC", n)) {
    paw.pseudo_waves.push_back(wave.reals(size));
  }
  if (root.child("PP_HEADER").flag("has_so")) {
    for (const Field& wave : waves.children("PP_AEWFC_REL", n)) {
      paw.small_waves.push_back(wave.reals(size));
    }
  }
  return paw;
}

void read_nonlocal_part(const Field& root, Index n_projectors, Pseudopotential& pseudo) {
  const Field header = root.child("PP_HEADER");
  const Field field = root.child("PP_NONLOCAL");
  for (const Field& projector : field.children("PP_BETA", n_projectors)) {
    read_projector(projector, pseudo);
  }
  pseudo.coupling = field.child("PP_DIJ").reals(n_projectors * n_projectors);
  if (header.flag("is_paw")) {
    pseudo.paw = read_paw(root, pseudo);
    pseudo.projector_points = std::max(pseudo.projector_points, pseudo.paw->cutoff_points);
  }
  if (header.flag("is_paw") || header.flag("is_ultrasoft")) {
    pseudo.augmentation = read_augmentation(field.child("PP_AUGMENTATION"), pseudo);
  } else if (field.find("PP_AUGMENTATION")) {
    header.fail("denies is_ultrasoft, but there is a PP_AUGMENTATION");
  }
}

void read_spin_orbit(const Field& field, Contents& contents) {
  contents.fully_relativistic = true;
  for (const Field& orbital : field.children("PP_RELWFC", std::ssize(contents.pseudo.orbitals))) {
    contents.orbital_j.push_back(orbital.attribute("jchi").real());
  }
  for (const Field& projector : field.children("PP_RELBETA", contents.pseudo.n_projectors())) {
    contents.projector_j.push_back(projector.attribute("jjj").real());
  }
}

}  // namespace

Contents read_version_2(const Field& root) {
  Contents contents;
  Pseudopotential& pseudo = contents.pseudo;
  const Field header = root.child("PP_HEADER");
  if (header.flag("is_coulomb")) refuse_coulomb(header);
  read_description(header, pseudo);
  read_local_part(root, read_mesh_size(root), header.flag("core_correction"), pseudo);
  if (const int n = header.integer("number_of_proj", 0, max_functions); n > 0) {
    read_nonlocal_part(root, n, pseudo);
  }
  if (const int n = header.integer("number_of_wfc", 0, max_functions); n > 0) {
    for (const Field& orbital : root.child("PP_PSWFC").children("PP_CHI", n)) {
      pseudo.orbitals.push_back(read_orbital(orbital, pseudo.mesh.size()));
    }
  }
  if (header.flag("has_so")) read_spin_orbit(root.child("PP_SPIN_ORB"), contents);
  return contents;
}

}  // namespace swell::upf
