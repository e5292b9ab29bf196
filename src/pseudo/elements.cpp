#include "pseudo/elements.hpp"

#include <array>
#include <cctype>

#include "core/units.hpp"

namespace swell {
namespace {

struct Element {
  const char* symbol;
  double mass;
};

/// IUPAC's atomic weights of 2013, to six figures.
constexpr std::array<Element, n_elements> elements{
    {{"H", 1.008},    {"He", 4.0026},  {"Li", 6.94},    {"Be", 9.01218}, {"B", 10.81},
     {"C", 12.011},   {"N", 14.007},   {"O", 15.999},   {"F", 18.9984},  {"Ne", 20.1797},
     {"Na", 22.9898}, {"Mg", 24.305},  {"Al", 26.9815}, {"Si", 28.085},  {"P", 30.9738},
     {"S", 32.06},    {"Cl", 35.45},   {"Ar", 39.948},  {"K", 39.0983},  {"Ca", 40.078},
     {"Sc", 44.9559}, {"Ti", 47.867},  {"V", 50.9415},  {"Cr", 51.9961}, {"Mn", 54.938},
     {"Fe", 55.845},  {"Co", 58.9332}, {"Ni", 58.6934}, {"Cu", 63.546},  {"Zn", 65.38},
     {"Ga", 69.723},  {"Ge", 72.63},   {"As", 74.9216}, {"Se", 78.971},  {"Br", 79.904},
     {"Kr", 83.798},  {"Rb", 85.4678}, {"Sr", 87.62},   {"Y", 88.9058},  {"Zr", 91.224},
     {"Nb", 92.9064}, {"Mo", 95.95},   {"Tc", 98},      {"Ru", 101.07},  {"Rh", 102.906},
     {"Pd", 106.42},  {"Ag", 107.868}, {"Cd", 112.414}, {"In", 114.818}, {"Sn", 118.71},
     {"Sb", 121.76},  {"Te", 127.6},   {"I", 126.904},  {"Xe", 131.293}, {"Cs", 132.905},
     {"Ba", 137.327}, {"La", 138.905}, {"Ce", 140.116}, {"Pr", 140.908}, {"Nd", 144.242},
     {"Pm", 145},     {"Sm", 150.36},  {"Eu", 151.964}, {"Gd", 157.25},  {"Tb", 158.925},
     {"Dy", 162.5},   {"Ho", 164.93},  {"Er", 167.259}, {"Tm", 168.934}, {"Yb", 173.054},
     {"Lu", 174.967}, {"Hf", 178.49},  {"Ta", 180.948}, {"W", 183.84},   {"Re", 186.207},
     {"Os", 190.23},  {"Ir", 192.217}, {"Pt", 195.084}, {"Au", 196.967}, {"Hg", 200.592},
     {"Tl", 204.38},  {"Pb", 207.2},   {"Bi", 208.98},  {"Po", 209},     {"At", 210},
     {"Rn", 222},     {"Fr", 223},     {"Ra", 226},     {"Ac", 227},     {"Th", 232.038},
     {"Pa", 231.036}, {"U", 238.029},  {"Np", 237},     {"Pu", 244},     {"Am", 243},
     {"Cm", 247},     {"Bk", 247},     {"Cf", 251},     {"Es", 252},     {"Fm", 257},
     {"Md", 258},     {"No", 259},     {"Lr", 262}}};

/// In pm. Cordero et al., Dalton Trans. 2008, 2832; 200 stands in beyond curium.
constexpr std::array<int, n_elements> covalent_radii{
    31,  28,  128, 96,  84,  76,  71,  66,  57,  58,  166, 141, 121, 111, 107, 105, 102, 106,
    203, 176, 170, 160, 153, 139, 139, 132, 126, 124, 132, 122, 122, 120, 119, 120, 120, 116,
    220, 195, 190, 175, 164, 154, 147, 146, 142, 139, 145, 144, 142, 139, 139, 138, 139, 140,
    244, 215, 207, 204, 203, 201, 199, 198, 198, 196, 194, 192, 192, 189, 190, 187, 187, 175,
    170, 162, 151, 144, 141, 136, 136, 132, 145, 146, 148, 140, 150, 150, 260, 221, 215, 206,
    200, 196, 190, 187, 180, 169, 200, 200, 200, 200, 200, 200, 200};

}  // namespace

std::string element_symbol(int atomic_number) { return elements.at(atomic_number - 1).symbol; }

std::optional<int> atomic_number(const std::string& symbol) {
  for (int i = 0; i < n_elements; ++i) {
    if (symbol == elements[i].symbol) return i + 1;
  }
  return std::nullopt;
}

std::optional<double> standard_mass(const std::string& symbol) {
  const auto number = atomic_number(symbol);
  if (!number) return std::nullopt;
  return elements[*number - 1].mass;
}

double covalent_radius(const std::string& symbol) {
  const auto number = atomic_number(symbol);
  return (number ? covalent_radii[*number - 1] : 120) * 0.01 * units::angstrom;
}

std::optional<std::string> element_of_label(const std::string& label) {
  for (std::string symbol = label.substr(0, 2); !symbol.empty(); symbol.pop_back()) {
    for (char& c : symbol) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    symbol[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(symbol[0])));
    if (atomic_number(symbol)) return symbol;
  }
  return std::nullopt;
}

}  // namespace swell
