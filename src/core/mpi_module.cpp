// Processes over MPI. A failed call ends the job, as is MPI's default.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <exception>
#include <thread>
#include <vector>

#include "core/error.hpp"
#include "core/transport.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;

enum Tag { data_tag, trade_tag, claim_tag };

/// MPI counts in int.
template <class Call>
void in_parts(std::size_t count, Call call) {
  constexpr std::size_t most = 1 << 27;
  for (std::size_t first = 0; first < count; first += most) {
    call(first, static_cast<int>(std::min(most, count - first)));
  }
}

int as_count(std::size_t bytes) {
  if (bytes > INT_MAX) throw ArgumentError{"a message between two ranks exceeds 2 GiB"};
  return static_cast<int>(bytes);
}

MPI_Datatype type_of(const Processes::Runs& runs, std::size_t bytes) {
  std::vector<MPI_Aint> addresses;
  for (const void* run : runs) MPI_Get_address(run, &addresses.emplace_back());
  MPI_Datatype type{};
  MPI_Type_create_hindexed_block(as_count(runs.size()), as_count(bytes), addresses.data(), MPI_BYTE,
                                 &type);
  MPI_Type_commit(&type);
  return type;
}

class Mpi final : public Processes {
 public:
  explicit Mpi(MPI_Comm group) : group_{group} {
    MPI_Comm_rank(group_, &rank_);
    MPI_Comm_size(group_, &size_);
  }
  Mpi(const Mpi&) = delete;
  Mpi& operator=(const Mpi&) = delete;
  /// After an error messages may be left over, which must not reach a later group.
  ~Mpi() override {
    if (std::uncaught_exceptions() == 0) MPI_Comm_free(&group_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  std::unique_ptr<Processes> split(int colour) override {
    MPI_Comm part{};
    MPI_Comm_split(group_, colour, rank_, &part);
    return std::make_unique<Mpi>(part);
  }

  std::unique_ptr<Processes> on_this_node() override {
    MPI_Comm part{};
    MPI_Comm_split_type(group_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
    return std::make_unique<Mpi>(part);
  }

  void add_up(float* values, std::size_t count) override { add_up(values, count, MPI_FLOAT); }
  void add_up(double* values, std::size_t count) override { add_up(values, count, MPI_DOUBLE); }

  void broadcast(void* data, std::size_t bytes) override {
    in_parts(bytes, [&](std::size_t first, int count) {
      MPI_Bcast(static_cast<char*>(data) + first, count, MPI_BYTE, 0, group_);
    });
  }

  void all_gather(void* pieces, std::size_t bytes) override {
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, pieces, as_count(bytes), MPI_BYTE, group_);
  }

  void all_to_all(const void* outgoing, void* incoming, std::size_t bytes) override {
    MPI_Alltoall(outgoing, as_count(bytes), MPI_BYTE, incoming, as_count(bytes), MPI_BYTE, group_);
  }

  void trade(const std::vector<Runs>& outgoing, const std::vector<Runs>& incoming,
             std::size_t bytes) override {
    std::vector<MPI_Request> requests;
    for (int step = 0; step < size_; ++step) {
      const int from = (rank_ + size_ - step) % size_;
      const int to = (rank_ + step) % size_;
      MPI_Datatype in = type_of(incoming[from], bytes);
      MPI_Datatype out = type_of(outgoing[to], bytes);
      MPI_Irecv(MPI_BOTTOM, 1, in, from, trade_tag, group_, &requests.emplace_back());
      MPI_Isend(MPI_BOTTOM, 1, out, to, trade_tag, group_, &requests.emplace_back());
      MPI_Type_free(&in);
      MPI_Type_free(&out);
    }
    MPI_Waitall(as_count(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  void send(const void* data, std::size_t bytes, int to) override {
    in_parts(bytes, [&](std::size_t first, int count) {
      MPI_Send(static_cast<const char*>(data) + first, count, MPI_BYTE, to, data_tag, group_);
    });
  }

  void receive(void* data, std::size_t bytes, int from) override {
    in_parts(bytes, [&](std::size_t first, int count) {
      MPI_Recv(static_cast<char*>(data) + first, count, MPI_BYTE, from, data_tag, group_,
               MPI_STATUS_IGNORE);
    });
  }

  std::optional<int> least(int value, double seconds) override {
    least_ = value;
    MPI_Request request{};
    MPI_Iallreduce(MPI_IN_PLACE, &least_, 1, MPI_INT, MPI_MIN, group_, &request);
    for (const double start = MPI_Wtime(); MPI_Wtime() - start < seconds;) {
      int is_done = 0;
      MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
      if (is_done != 0) return least_;
      std::this_thread::sleep_for(100us);
    }
    return std::nullopt;
  }

  /// A claim yields to an earlier one, and to that of a lower rank which crossed it on the way.
  bool claim_last_word() override {
    if (has_claim_below(size_)) return false;
    for (int other = 0; other < size_; ++other) {
      MPI_Request request{};
      MPI_Isend(nullptr, 0, MPI_BYTE, other, claim_tag, group_, &request);
      MPI_Request_free(&request);
    }
    return !has_claim_below(rank_);
  }

  void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }
  void finish() override { MPI_Finalize(); }

 private:
  template <class Real>
  void add_up(Real* values, std::size_t count, MPI_Datatype type) {
    in_parts(count, [&](std::size_t first, int length) {
      MPI_Allreduce(MPI_IN_PLACE, values + first, length, type, MPI_SUM, group_);
    });
  }

  /// Listens for a quarter of a second.
  bool has_claim_below(int limit) const {
    for (int round = 0; round < 25; ++round, std::this_thread::sleep_for(10ms)) {
      for (int other = 0; other < limit; ++other) {
        int has_claimed = 0;
        MPI_Iprobe(other, claim_tag, group_, &has_claimed, MPI_STATUS_IGNORE);
        if (has_claimed != 0) return true;
      }
    }
    return false;
  }

  MPI_Comm group_;
  int rank_ = 0;
  int size_ = 0;
  /// Outlives a request that is given up.
  int least_ = 0;
};

}  // namespace
}  // namespace swell

swell::Processes* swell_open_mpi() {
  int is_started = 0;
  MPI_Initialized(&is_started);
  int provided = 0;
  if (is_started == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm world{};
  MPI_Comm_dup(MPI_COMM_WORLD, &world);
  return new swell::Mpi{world};
}
