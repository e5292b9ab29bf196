// UPF version 1: values stand at fixed positions inside the tags, and prose may end a line.
#include <algorithm>
#include <utility>

#include "io/upf_contents.hpp"

namespace swell::upf {
namespace {

struct Header {
  bool ultrasoft = false;
  bool core_correction = false;
  int l_max = 0;
  Index mesh_size = 0;
  int n_orbitals = 0;
  int n_projectors = 0;
};

/// The functional fills 20 columns, of which the first is usually blank; its short name follows.
std::string read_functional(Cursor& text) {
  const std::string_view line = text.line();
  std::string name{line.substr(0, std::min<std::size_t>(line.find("Exchange"), 20))};
  name.erase(name.find_last_not_of(' ') + 1);
  return name;
}

Header read_header(const Field& field, Pseudopotential& pseudo) {
  Header header;
  Cursor text = field.text();
  text.line();  // The version.
  pseudo.element = text.record().word();
  const std::string kind = text.record().word();
  if (kind == "1/r") refuse_coulomb(field);
  if (kind == "PAW") field.refuse("PAW data sets in UPF version 1", "Use a version 2 file.");
  if (kind != "NC" && kind != "SL" && kind != "US") text.fail("names neither NC nor US");
  header.ultrasoft = kind == "US";
  header.core_correction = text.record().logical();
  pseudo.functional = read_functional(text);
  pseudo.valence = text.record().real();
  text.line();  // The total energy.
  Cursor cutoffs = text.record();
  pseudo.suggested_wave_cutoff = cutoffs.real();
  pseudo.suggested_density_cutoff = cutoffs.real();
  header.l_max = text.record().integer("the highest l", -1, max_multipoles / 2);
  header.mesh_size = text.record().integer("the mesh size", min_mesh_size, max_mesh_size);
  Cursor counts = text.record();
  header.n_orbitals = counts.integer("the number of wavefunctions", 0, max_functions);
  header.n_projectors = counts.integer("the number of projectors", 0, max_functions);
  return header;
}

void read_projector(const Field& field, Pseudopotential& pseudo) {
  Cursor text = field.text();
  Cursor title = text.record();
  title.word();  // The index.
  const int l = read_angular_momentum(field, title);
  const Index n_points = text.record().integer("the number of points", 3, pseudo.mesh.size());
  RadialFunction r_beta = text.reals(n_points);
  r_beta.resize(pseudo.mesh.size());
  pseudo.projectors.push_back({l, std::move(r_beta)});
  pseudo.projector_points = std::max(pseudo.projector_points, n_points);
}

/// The file lists the nonzero elements of one triangle.
std::vector<double> read_coupling(const Field& field, Index n) {
  std::vector<double> coupling(n * n);
  Cursor text = field.text();
  const int n_nonzero = text.record().integer("the number of elements", 0, n * n);
  for (int element = 0; element < n_nonzero; ++element) {
    Cursor record = text.record();
    const int i = record.integer("an index", 1, n) - 1;
    const int j = record.integer("an index", 1, n) - 1;
    coupling[i * n + j] = coupling[j * n + i] = record.real();
  }
  return coupling;
}

std::vector<double> read_inner_radii(const Field& field, int l_max) {
  Cursor text = field.text();
  std::vector<double> radii;
  for (int l = 0; l <= 2 * l_max; ++l) {
    text.word();  // L + 1
    radii.push_back(text.real());
  }
  return radii;
}

/// The functions are bare text. If they have polynomials, each is followed by a PP_QFCOEF.
Augmentation read_augmentation(const Field& field, const Pseudopotential& pseudo, int l_max) {
  const int n = pseudo.n_projectors();
  Cursor text = field.text();
  InnerPolynomials inner{text.record().integer("nqf", 0, max_polynomial_terms)};
  std::vector<Field> polynomials;
  if (inner.n_terms > 0) {
    inner.radii = read_inner_radii(field.child("PP_RINNER"), l_max);
    polynomials = field.children("PP_QFCOEF", n * (n + 1) / 2);
    text = field.child("PP_RINNER").text_after();
  }
  Augmentation augmentation;
  auto polynomial = polynomials.begin();
  for (int i = 0; i < n; ++i) {
    for (int j = i; j < n; ++j) {
      Cursor title = text.record();
      title.integer("the first index", i + 1, i + 1);
      title.integer("the second index", j + 1, j + 1);
      text.line();  // The integral of Q.
      const RadialFunction r2_q = text.reals(pseudo.mesh.size());
      std::vector<double> coefficients;
      if (inner.n_terms > 0) {
        coefficients = polynomial->reals(inner.coefficients_per_pair());
        text = (polynomial++)->text_after();
      }
      for (auto& channel : pair_channels(pseudo, i, j, r2_q)) {
        inner.apply(field, coefficients.data(), pseudo, channel);
        augmentation.channels.push_back(std::move(channel));
      }
    }
  }
  return augmentation;
}

void read_nonlocal_part(const Field& field, const Header& header, Pseudopotential& pseudo) {
  for (const Field& projector : field.children("PP_BETA", header.n_projectors)) {
    read_projector(projector, pseudo);
  }
  pseudo.coupling = read_coupling(field.child("PP_DIJ"), header.n_projectors);
  if (header.ultrasoft) {
    pseudo.augmentation = read_augmentation(field.child("PP_QIJ"), pseudo, header.l_max);
  }
}

void read_orbitals(const Field& field, int n_orbitals, Pseudopotential& pseudo) {
  Cursor text = field.text();
  for (int i = 0; i < n_orbitals; ++i) {
    Cursor title = text.record();
    pseudo.orbitals.push_back({.label = title.word(),
                               .l = read_angular_momentum(field, title),
                               .occupation = title.real(),
                               .r_chi = text.reals(pseudo.mesh.size())});
  }
}

/// A line "label n l j occupation" per orbital, then a line "l j" per projector.
void read_spin_orbit(const Field& field, Contents& contents) {
  Cursor text = field.text();
  for (std::size_t i = 0; i < contents.pseudo.orbitals.size(); ++i) {
    Cursor record = text.record();
    record.word();
    contents.orbital_j.push_back(record.reals(3).back());
  }
  for (int i = 0; i < contents.pseudo.n_projectors(); ++i) {
    contents.projector_j.push_back(text.record().reals(2).back());
  }
  // Scalar-relativistic files may have this field too, with every j zero.
  const auto& j = contents.projector_j;
  contents.fully_relativistic = std::any_of(j.begin(), j.end(), [](double x) { return x > 0; });
}

}  // namespace

Contents read_version_1(const Field& root) {
  Contents contents;
  Pseudopotential& pseudo = contents.pseudo;
  const Header header = read_header(root.child("PP_HEADER"), pseudo);
  read_local_part(root, header.mesh_size, header.core_correction, pseudo);
  if (header.n_projectors > 0) read_nonlocal_part(root.child("PP_NONLOCAL"), header, pseudo);
  if (header.n_orbitals > 0) read_orbitals(root.child("PP_PSWFC"), header.n_orbitals, pseudo);
  if (const auto field = root.find("PP_ADDINFO")) read_spin_orbit(*field, contents);
  return contents;
}

}  // namespace swell::upf
