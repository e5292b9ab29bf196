// The functional forms are those of Hartwigsen, Goedecker and Hutter, Phys. Rev. B 58, 3641
// (1998). They are tabulated, so that all pseudopotentials take the same path from here on.
#include "pseudo/gth.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "pseudo/gth_parameters.hpp"
#include "pseudo/radial_atom.hpp"

namespace swell {
namespace {

/// All integrands are even in r and made of Gaussians, for which an equally spaced mesh converges
/// exponentially. This one is exact to rounding up to q = 60/bohr, or ecutrho = 3600 Ry.
RadialMesh uniform_mesh() {
  constexpr double step = 0.02;
  constexpr int size = 1001;
  RadialMesh mesh{RadialFunction(size), RadialFunction(size, step)};
  for (int i = 0; i < size; ++i) mesh.r[i] = i * step;
  return mesh;
}

/// Cut off where it no longer matters, before it reaches the slow subnormal numbers.
double gaussian(double x) { return x < 12 ? std::exp(-x * x / 2) : 0; }

/// V = −Z erf(x/√2) / r + exp(−x²/2) (C₁ + C₂x² + C₃x⁴ + C₄x⁶), with x = r / r_loc.
double local_potential(const GthTerm& local, double valence, double r) {
  const double x = r / local.radius;
  const double coulomb =
      r > 0 ? std::erf(x / std::sqrt(2.0)) / r : std::sqrt(2 / pi) / local.radius;
  double polynomial = 0;
  for (auto c = local.coefficients.rbegin(); c != local.coefficients.rend(); ++c) {
    polynomial = polynomial * x * x + *c;
  }
  return -valence * coulomb + gaussian(x) * polynomial;
}

/// r β = x^p exp(−x²/2) √(2 / (r_l Γ(p + ½))), with x = r / r_l and p = l + 2i + 1 for i = 0, 1, 2.
Projector projector(const RadialMesh& mesh, int l, int i, double radius) {
  const int p = l + 2 * i + 1;
  const double norm = std::sqrt(2 / (radius * std::tgamma(p + 0.5)));
  Projector result{l};
  for (const double r : mesh.r) {
    result.r_beta.push_back(norm * std::pow(r / radius, p) * gaussian(r / radius));
  }
  return result;
}

/// The n of an n × n triangle.
int n_projectors(const GthTerm& term) {
  return static_cast<int>(std::sqrt(2.0 * static_cast<double>(term.coefficients.size())));
}

void add_nonlocal_part(const std::vector<GthTerm>& terms, Pseudopotential& pseudo) {
  Index n = 0;
  for (const auto& term : terms) n += n_projectors(term);
  pseudo.coupling.resize(n * n);
  for (int l = 0; l < std::ssize(terms); ++l) {
    const int first = pseudo.n_projectors();
    const int last = first + n_projectors(terms[l]);
    auto h = terms[l].coefficients.begin();
    for (int i = first; i < last; ++i) {
      pseudo.projectors.push_back(projector(pseudo.mesh, l, i - first, terms[l].radius));
      for (int j = i; j < last; ++j) pseudo.coupling[i * n + j] = pseudo.coupling[j * n + i] = *h++;
    }
  }
}

/// An odd count, beyond which every projector is negligible.
Index projector_points(const Pseudopotential& pseudo) {
  Index last = 2;
  for (const auto& [l, r_beta] : pseudo.projectors) {
    for (Index i = last; i < pseudo.mesh.size(); i += 2) {
      if (r_beta[i] > 1e-15) last = i;
    }
  }
  return last + 1;
}

Pseudopotential tabulate(const GthParameters& parameters) {
  Pseudopotential pseudo{.checksum = parameters.checksum,
                         .valence = static_cast<double>(parameters.valence),
                         .mesh = uniform_mesh()};
  for (const double r : pseudo.mesh.r) {
    pseudo.local_potential.push_back(local_potential(parameters.local, pseudo.valence, r));
  }
  add_nonlocal_part(parameters.nonlocal, pseudo);
  pseudo.projector_points = projector_points(pseudo);
  return pseudo;
}

/// The parameters that `name` selects, in the family called `stem`.
GthParameters select(GthFamily family, const std::string& stem, const std::string& name,
                     const std::string& element) {
  const auto candidates = gth_parameters(family, element);
  if (candidates.empty()) {
    throw InputError{fmt::format(
        "{} has no potential for '{}': it covers H to Rn without the lanthanides (La to Lu). "
        "Start the label with one of these symbols, or name a UPF file.",
        stem, element)};
  }
  if (name == stem) return candidates.front();
  std::string choices;
  for (const auto& candidate : candidates) {
    const std::string full_name = fmt::format("{}-q{}", stem, candidate.valence);
    if (name == full_name) return candidate;
    choices += choices.empty() ? full_name + " (the default)" : " or " + full_name;
  }
  throw InputError{fmt::format("there is no {} for {}. Use {}.", name, element, choices)};
}

}  // namespace

std::optional<Pseudopotential> built_in_pseudopotential(const std::string& name,
                                                        const std::string& element) {
  // What remains of gth-pbe-q8 without its digits is gth-pbe-q.
  const std::string pattern = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const std::string stem = name.substr(0, 7);
  const bool is_lda = stem == "gth-lda";
  if (!is_lda && stem != "gth-pbe") return std::nullopt;
  if (name != stem && pattern != stem + "-q") return std::nullopt;

  auto pseudo = tabulate(select(is_lda ? GthFamily::lda : GthFamily::pbe, stem, name, element));
  pseudo.name = name;
  pseudo.element = element;
  // The LDA set was fitted with Teter's Padé form, which pw.x lacks; its tables say PZ too.
  pseudo.functional = is_lda ? "PZ" : "PBE";
  add_missing_atomic_states(pseudo);
  return pseudo;
}

}  // namespace swell
