#include "pseudo/configuration.hpp"

#include <algorithm>
#include <array>

namespace swell {
namespace {

/// Cr, Cu, Nb, Mo, Ru, Rh, Pd, Ag, Pt and Au keep one s electron. So does Pd here, rather than
/// none, because its solids need the s orbital.
constexpr std::array one_s_electron{24, 29, 41, 42, 44, 45, 46, 47, 78, 79};
/// La, Ce, Gd, and Ac to Np and Cm, have a d electron in place of an f electron.
constexpr std::array one_d_electron{57, 58, 64, 89, 90, 91, 92, 93, 96};

constexpr int max_n = 7;
constexpr int max_l = 3;

/// Electrons by [n][l].
using Filling = std::array<std::array<double, max_l + 1>, max_n + 1>;

Filling neutral_atom(int atomic_number) {
  Filling filling{};
  int left = atomic_number;
  int period = 1;
  for (int n_plus_l = 1; left > 0; ++n_plus_l) {
    for (int l = (n_plus_l - 1) / 2; l >= 0 && left > 0; --l) {
      const int electrons = std::min(left, 2 * (2 * l + 1));
      filling.at(n_plus_l - l).at(l) = electrons;
      period = std::max(period, n_plus_l - l);
      left -= electrons;
    }
  }
  const auto move_to_d = [&](const auto& elements, int n, int l) {
    if (std::find(elements.begin(), elements.end(), atomic_number) == elements.end()) return;
    --filling[n][l];
    ++filling[period - 1][2];
  };
  move_to_d(one_s_electron, period, 0);
  move_to_d(one_d_electron, period - 2, 3);
  return filling;
}

}  // namespace

std::vector<Shell> valence_shells(int atomic_number, double valence) {
  const Filling filling = neutral_atom(atomic_number);
  double core = std::max(atomic_number - valence, 0.0);
  // The core fills in order of n, except that a xenon or radon core leaves out the open f shell.
  const int open_f_shell = core == 54 ? 4 : core == 86 ? 5 : 0;
  std::vector<Shell> shells;
  for (int n = 1; n <= max_n; ++n) {
    for (int l = 0; l <= max_l; ++l) {
      const double frozen = n == open_f_shell && l == 3 ? 0 : std::min(core, filling[n][l]);
      core -= frozen;
      if (filling[n][l] > frozen) shells.push_back({n, l, filling[n][l] - frozen});
    }
  }
  return shells;
}

}  // namespace swell
