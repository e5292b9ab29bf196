#include "linalg/sphere_fft.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "linalg/checks.hpp"
#include "linalg/sphere/transform.hpp"

namespace swell::linalg {
namespace {

void check_grid(const char* function, Int3 grid) {
  require(function, grid.x > 0 && grid.y > 0 && grid.z > 0, "the grid's lengths must be positive");
  require(function, 1.0 * grid.x * grid.y * grid.z <= std::numeric_limits<int>::max(),
          "the grid must have fewer than 2³¹ points");
}

bool is_smooth(int length) {
  for (const int prime : {2, 3, 5}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

int fast_length(int length) {
  while (length <= sphere::LongLines::longest ? !sphere::radices_of(length) : !is_smooth(length)) {
    ++length;
  }
  return length == 126 ? 128 : length;  // The one case where the longer line is clearly faster.
}

/// Grows in the order of sort_sphere, is 0 for G = 0, and changes sign with G.
class SortKey {
 public:
  explicit SortKey(Int3 grid) {
    const Int3 axes = sphere_axes(grid);
    weights_[axes.x] = 1;
    weights_[axes.y] = Index{2} * grid[axes.x];
    weights_[axes.z] = Index{2} * grid[axes.y] * weights_[axes.y];
  }

  Index operator()(Int3 m) const { return dot(weights_, {m.x, m.y, m.z}); }

 private:
  Triple<Index> weights_{};
};

void check_sphere(const sphere::Sphere& miller, Int3 grid, bool real_functions) {
  sphere::bounds_of(miller, grid, real_functions);
  const auto out_of_order = [key = SortKey{grid}](Int3 a, Int3 b) { return key(a) >= key(b); };
  require("SphereFft",
          std::adjacent_find(miller.begin(), miller.end(), out_of_order) == miller.end(),
          "a sphere must list each plane wave once, in the order of sort_sphere");
  require("SphereFft", !real_functions || miller.empty() || in_half_sphere(grid, miller.front()),
          "a sphere of real functions may list only plane waves that are in_half_sphere");
}

/// Numbers on the GPU cannot be checked without waiting for it.
void check_field_numbers(const char* function, VectorView<const int> numbers, Index fields) {
  require(function, fields > 0, "there must be at least one field");
  if (numbers.memory() != Memory::host) return;
  const auto exists = [&](int number) { return number >= 0 && number < fields; };
  require(function, std::all_of(numbers.data(), numbers.data() + numbers.size(), exists),
          "field_of_sphere names a field that does not exist");
}

}  // namespace

Int3 fast_grid(Int3 minimum) {
  check_grid("fast_grid", minimum);
  require("fast_grid", std::max({minimum.x, minimum.y, minimum.z}) <= 1 << 20,
          "the grid's lengths must be at most 2²⁰");
  return {fast_length(minimum.x), fast_length(minimum.y), fast_length(minimum.z)};
}

/// Each stick is then contiguous.
Int3 sphere_axes(Int3 grid) {
  const Int3 order = sphere::axis_order(grid);
  return {order.z, order.x, order.y};
}

void sort_sphere(Int3 grid, std::vector<Int3>& miller) {
  check_grid("sort_sphere", grid);
  const sphere::Bounds bounds = sphere::bounds_of(miller, grid, false);
  const Int3 axes = sphere_axes(grid);
  std::vector<Int3> sorted(miller.size());
  // A counting sort for each index, the least significant first.
  for (const int axis : {axes.x, axes.y, axes.z}) {
    std::vector<int> starts(bounds.span[axis] + 1);
    for (const Int3& m : miller) ++starts[m[axis] - bounds.lowest[axis] + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Int3& m : miller) sorted[starts[m[axis] - bounds.lowest[axis]]++] = m;
    miller.swap(sorted);
  }
}

bool in_half_sphere(Int3 grid, Int3 miller) { return SortKey{grid}(miller) >= 0; }

double sphere_fft_workspace_bytes(Memory memory, Int3 grid) {
  // One pack needs at most the sticks of a quarter of the grid in 128-byte elements on the CPU, or
  // a box and the library's copy of it; and a density has up to four sums.
  constexpr double bytes_per_point = 32 + 4 * sizeof(double);
  const auto chunk = static_cast<double>(sphere::chunk_bytes(memory));
  const double one_pack = bytes_per_point * grid.x * grid.y * grid.z;
  if (memory == Memory::gpu) return std::max(1.5 * chunk, 0.5 * chunk + one_pack);
  const Int3 lengths = sphere::permuted(grid, sphere::axis_order(grid));
  const double scratch = 128 * std::max(lengths.x * (lengths.y / 2.0 + 4), 9.0 * lengths.z);
  return 1.5 * chunk + one_pack + cpu_threads() * scratch;
}

template <class Real>
SphereFft<Real>::SphereFft(const Executor& exec, Int3 grid,
                           const std::vector<std::vector<Int3>>& spheres, bool real_functions)
    : exec_{exec} {
  check_grid("SphereFft", grid);
  points_ = sphere::points_of(grid);
  for (const auto& miller : spheres) {
    check_sphere(miller, grid, real_functions);
    sphere_sizes_.push_back(static_cast<Index>(miller.size()));
  }
  transform_ = sphere::make_fused<Real>(exec, grid, spheres, real_functions);
  if (!transform_) transform_ = sphere::make_full_box<Real>(exec, grid, spheres, real_functions);
}

template <class Real>
SphereFft<Real>::SphereFft(SphereFft&& other) noexcept = default;
template <class Real>
SphereFft<Real>& SphereFft<Real>::operator=(SphereFft&& other) noexcept = default;
template <class Real>
SphereFft<Real>::~SphereFft() = default;

template <class Real>
typename SphereFft<Real>::Multiplier SphereFft<Real>::prepare(
    MatrixView<const double> fields) const {
  require_operand("SphereFft::prepare", exec_, "fields", fields, {points_, fields.extent(1)});
  return {transform_->prepare(fields)};
}

template <class Real>
void SphereFft<Real>::multiply(const Multiplier& fields, VectorView<const int> field_of_sphere,
                               Index first_sphere, BatchView<const Complex<Real>> psi,
                               BatchView<Complex<Real>> out) const {
  const char* function = "SphereFft::multiply";
  const auto values = fields.values.view();
  const Index plane_waves = check_batch(function, field_of_sphere, first_sphere, psi);
  require_operand(function, exec_, "the multiplier", values, {points_, values.extent(1)});
  require_operand(function, exec_, "out", out, psi.extents());
  if (plane_waves == 0 || psi.size() == 0) return;
  const auto numbers = field_of_sphere.slice(0, first_sphere, psi.extent(2));
  check_field_numbers(function, numbers, values.extent(1));
  transform_->multiply(values, {first_sphere, numbers.data(), psi}, out);
}

template <class Real>
void SphereFft<Real>::add_density(VectorView<const int> field_of_sphere, Index first_sphere,
                                  BatchView<const Complex<Real>> psi,
                                  MatrixView<const double> weights,
                                  MatrixView<double> density) const {
  const char* function = "SphereFft::add_density";
  const Index plane_waves = check_batch(function, field_of_sphere, first_sphere, psi);
  require_operand(function, exec_, "weights", weights, {psi.extent(1), psi.extent(2)});
  require_operand(function, exec_, "density", density, {points_, density.extent(1)});
  if (plane_waves == 0 || psi.size() == 0) return;
  const auto numbers = field_of_sphere.slice(0, first_sphere, psi.extent(2));
  check_field_numbers(function, numbers, density.extent(1));
  transform_->add_density({first_sphere, numbers.data(), psi}, weights, density);
}

template <class Real>
Index SphereFft<Real>::check_batch(const char* function, VectorView<const int> field_of_sphere,
                                   Index first_sphere, BatchView<const Complex<Real>> psi) const {
  const auto spheres = static_cast<Index>(sphere_sizes_.size());
  require_operand(function, exec_, "field_of_sphere", field_of_sphere, {spheres});
  require_on_device(function, exec_, "psi", psi);
  require(function, first_sphere >= 0 && psi.extent(2) <= spheres - first_sphere,
          "the batch reaches beyond the spheres");
  Index largest = 0;
  for (Index b = 0; b < psi.extent(2); ++b) {
    largest = std::max(largest, sphere_sizes_[first_sphere + b]);
  }
  require(function, psi.extent(0) >= largest, "psi has fewer rows than a sphere has plane waves");
  return largest;
}

template class SphereFft<float>;
template class SphereFft<double>;

}  // namespace swell::linalg
