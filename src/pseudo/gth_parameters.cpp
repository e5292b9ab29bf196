// The tables have a line per potential, with each element's default first:
//
//   symbol Z | r_loc C₁ C₂ … | r_s h₁₁ h₁₂ … | r_p h₁₁ … | …
#include "pseudo/gth_parameters.hpp"

#include <locale>
#include <sstream>

#include "pseudo/checksum.hpp"

namespace swell {
namespace {

constexpr const char* lda_table =
#include "pseudo/gth_lda.inc"
    ;
constexpr const char* pbe_table =
#include "pseudo/gth_pbe.inc"
    ;

GthTerm read_term(std::istream& line) {
  GthTerm term;
  line >> term.radius;
  for (double value = 0; line >> value;) term.coefficients.push_back(value);
  line.clear();
  return term;
}

GthParameters read_potential(const std::string& text) {
  std::istringstream line{text};
  line.imbue(std::locale::classic());
  GthParameters parameters{.checksum = checksum_of(text)};
  std::string symbol;
  char bar = 0;
  line >> symbol >> parameters.valence >> bar;
  parameters.local = read_term(line);
  while (line >> bar) parameters.nonlocal.push_back(read_term(line));
  return parameters;
}

}  // namespace

std::vector<GthParameters> gth_parameters(GthFamily family, const std::string& element) {
  std::istringstream table{family == GthFamily::lda ? lda_table : pbe_table};
  std::vector<GthParameters> found;
  for (std::string line; std::getline(table, line);) {
    if (line.substr(0, line.find(' ')) == element) found.push_back(read_potential(line));
  }
  return found;
}

}  // namespace swell
