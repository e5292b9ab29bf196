#pragma once

#include <optional>
#include <string>

#include "core/vec3.hpp"
#include "pseudo/hubbard_shell.hpp"
#include "pseudo/pseudopotential.hpp"

namespace swell {

/// A kind of atom. One element may appear as several, such as Fe1 and Fe2 in an antiferromagnet.
struct Species {
  std::string label;
  /// In daltons.
  double mass = 0;
  Pseudopotential pseudo;
  /// m/ρ of its starting density, from −1 to 1.
  double starting_polarization = 0;
  std::optional<HubbardShell> hubbard;
  /// The unit vector along which a noncollinear moment starts.
  Vec3 starting_direction{0, 0, 1};

  Vec3 starting_moment() const { return starting_polarization * starting_direction; }
};

}  // namespace swell
