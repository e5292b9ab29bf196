#include "core/communicator.hpp"

#include <cstring>
#include <utility>

#include "core/device.hpp"
#include "core/error.hpp"
#include "core/gpu_twin.hpp"
#include "core/transport.hpp"

namespace swell {
namespace {

enum Operation { summing, broadcasting, gathering, transposing };

std::vector<Traffic> no_traffic() {
  return {{"all-reduce"}, {"broadcast"}, {"all-gather"}, {"all-to-all"}};
}

std::vector<Traffic> traffic = no_traffic();

/// Stages a GPU's data in the host's memory.
class ThroughHost final : public Transport {
 public:
  ThroughHost(Processes& processes, const Executor& exec) : processes_{processes}, exec_{exec} {}

  void add_up(float* values, std::size_t count) override { add_on_host(values, count); }
  void add_up(double* values, std::size_t count) override { add_on_host(values, count); }

  void broadcast(void* data, std::size_t bytes) override {
    const bool is_root = processes_.rank() == 0;
    std::byte* const staged = stage(bytes, data, is_root ? bytes : 0);
    processes_.broadcast(staged, bytes);
    if (!is_root) exec_.copy(data, staged, bytes);
  }

  void all_gather(void* pieces, std::size_t bytes) override {
    std::byte* const staged = stage(bytes * processes_.size(), pieces, bytes * processes_.size());
    processes_.all_gather(staged, bytes);
    exec_.copy(pieces, staged, bytes * processes_.size());
  }

  /// This rank's own piece stays on the device.
  void all_to_all(const void* outgoing, void* incoming, std::size_t bytes) override {
    const std::size_t total = bytes * processes_.size();
    const std::size_t own = bytes * processes_.rank();
    const auto copy_others = [&](void* to, const void* from) {
      exec_.copy(to, from, own);
      exec_.copy(at(to, own + bytes), at(from, own + bytes), total - own - bytes);
    };
    std::byte* const staged = stage(2 * total, outgoing, 0);
    copy_others(staged, outgoing);
    exec_.synchronize();
    processes_.all_to_all(staged, staged + total, bytes);
    copy_others(incoming, staged + total);
    exec_.copy(at(incoming, own), at(outgoing, own), bytes);
  }

 private:
  static void* at(void* data, std::size_t offset) { return static_cast<char*>(data) + offset; }
  static const void* at(const void* data, std::size_t offset) {
    return static_cast<const char*>(data) + offset;
  }

  /// A buffer of at least `room` bytes that starts with a copy of `data`.
  std::byte* stage(std::size_t room, const void* data, std::size_t bytes) {
    if (room_ < room) {
      exec_.synchronize();
      buffer_ = exec_.device().staging_memory(room);
      room_ = room;
    }
    exec_.copy(buffer_.get(), data, bytes);
    exec_.synchronize();
    return static_cast<std::byte*>(buffer_.get());
  }

  template <class Real>
  void add_on_host(Real* values, std::size_t count) {
    const std::size_t bytes = count * sizeof(Real);
    auto* const staged = reinterpret_cast<Real*>(stage(bytes, values, bytes));
    processes_.add_up(staged, count);
    exec_.copy(values, staged, bytes);
  }

  Processes& processes_;
  Executor exec_;
  std::shared_ptr<void> buffer_;
  std::size_t room_ = 0;
};

Processes::Runs columns_of(BatchView<const std::byte> matrices) {
  Processes::Runs columns;
  for (Index matrix = 0; matrix < matrices.extent(2); ++matrix) {
    for (Index j = 0; j < matrices.extent(1); ++j) columns.push_back(&matrices(0, j, matrix));
  }
  return columns;
}

auto nccl_entry() {
  return reinterpret_cast<decltype(&swell_open_nccl)>(
      find_in_module("libswell_nccl.so", "swell_open_nccl"));
}

}  // namespace

struct Communicator::Group {
  explicit Group(std::unique_ptr<Processes> members, const Executor& executor = {},
                 DeviceRoute device_route = DeviceRoute::host)
      : processes{std::move(members)}, exec{executor}, route{device_route} {
    if (!exec.is_gpu()) return;
    if (route == DeviceRoute::nccl) {
      exec.release_idle_memory();  // NCCL takes its buffers past the pool.
      between_gpus.reset(nccl_entry()(*processes, exec));
    } else {
      between_gpus = std::make_unique<ThroughHost>(*processes, exec);
    }
  }

  /// The transport for some data, which it counts.
  template <class T>
  Transport& carrying(Operation operation, VectorView<const T> data) const {
    traffic[operation].bytes += static_cast<double>(data.size() * sizeof(T));
    traffic[operation].calls += 1;
    if (data.memory() == Memory::host) return *processes;
    if (!between_gpus) throw ArgumentError{"these ranks are not on a GPU, but their data are"};
    return *between_gpus;
  }

  std::unique_ptr<Processes> processes;
  Executor exec;
  DeviceRoute route;
  std::unique_ptr<Transport> between_gpus;
};

Communicator::Communicator(std::shared_ptr<Group> group)
    : group_{std::move(group)}, rank_{processes().rank()}, size_{processes().size()} {}

Communicator Communicator::world() {
  const auto open = [] {
    return reinterpret_cast<decltype(&swell_open_mpi)>(
        find_in_module("libswell_mpi.so", "swell_open_mpi"))();
  };
  // Never destroyed, as MPI has finished by then.
  static const auto* const world =
      new Communicator{std::make_shared<Group>(std::unique_ptr<Processes>{open()})};
  return *world;
}

bool Communicator::has_nccl() {
  try {
    return nccl_entry() != nullptr;
  } catch (const DeviceError&) {
    return false;
  }
}

Communicator Communicator::on(const Executor& exec, DeviceRoute route) const {
  if (is_alone()) return {};
  return Communicator{std::make_shared<Group>(processes().split(0), exec, route)};
}

Communicator Communicator::split(int colour) const {
  if (is_alone()) return {};
  std::unique_ptr<Processes> part = processes().split(colour);
  if (part->size() == 1) return {};
  return Communicator{std::make_shared<Group>(std::move(part), group_->exec, group_->route)};
}

Communicator Communicator::on_this_node() const {
  if (is_alone()) return {};
  return Communicator{std::make_shared<Group>(processes().on_this_node())};
}

Processes& Communicator::processes() const { return *group_->processes; }

void Communicator::add_numbers(VectorView<float> sums) const {
  if (group_) group_->carrying(summing, sums).add_up(sums.data(), sums.size());
}

void Communicator::add_numbers(VectorView<double> sums) const {
  if (group_) group_->carrying(summing, sums).add_up(sums.data(), sums.size());
}

void Communicator::add_up(VectorView<double> sums, bool counts) const {
  const std::size_t bytes = sums.size() * sizeof(double);
  if (!counts && sums.memory() == Memory::gpu) group_->exec.zero(sums.data(), bytes);
  if (!counts && sums.memory() == Memory::host) std::memset(sums.data(), 0, bytes);
  add_numbers(sums);
}

void Communicator::broadcast_bytes(VectorView<std::byte> data) const {
  if (group_ && data.size() > 0)
    group_->carrying(broadcasting, data).broadcast(data.data(), data.size());
}

void Communicator::all_gather_bytes(VectorView<std::byte> pieces) const {
  if (group_) group_->carrying(gathering, pieces).all_gather(pieces.data(), pieces.size() / size_);
}

void Communicator::all_to_all_bytes(VectorView<const std::byte> outgoing,
                                    VectorView<std::byte> incoming) const {
  if (is_alone()) throw ArgumentError{"a process on its own has nothing to exchange"};
  group_->carrying(transposing, outgoing)
      .all_to_all(outgoing.data(), incoming.data(), outgoing.size() / size_);
}

void Communicator::trade(const std::vector<BatchView<const std::byte>>& outgoing,
                         const std::vector<BatchView<std::byte>>& incoming) const {
  std::vector<Processes::Runs> sent;
  std::vector<Processes::Runs> received;
  for (int rank = 0; rank < size_; ++rank) {
    sent.push_back(columns_of(outgoing[rank]));
    received.push_back(columns_of(incoming[rank]));
    traffic[transposing].bytes += static_cast<double>(outgoing[rank].size());
  }
  traffic[transposing].calls += 1;
  processes().trade(sent, received, outgoing[0].extent(0));
}

void Communicator::send_to_root(VectorView<const std::byte> data) const {
  processes().send(data.data(), data.size(), 0);
}

void Communicator::receive(VectorView<std::byte> data, int from) const {
  processes().receive(data.data(), data.size(), from);
}

std::vector<Traffic> take_traffic() { return std::exchange(traffic, no_traffic()); }

}  // namespace swell
