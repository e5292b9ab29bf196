// Collectives between GPUs, in the executor's queue.
#include <nccl.h>

#include <exception>
#include <string>

#include "core/cuda_device.cuh"
#include "core/transport.hpp"

namespace swell {
namespace {

void check_nccl(ncclResult_t status) {
  if (status == ncclSuccess) return;
  throw DeviceError{std::string{"NCCL: "} + ncclGetErrorString(status) +
                    ". NCCL_DEBUG=WARN tells more, and SWELL_NCCL=0 does without it."};
}

class Nccl final : public Transport {
 public:
  Nccl(Processes& processes, const Executor& exec)
      : exec_{exec},
        stream_{cuda(exec).stream()},
        rank_{processes.rank()},
        size_{processes.size()} {
    ncclUniqueId id{};
    if (rank_ == 0) check_nccl(ncclGetUniqueId(&id));
    processes.broadcast(&id, sizeof(id));
    check_nccl(ncclCommInitRank(&group_, size_, id, rank_));
  }
  Nccl(const Nccl&) = delete;
  Nccl& operator=(const Nccl&) = delete;
  /// After an error it could wait for ranks that never come.
  ~Nccl() override {
    if (std::uncaught_exceptions() == 0) ncclCommDestroy(group_);
  }

  void add_up(float* values, std::size_t count) override {
    check_nccl(ncclAllReduce(values, values, count, ncclFloat, ncclSum, group_, stream_));
  }

  void add_up(double* values, std::size_t count) override {
    check_nccl(ncclAllReduce(values, values, count, ncclDouble, ncclSum, group_, stream_));
  }

  void broadcast(void* data, std::size_t bytes) override {
    check_nccl(ncclBroadcast(data, data, bytes, ncclChar, 0, group_, stream_));
  }

  void all_gather(void* pieces, std::size_t bytes) override {
    const char* const own = static_cast<char*>(pieces) + rank_ * bytes;
    check_nccl(ncclAllGather(own, pieces, bytes, ncclChar, group_, stream_));
  }

  void all_to_all(const void* outgoing, void* incoming, std::size_t bytes) override {
    check_nccl(ncclGroupStart());
    for (int peer = 0; peer < size_; ++peer) {
      check_nccl(ncclSend(static_cast<const char*>(outgoing) + peer * bytes, bytes, ncclChar, peer,
                          group_, stream_));
      check_nccl(ncclRecv(static_cast<char*>(incoming) + peer * bytes, bytes, ncclChar, peer,
                          group_, stream_));
    }
    check_nccl(ncclGroupEnd());
  }

 private:
  /// Keeps the stream alive.
  Executor exec_;
  cudaStream_t stream_;
  int rank_;
  int size_;
  ncclComm_t group_{};
};

}  // namespace
}  // namespace swell

swell::Transport* swell_open_nccl(swell::Processes& processes, const swell::Executor& exec) {
  return new swell::Nccl{processes, exec};
}
