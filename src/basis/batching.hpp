#pragma once

#include "basis/ranks.hpp"
#include "core/types.hpp"

namespace swell {

/// `mixed` finds corrections to the orbitals in single precision. Residuals, orbitals and results
/// are double either way, so the answers are the same.
enum class Precision { mixed, full };

/// How work on the orbitals is cut into pieces. It changes time and memory, never the answer.
struct Batching {
  /// Pairs of k-point and spin that are solved together.
  Index batch_size = 1;
  /// Batches in flight at once, each on a CPU thread of its own.
  Index concurrent_batches = 1;
  /// Atoms whose projectors are held at once. If not all, they are rebuilt for every use.
  Index atoms_per_chunk = 1;
  Precision precision = Precision::mixed;
  Ranks ranks;
};

}  // namespace swell
