// The elimination of inverse.cpp with the whole matrix in registers. Side × Side threads each hold
// a Tile × Tile sample of it, so a step reads 2 Tile shared numbers for Tile² multiply-adds.
#include "linalg/register_inverse.hpp"

#include "core/cuda_device.cuh"
#include "linalg/scalar_math.hpp"

namespace swell::linalg::detail {
namespace {

/// An integer that grows with |x|, NaN on top, whose lowest seven bits are free.
__device__ unsigned size_bits(float x) { return __float_as_uint(x) & 0x7FFFFF80U; }
__device__ unsigned size_bits(double x) { return __double2hiint(x) & 0x7FFFFF80U; }
template <class Real>
__device__ unsigned size_bits(Complex<Real> z) {
  return max(size_bits(z.re), size_bits(z.im));
}

template <class T, int Side, int Tile>
struct TiledMatrix {
  static constexpr int capacity = Side * Tile;
  static constexpr int threads = Side * Side;
  static constexpr int block_threads = threads <= 32 ? 128 : threads;
  static constexpr int per_block = block_threads / threads;

  struct Shared {
    T column[capacity];
    T row[capacity];
    /// By step.
    T inverse_pivot[capacity];
    int pivot_row[capacity];
  };

  Shared& shared;
  int n;
  int first_row = threadIdx.x % Side;
  int first_column = threadIdx.x / Side % Side;
  T tile[Tile][Tile];
  /// At which each row gave the pivot, or −1 while it is still a candidate.
  int step_of[Tile];
  int status = succeeded;

  __device__ int row(int r) const { return first_row + Side * r; }
  __device__ int column(int c) const { return first_column + Side * c; }
  __device__ static void sync() { threads <= 32 ? __syncwarp() : __syncthreads(); }

  __device__ void load(MatrixView<const T> a, bool exists) {
#pragma unroll
    for (int r = 0; r < Tile; ++r) {
      step_of[r] = row(r) < n ? -1 : n;
#pragma unroll
      for (int c = 0; c < Tile; ++c) {
        tile[r][c] = exists && row(r) < n && column(c) < n ? a(row(r), column(c)) : T{};
      }
    }
  }

  /// The first of the largest candidates. Each column of threads finds it for itself.
  __device__ int find_pivot(const T (&candidates)[Tile]) const {
    unsigned best = 0;
#pragma unroll
    for (int r = 0; r < Tile; ++r) {
      if (step_of[r] < 0) best = max(best, size_bits(candidates[r]) | (127 - row(r)));
    }
#pragma unroll
    for (int distance = Side / 2; distance > 0; distance /= 2) {
      best = max(best, __shfl_xor_sync(~0U, best, distance));
    }
    return 127 - static_cast<int>(best & 127);
  }

  /// Step k, whose column is number `slot` of its owners. Pivot rows are scaled only at the end.
  __device__ __forceinline__ void eliminate(int k, int slot) {
    const bool owns_column = column(slot) == k;
#pragma unroll
    for (int r = 0; r < Tile; ++r) {
      if (owns_column) shared.column[row(r)] = tile[r][slot];
    }
    sync();
    T factor[Tile];
#pragma unroll
    for (int r = 0; r < Tile; ++r) factor[r] = shared.column[row(r)];
    const int p = find_pivot(factor);
    const T pivot = shared.column[p];
#pragma unroll
    for (int r = 0; r < Tile; ++r) {
      if (owns_column) tile[r][slot] = T(row(r) == p ? 1 : 0);
      if (row(r) != p) continue;
      step_of[r] = k;
      factor[r] = T{};
#pragma unroll
      for (int c = 0; c < Tile; ++c) shared.row[column(c)] = tile[r][c];
    }
    const T inverse = reciprocal(pivot);
    if (threadIdx.x % threads == 0) {
      shared.inverse_pivot[k] = inverse;
      shared.pivot_row[k] = p;
      if (status == succeeded) status = pivot_status(pivot, k);
    }
#pragma unroll
    for (int r = 0; r < Tile; ++r) factor[r] = -factor[r] * inverse;
    sync();
#pragma unroll
    for (int c = 0; c < Tile; ++c) {
      const T element = shared.row[column(c)];
#pragma unroll
      for (int r = 0; r < Tile; ++r) tile[r][c] = add_product(tile[r][c], factor[r], element);
    }
  }

  /// A⁻¹(k, p_j) = X(p_k, j) / pivot_k
  __device__ void store(MatrixView<T> a) const {
#pragma unroll
    for (int r = 0; r < Tile; ++r) {
      if (row(r) >= n) continue;
      const T scale = shared.inverse_pivot[step_of[r]];
#pragma unroll
      for (int c = 0; c < Tile; ++c) {
        if (column(c) < n) a(step_of[r], shared.pivot_row[column(c)]) = scale * tile[r][c];
      }
    }
  }
};

template <class T, int Side, int Tile, class Matrix = TiledMatrix<T, Side, Tile>>
__global__ void __launch_bounds__(Matrix::block_threads, 512 / Matrix::block_threads)
    inverse_kernel(BatchView<T> a, VectorView<int> status) {
  __shared__ typename Matrix::Shared shared[Matrix::per_block];
  const int local = threadIdx.x / Matrix::threads;
  const Index b = Index{blockIdx.x} * Matrix::per_block + local;
  const bool exists = b < a.extent(2);
  Matrix matrix{shared[local], static_cast<int>(a.extent(0))};
  matrix.load(a[b], exists);
#pragma unroll
  for (int slot = 0; slot < Tile; ++slot) {
    const int last = min(matrix.n, (slot + 1) * Side);
#pragma unroll 1
    for (int k = slot * Side; k < last; ++k) matrix.eliminate(k, slot);
  }
  if (!exists) return;
  matrix.store(a[b]);
  if (threadIdx.x % Matrix::threads == 0) status[b] = matrix.status;
}

/// Launches and returns true, if the matrices fit.
template <int Side, int Tile, class T>
bool launch(const Executor& exec, BatchView<T> a, VectorView<int> status) {
  using Matrix = TiledMatrix<T, Side, Tile>;
  if (a.extent(0) > Matrix::capacity) return false;
  const auto blocks = static_cast<unsigned>(ceil_div(a.extent(2), Matrix::per_block));
  inverse_kernel<T, Side, Tile>
      <<<blocks, Matrix::block_threads, 0, cuda(exec).stream()>>>(a, status);
  check(cudaGetLastError());
  return true;
}

}  // namespace

template <class T>
void invert_in_registers(const Executor& exec, BatchView<T> a, VectorView<int> status) {
  launch<1, 2>(exec, a, status) || launch<2, 2>(exec, a, status) || launch<4, 2>(exec, a, status) ||
      launch<4, 3>(exec, a, status) || launch<4, 4>(exec, a, status) ||
      launch<8, 3>(exec, a, status) || launch<8, 4>(exec, a, status) ||
      launch<16, 3>(exec, a, status) || launch<16, 4>(exec, a, status);
}

#define SWELL_INSTANTIATE(T) \
  template void invert_in_registers(const Executor&, BatchView<T>, VectorView<int>);
SWELL_FOR_EACH_DENSE_SCALAR(SWELL_INSTANTIATE)

}  // namespace swell::linalg::detail
