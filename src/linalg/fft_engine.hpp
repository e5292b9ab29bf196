// What ComplexFft and RealFft ask of each device's library.
#pragma once

#include <functional>
#include <memory>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "core/executor.hpp"

namespace swell::linalg::detail {

enum class FftKind { forward, backward, from_real, to_real };

/// With the shape, this determines a plan. Strides count elements between transforms.
struct FftLayout {
  FftKind kind;
  Index batch;
  Index in_stride;
  Index out_stride;

  auto key() const { return std::tuple{kind, batch, in_stride, out_stride}; }
  bool operator<(const FftLayout& other) const { return key() < other.key(); }
};

class FftEngine {
 public:
  FftEngine(Executor exec, std::vector<Index> shape)
      : exec_{std::move(exec)}, shape_{std::move(shape)} {}
  FftEngine(const FftEngine&) = delete;
  FftEngine& operator=(const FftEngine&) = delete;
  virtual ~FftEngine() = default;

  virtual void transform(const FftLayout& layout, void* in, void* out) = 0;

  const Executor& executor() const { return exec_; }
  const std::vector<Index>& shape() const { return shape_; }
  Index size() const {
    return std::accumulate(shape_.begin(), shape_.end(), Index{1}, std::multiplies<>{});
  }
  Index spectrum_size() const { return size() / shape_[0] * (shape_[0] / 2 + 1); }

 private:
  Executor exec_;
  std::vector<Index> shape_;
};

/// In fftw_engine.cpp for the CPU and in cufft_engine.cu for the GPU.
template <class Real>
std::shared_ptr<FftEngine> make_fft_engine(const Executor& exec, std::vector<Index> shape);

}  // namespace swell::linalg::detail
