// The processes, or ranks, that share a calculation.
#pragma once

#include <algorithm>
#include <memory>
#include <type_traits>
#include <vector>

#include "core/complex.hpp"
#include "core/executor.hpp"
#include "core/view.hpp"

namespace swell {

class Processes;

/// How data on a GPU travel: by NCCL, which needs a GPU for each rank, or by MPI through the host.
enum class DeviceRoute { host, nccl };

/// A group of ranks; copies share it. All of them must make the same calls, in the same order and
/// from one thread. Views are densely packed, on the host or on the group's device.
class Communicator {
 public:
  /// A process on its own, for which every operation leaves its data as they are.
  Communicator() = default;
  /// All that the launcher started, for data on the host. The first call starts MPI, and throws
  /// DeviceError if this build lacks it.
  static Communicator world();
  /// Whether this build has NCCL and can load it.
  static bool has_nccl();

  /// A new group of the same ranks, for data on their devices too.
  Communicator on(const Executor& exec, DeviceRoute route) const;
  /// The ranks of the same colour. One that has a colour to itself is on its own.
  Communicator split(int colour) const;
  Communicator on_this_node() const;

  bool is_alone() const { return !group_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  /// Of a group that is not alone.
  Processes& processes() const;

  /// Replaces each partial sum by its total. T is made of doubles, or is float or its Complex.
  template <class T, int Rank>
  void add_up(View<T, Rank> sums) const {
    constexpr bool is_single = std::is_same_v<T, float> || std::is_same_v<T, Complex<float>>;
    add_numbers(sums.flat().template as<std::conditional_t<is_single, float, double>>());
  }

  /// The same for sums that several ranks hold alike, of which only one `counts`.
  void add_up(VectorView<double> sums, bool counts) const;

  template <class T>
  T total(T partial_sum) const {
    add_up(VectorView<T>{&partial_sum, {1}, Memory::host});
    return partial_sum;
  }

  /// Gives all ranks the root's elements.
  template <class T, int Rank>
  void broadcast(View<T, Rank> data) const {
    broadcast_bytes(data.flat().template as<std::byte>());
  }

  template <class T>
  T from_root(T value) const {
    broadcast(VectorView<T>{&value, {1}, Memory::host});
    return value;
  }

  /// There is a column for each rank, and this one has filled its own.
  template <class T>
  void all_gather(MatrixView<T> pieces) const {
    all_gather_bytes(pieces.flat().template as<std::byte>());
  }

  /// Every rank's value.
  template <class T>
  std::vector<T> from_all(T value) const {
    std::vector<T> values(size_, value);
    all_gather(host_view(values).reshaped(1, size_));
    return values;
  }

  template <class T>
  T least(T value) const {
    return std::ranges::min(from_all(value));
  }

  bool any(bool condition) const { return total(condition ? 1.0 : 0.0) > 0; }

  /// The last index is the rank that a part goes to, or has come from.
  template <class T, int Rank>
  void all_to_all(View<const T, Rank> outgoing, View<T, Rank> incoming) const {
    all_to_all_bytes(outgoing.flat().template as<std::byte>(),
                     incoming.flat().template as<std::byte>());
  }

  /// The same for data on the host, from and to where they lie: there is a view for each rank. They
  /// may have any strides and any number of columns, but all columns have one length.
  void trade(const std::vector<BatchView<const std::byte>>& outgoing,
             const std::vector<BatchView<std::byte>>& incoming) const;

  /// On the root, every rank's elements, however many; elsewhere nothing.
  template <class T>
  std::vector<std::vector<T>> gather(std::vector<T> own) const {
    const std::vector<std::size_t> sizes = from_all(own.size());
    std::vector<std::vector<T>> all;
    if (!is_root()) {
      send_to_root(host_view(own).template as<std::byte>());
      return all;
    }
    all.push_back(std::move(own));
    for (int rank = 1; rank < size_; ++rank) {
      receive(host_view(all.emplace_back(sizes[rank])).template as<std::byte>(), rank);
    }
    return all;
  }

 private:
  struct Group;
  explicit Communicator(std::shared_ptr<Group> group);

  void add_numbers(VectorView<float> sums) const;
  void add_numbers(VectorView<double> sums) const;
  void broadcast_bytes(VectorView<std::byte> data) const;
  void all_gather_bytes(VectorView<std::byte> pieces) const;
  void all_to_all_bytes(VectorView<const std::byte> outgoing, VectorView<std::byte> incoming) const;
  void send_to_root(VectorView<const std::byte> data) const;
  void receive(VectorView<std::byte> data, int from) const;

  std::shared_ptr<Group> group_;
  int rank_ = 0;
  int size_ = 1;
};

/// The sizes of the buffers that this process has put through one kind of operation.
struct Traffic {
  const char* operation;
  double bytes = 0;
  long calls = 0;
};

/// All since the last call.
std::vector<Traffic> take_traffic();

}  // namespace swell
