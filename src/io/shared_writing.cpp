#include "io/shared_writing.hpp"

#include "io/output_files.hpp"

namespace swell {
namespace {

struct Request {
  enum class Kind { nothing_more, orbitals, mixer_step };

  Kind kind = Kind::nothing_more;
  /// The k-point or the step.
  int index = 0;
  int spin = 0;
  Range bands;
};

void serve(const Communicator& ranks, const GroundState& state) {
  while (true) {
    const Request request = ranks.from_root(Request{});
    if (request.kind == Request::Kind::nothing_more) return;
    if (request.kind == Request::Kind::orbitals) {
      state.orbitals.fetch(request.spin, request.index, request.bands);
    } else {
      state.mixer.step(request.index);
    }
  }
}

}  // namespace

void write_on_root(const Communicator& ranks, GroundState& state,
                   const std::function<void()>& write) {
  if (!ranks.is_root()) return serve(ranks, state);
  const auto fetch_orbitals = state.orbitals.fetch;
  const auto fetch_step = state.mixer.step;
  state.orbitals.fetch = [&](int spin, int k, Range bands) {
    ranks.from_root(Request{Request::Kind::orbitals, k, spin, bands});
    return fetch_orbitals(spin, k, bands);
  };
  state.mixer.step = [&](int step) {
    ranks.from_root(Request{Request::Kind::mixer_step, step});
    return fetch_step(step);
  };
  const auto release_others = [&] {
    ranks.from_root(Request{});
    state.orbitals.fetch = fetch_orbitals;
    state.mixer.step = fetch_step;
  };
  try {
    write();
  } catch (const WriteError&) {
    release_others();
    throw;
  }
  release_others();
}

}  // namespace swell
