#pragma once

#include "core/view.hpp"

namespace swell {

/// The processes among which an index, k or G, is shared out. Sums over that index go through it.
/// A run is one process, whose partial sum is already the total.
class Communicator {
 public:
  /// Replaces each partial sum by its total over the processes.
  template <class T, int Rank>
  void add_up(View<T, Rank> /*partial_sums*/) const {}

  template <class T>
  T total(T partial_sum) const {
    add_up(VectorView<T>{&partial_sum, {1}, Memory::host});
    return partial_sum;
  }
};

}  // namespace swell
