#include "io/upf_contents.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace swell::upf {
namespace {

RadialMesh read_mesh(const Field& field, Index size) {
  const Field radii = field.child("PP_R");
  const Field steps = field.child("PP_RAB");
  RadialMesh mesh{radii.reals(size), steps.reals(size)};
  const auto& r = mesh.r;
  if (r[0] < 0 || std::adjacent_find(r.begin(), r.end(), std::greater_equal{}) != r.end()) {
    radii.fail("does not increase from a radius of zero or more");
  }
  if (r[min_mesh_size / 2] > 1 || r.back() < 1 || r.back() > 1e6) {
    radii.fail("does not span an atom");
  }
  // Generous, because some meshes are coarse and others are printed with few digits.
  for (Index i = 1; i + 1 < size; ++i) {
    if (std::abs(mesh.dr[i] - (r[i + 1] - r[i - 1]) / 2) > mesh.dr[i] / 2) {
      steps.fail("is not the derivative of PP_R at point " + std::to_string(i + 1));
    }
  }
  return mesh;
}

}  // namespace

void read_local_part(const Field& root, Index mesh_size, bool core_correction,
                     Pseudopotential& pseudo) {
  pseudo.mesh = read_mesh(root.child("PP_MESH"), mesh_size);
  pseudo.local_potential = root.child("PP_LOCAL").reals(mesh_size);
  pseudo.atomic_density = root.child("PP_RHOATOM").reals(mesh_size);
  if (core_correction) pseudo.core_density = root.child("PP_NLCC").reals(mesh_size);
}

int read_angular_momentum(const Field& field, Cursor& cursor) {
  const int l = cursor.integer("l", 0, max_multipoles);
  if (l > max_angular_momentum) {
    field.refuse("angular momenta above l = 3", "Use a potential without them.");
  }
  return l;
}

void refuse_coulomb(const Field& header) {
  header.refuse("bare Coulomb (1/r) potentials",
                "Use a pseudopotential, such as the built-in gth-pbe.");
}

std::vector<AugmentationChannel> pair_channels(const Pseudopotential& pseudo, int i, int j,
                                               const RadialFunction& r2_q) {
  const int l_i = pseudo.projectors[i].l;
  const int l_j = pseudo.projectors[j].l;
  std::vector<AugmentationChannel> channels;
  for (int l = std::abs(l_i - l_j); l <= l_i + l_j; l += 2) channels.push_back({i, j, l, r2_q});
  return channels;
}

void InnerPolynomials::apply(const Field& field, const double* coefficients,
                             const Pseudopotential& pseudo, AugmentationChannel& channel) const {
  if (n_terms == 0) return;
  const int l = channel.l;
  if (l >= std::ssize(radii)) field.fail("lacks PP_RINNER for L = " + std::to_string(l));
  for (Index i = 0; i < pseudo.projector_points && pseudo.mesh.r[i] < radii[l]; ++i) {
    const double r = pseudo.mesh.r[i];
    double sum = 0;
    for (Index n = n_terms - 1; n >= 0; --n) sum = sum * r * r + coefficients[n + l * n_terms];
    channel.r2_q[i] = std::pow(r, l + 2) * sum;
  }
}

}  // namespace swell::upf
