#include <fftw3.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "core/error.hpp"
#include "core/gpu_twin.hpp"
#include "linalg/fft_engine.hpp"

namespace swell::linalg::detail {
namespace {

/// FFTW's planner is not thread-safe; executing a plan is.
std::mutex planner_mutex;

/// The one of FFTW's two versions of a function that works in precision Real.
template <class Real, class Single, class Double>
constexpr auto pick(Single single_version, Double double_version) {
  if constexpr (std::is_same_v<Real, float>) {
    return single_version;
  } else {
    return double_version;
  }
}

template <class Real>
class FftwEngine final : public FftEngine {
 public:
  using FftEngine::FftEngine;

  ~FftwEngine() override {
    const std::lock_guard lock{planner_mutex};
    for (const auto& [key, plan] : plans_) pick<Real>(fftwf_destroy_plan, fftw_destroy_plan)(plan);
  }

  void transform(const FftLayout& layout, void* in, void* out) override {
    const Plan plan = find_plan(layout, in, out);
    if (layout.kind == FftKind::from_real) {
      pick<Real>(fftwf_execute_dft_r2c, fftw_execute_dft_r2c)(plan, reals(in), pairs(out));
    } else if (layout.kind == FftKind::to_real) {
      pick<Real>(fftwf_execute_dft_c2r, fftw_execute_dft_c2r)(plan, pairs(in), reals(out));
    } else {
      pick<Real>(fftwf_execute_dft, fftw_execute_dft)(plan, pairs(in), pairs(out));
    }
  }

 private:
  using Plan = std::conditional_t<std::is_same_v<Real, float>, fftwf_plan, fftw_plan>;
  using Pair = std::conditional_t<std::is_same_v<Real, float>, fftwf_complex, fftw_complex>;

  static Real* reals(void* data) { return static_cast<Real*>(data); }
  static Pair* pairs(void* data) { return static_cast<Pair*>(data); }

  /// A plan holds for other arrays only if they are aligned alike.
  Plan find_plan(const FftLayout& layout, void* in, void* out) {
    constexpr Index least_points_per_thread = 4096;
    const auto threads = static_cast<int>(
        std::clamp<Index>(size() * layout.batch / least_points_per_thread, 1, cpu_threads()));
    const auto alignment = pick<Real>(fftwf_alignment_of, fftw_alignment_of);
    const std::lock_guard lock{planner_mutex};
    Plan& plan = plans_[{layout, threads, alignment(reals(in)), alignment(reals(out))}];
    if (plan != nullptr) return plan;

    pick<Real>(fftwf_init_threads, fftw_init_threads)();
    const auto set_threads = pick<Real>(fftwf_plan_with_nthreads, fftw_plan_with_nthreads);
    const int callers_threads = pick<Real>(fftwf_planner_nthreads, fftw_planner_nthreads)();
    set_threads(threads);
    plan = make_plan(layout, in, out);
    set_threads(callers_threads);
    if (plan == nullptr) throw DeviceError{"FFTW cannot plan this transform"};
    return plan;
  }

  /// Lengths and strides, slowest index first.
  std::vector<fftw_iodim64> axes(FftKind kind) const {
    std::vector<fftw_iodim64> axes;
    Index in_stride = 1;
    Index out_stride = 1;
    for (const Index n : shape()) {
      const Index spectrum_length = axes.empty() ? n / 2 + 1 : n;
      axes.insert(axes.begin(), {n, in_stride, out_stride});
      in_stride *= kind == FftKind::to_real ? spectrum_length : n;
      out_stride *= kind == FftKind::from_real ? spectrum_length : n;
    }
    return axes;
  }

  /// FFTW_ESTIMATE leaves the arrays alone, and measuring would outlast a small run.
  Plan make_plan(const FftLayout& layout, void* in, void* out) const {
    const std::vector<fftw_iodim64> grid = axes(layout.kind);
    const auto rank = static_cast<int>(grid.size());
    const fftw_iodim64 batch{layout.batch, layout.in_stride, layout.out_stride};
    if (layout.kind == FftKind::from_real) {
      return pick<Real>(fftwf_plan_guru64_dft_r2c, fftw_plan_guru64_dft_r2c)(
          rank, grid.data(), 1, &batch, reals(in), pairs(out), FFTW_ESTIMATE);
    }
    if (layout.kind == FftKind::to_real) {
      return pick<Real>(fftwf_plan_guru64_dft_c2r, fftw_plan_guru64_dft_c2r)(
          rank, grid.data(), 1, &batch, pairs(in), reals(out), FFTW_ESTIMATE);
    }
    const int sign = layout.kind == FftKind::forward ? FFTW_FORWARD : FFTW_BACKWARD;
    return pick<Real>(fftwf_plan_guru64_dft, fftw_plan_guru64_dft)(
        rank, grid.data(), 1, &batch, pairs(in), pairs(out), sign, FFTW_ESTIMATE);
  }

  std::map<std::tuple<FftLayout, int, int, int>, Plan> plans_;
};

}  // namespace

template <class Real>
std::shared_ptr<FftEngine> make_fft_engine(const Executor& exec, std::vector<Index> shape) {
  if (needs_twin(exec)) return gpu_twin<make_fft_engine<Real>>()(exec, std::move(shape));
  return std::make_shared<FftwEngine<Real>>(exec, std::move(shape));
}

template std::shared_ptr<FftEngine> make_fft_engine<float>(const Executor&, std::vector<Index>);
template std::shared_ptr<FftEngine> make_fft_engine<double>(const Executor&, std::vector<Index>);

}  // namespace swell::linalg::detail
