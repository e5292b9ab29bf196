// What MPI and NCCL provide to a Communicator. Each lies in a module that is loaded on demand, so
// that a single process neither needs those libraries nor waits for them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "core/executor.hpp"

namespace swell {

/// Collective operations on data that lie in one kind of memory.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual void add_up(float* values, std::size_t count) = 0;
  virtual void add_up(double* values, std::size_t count) = 0;
  /// From rank 0.
  virtual void broadcast(void* data, std::size_t bytes) = 0;
  /// Fills in the other ranks' pieces, each of `bytes`.
  virtual void all_gather(void* pieces, std::size_t bytes) = 0;
  /// Piece j of rank i becomes piece i of rank j.
  virtual void all_to_all(const void* outgoing, void* incoming, std::size_t bytes) = 0;
};

/// A group of processes, and the transport between their hosts' memories.
class Processes : public Transport {
 public:
  using Runs = std::vector<const void*>;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Those of the same colour, in their order.
  virtual std::unique_ptr<Processes> split(int colour) = 0;
  virtual std::unique_ptr<Processes> on_this_node() = 0;

  /// Like all_to_all, but a piece is a list of runs of `bytes` that may lie anywhere.
  virtual void trade(const std::vector<Runs>& outgoing, const std::vector<Runs>& incoming,
                     std::size_t bytes) = 0;
  virtual void send(const void* data, std::size_t bytes, int to) = 0;
  virtual void receive(void* data, std::size_t bytes, int from) = 0;

  /// The least of the ranks' values, or nothing if some have not called this within `seconds`.
  virtual std::optional<int> least(int value, double seconds) = 0;
  /// True for just one of the ranks that ever call it, whatever the others are doing.
  virtual bool claim_last_word() = 0;
  /// Ends all processes.
  virtual void abort(int status) = 0;
  /// Must precede a normal exit.
  virtual void finish() = 0;
};

}  // namespace swell

/// All that libswell_mpi.so and libswell_nccl.so export. The second needs a GPU for each process.
extern "C" swell::Processes* swell_open_mpi();
extern "C" swell::Transport* swell_open_nccl(swell::Processes& processes,
                                             const swell::Executor& exec);
