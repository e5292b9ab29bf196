#include "io/upf_spin_orbit.hpp"

#include <cmath>
#include <utility>

namespace swell::upf {
namespace {

constexpr const char* remedy = "Use the scalar-relativistic version of this file.";

/// The indices of j = l + ½ and j = l − ½, which coincide for l = 0, and the former's weight.
struct Doublet {
  std::size_t plus;
  std::size_t minus;
  double weight;
};

/// Partners are neighbours, in either order.
template <class Function>
std::vector<Doublet> find_doublets(const Field& header, const std::vector<Function>& functions,
                                   const std::vector<double>& j) {
  std::vector<Doublet> doublets;
  for (std::size_t first = 0; first < functions.size();) {
    const int l = functions[first].l;
    const std::size_t second = l == 0 ? first : first + 1;
    if (l > 0 && (second == functions.size() || functions[second].l != l ||
                  std::abs(j[first] + j[second] - 2 * l) > 1e-6)) {
      header.refuse("fully relativistic functions that do not come in pairs j = l ± 1/2", remedy);
    }
    const double weight = (l + 1.0) / (2 * l + 1);
    doublets.push_back(j[first] > l ? Doublet{first, second, weight}
                                    : Doublet{second, first, weight});
    first = second + 1;
  }
  return doublets;
}

RadialFunction combine(double a, RadialFunction f, double b, const RadialFunction& g) {
  for (std::size_t i = 0; i < f.size(); ++i) f[i] = a * f[i] + b * g[i];
  return f;
}

/// D = w D₊ + (1 − w) D₋ and β = w √(D₊/D) β₊ + (1 − w) √(D₋/D) β₋
void average_projectors(const Field& header, const std::vector<double>& j,
                        Pseudopotential& pseudo) {
  const std::size_t n = pseudo.projectors.size();
  for (std::size_t element = 0; element < n * n; ++element) {
    if (element % (n + 1) != 0 && pseudo.coupling[element] != 0) {
      header.refuse("fully relativistic potentials with a non-diagonal PP_DIJ", remedy);
    }
  }
  const auto doublets = find_doublets(header, pseudo.projectors, j);
  std::vector<Projector> projectors;
  std::vector<double> coupling(square(doublets.size()));
  for (const auto& [plus, minus, w] : doublets) {
    const double d_plus = pseudo.coupling[plus * (n + 1)];
    const double d_minus = pseudo.coupling[minus * (n + 1)];
    if (d_plus * d_minus < 0) {
      header.refuse("averages over j = l ± 1/2 with opposite signs in PP_DIJ", remedy);
    }
    const double d = w * d_plus + (1 - w) * d_minus;
    const auto scale = [d](double d_j) { return d == 0 ? 1 : std::sqrt(d_j / d); };
    coupling[projectors.size() * (doublets.size() + 1)] = d;
    projectors.push_back({pseudo.projectors[plus].l,
                          combine(w * scale(d_plus), pseudo.projectors[plus].r_beta,
                                  (1 - w) * scale(d_minus), pseudo.projectors[minus].r_beta)});
  }
  pseudo.projectors = std::move(projectors);
  pseudo.coupling = std::move(coupling);
}

void average_orbitals(const Field& header, const std::vector<double>& j, Pseudopotential& pseudo) {
  std::vector<AtomicOrbital> orbitals;
  for (const auto& [plus, minus, w] : find_doublets(header, pseudo.orbitals, j)) {
    AtomicOrbital orbital = pseudo.orbitals[plus];
    orbital.r_chi = combine(w, orbital.r_chi, 1 - w, pseudo.orbitals[minus].r_chi);
    if (minus != plus) orbital.occupation += pseudo.orbitals[minus].occupation;
    orbitals.push_back(std::move(orbital));
  }
  pseudo.orbitals = std::move(orbitals);
}

}  // namespace

void average_over_j(const Field& header, Contents& contents) {
  if (contents.pseudo.augmentation) {
    header.refuse(
        "fully relativistic (spin-orbit) ultrasoft and PAW potentials without lspinorb",
        "Set noncolin and lspinorb, or use the scalar-relativistic version of this file.");
  }
  average_projectors(header, contents.projector_j, contents.pseudo);
  average_orbitals(header, contents.orbital_j, contents.pseudo);
}

void keep_j(const Field& header, Contents& contents) {
  Pseudopotential& pseudo = contents.pseudo;
  pseudo.projector_j = contents.projector_j;
  for (int i = 0; i < pseudo.n_projectors(); ++i) {
    const double j = pseudo.projector_j[i];
    if (j < 0 || std::abs(std::abs(j - pseudo.projectors[i].l) - 0.5) > 1e-6) {
      header.fail("announces spin-orbit data, but a projector's j is not l ± 1/2");
    }
  }
  average_orbitals(header, contents.orbital_j, pseudo);
}

double share_of_shell(const Pseudopotential& pseudo, std::size_t a, std::size_t b) {
  const std::vector<double>& j = pseudo.projector_j;
  if (j.empty()) return 1;
  return std::abs(j[a] - j[b]) < 0.5 ? (j[a] + 0.5) / (2 * pseudo.projectors[a].l + 1) : 0;
}

}  // namespace swell::upf
