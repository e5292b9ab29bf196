#include <cufftXt.h>

#include <cstdint>
#include <map>

#include "core/array.hpp"
#include "linalg/cublas.cuh"
#include "linalg/fft_engine.hpp"

namespace swell::linalg::detail {
namespace {

void check_cufft(cufftResult status) {
  if (status != CUFFT_SUCCESS) throw DeviceError{"cuFFT: error " + std::to_string(status)};
}

template <class Real>
class CufftEngine final : public FftEngine {
 public:
  using FftEngine::FftEngine;

  ~CufftEngine() override {
    for (const auto& [layout, plan] : plans_) cufftDestroy(plan.handle);
  }

  void transform(const FftLayout& layout, void* in, void* out) override {
    // Every batch size costs a plan, which takes as long as a hundred launches or more.
    constexpr Index short_batch = 16;
    constexpr Index points_to_fill_gpu = 1 << 21;
    if (layout.batch > short_batch && size() < points_to_fill_gpu) {
      return execute_aligned(layout, in, out);
    }
    const bool from_real = layout.kind == FftKind::from_real;
    const bool to_real = layout.kind == FftKind::to_real;
    const FftLayout single{layout.kind, 1, to_real ? spectrum_size() : size(),
                           from_real ? spectrum_size() : size()};
    for (Index i = 0; i < layout.batch; ++i) {
      execute_aligned(single, static_cast<Real*>(in) + i * layout.in_stride * (from_real ? 1 : 2),
                      static_cast<Real*>(out) + i * layout.out_stride * (to_real ? 1 : 2));
    }
  }

 private:
  struct Plan {
    cufftHandle handle{};
    std::size_t work_bytes = 0;
  };

  /// cuFFT wants real data aligned like complex data; any other go through a copy.
  void execute_aligned(FftLayout layout, void* in, void* out) {
    const auto aligned = [](void* data) {
      return reinterpret_cast<std::uintptr_t>(data) % sizeof(Complex<Real>) == 0;
    };
    if (aligned(in) && aligned(out)) return execute(layout, in, out);
    Array<Real> packed{executor(), {size() * layout.batch}};
    const auto copy = [&](void* to, Index to_stride, const void* from, Index from_stride) {
      check(cudaMemcpy2DAsync(to, to_stride * sizeof(Real), from, from_stride * sizeof(Real),
                              size() * sizeof(Real), layout.batch, cudaMemcpyDeviceToDevice,
                              cuda(executor()).stream()));
    };
    if (layout.kind == FftKind::from_real) {
      copy(packed.data(), size(), in, std::exchange(layout.in_stride, size()));
      execute(layout, packed.data(), out);
    } else {
      const Index stride = std::exchange(layout.out_stride, size());
      execute(layout, in, packed.data());
      copy(out, stride, packed.data(), size());
    }
  }

  void execute(FftLayout layout, void* in, void* out) {
    const bool forward = layout.kind == FftKind::forward || layout.kind == FftKind::from_real;
    // One complex plan serves both directions.
    if (layout.kind == FftKind::backward) layout.kind = FftKind::forward;
    if (!plans_.contains(layout)) plans_.emplace(layout, make_plan(layout));
    const Plan& plan = plans_.at(layout);
    Array<std::byte> work{executor(), {static_cast<Index>(plan.work_bytes)}};
    if (work.size() > 0) check_cufft(cufftSetWorkArea(plan.handle, work.data()));
    check_cufft(cufftXtExec(plan.handle, in, out, forward ? CUFFT_FORWARD : CUFFT_INVERSE));
  }

  Plan make_plan(const FftLayout& layout) const {
    const bool from_real = layout.kind == FftKind::from_real;
    const bool to_real = layout.kind == FftKind::to_real;
    std::vector<long long> lengths(shape().rbegin(), shape().rend());
    std::vector<long long> spectrum_lengths = lengths;
    spectrum_lengths.back() = lengths.back() / 2 + 1;
    constexpr cudaDataType real = cuda_type<Real>;
    constexpr cudaDataType complex = cuda_type<Complex<Real>>;

    Plan plan;
    check_cufft(cufftCreate(&plan.handle));
    try {
      check_cufft(cufftSetAutoAllocation(plan.handle, 0));
      check_cufft(cufftXtMakePlanMany(
          plan.handle, static_cast<int>(lengths.size()), lengths.data(),
          (to_real ? spectrum_lengths : lengths).data(), 1, layout.in_stride,
          from_real ? real : complex, (from_real ? spectrum_lengths : lengths).data(), 1,
          layout.out_stride, to_real ? real : complex, layout.batch, &plan.work_bytes, complex));
      check_cufft(cufftSetStream(plan.handle, cuda(executor()).stream()));
    } catch (const DeviceError&) {
      cufftDestroy(plan.handle);
      throw;
    }
    return plan;
  }

  std::map<FftLayout, Plan> plans_;
};

}  // namespace

template <class Real>
std::shared_ptr<FftEngine> make_fft_engine(const Executor& exec, std::vector<Index> shape) {
  return std::make_shared<CufftEngine<Real>>(exec, std::move(shape));
}

template std::shared_ptr<FftEngine> make_fft_engine<float>(const Executor&, std::vector<Index>);
template std::shared_ptr<FftEngine> make_fft_engine<double>(const Executor&, std::vector<Index>);

}  // namespace swell::linalg::detail
