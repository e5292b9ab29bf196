// Argument checks. Each throws an ArgumentError that starts with the function's name.
#pragma once

#include <span>

#include "core/executor.hpp"
#include "core/view.hpp"

namespace swell::linalg {

/// Keeps a parameter out of template deduction, so that literals and writable views convert to it.
template <class T>
using Like = std::type_identity_t<T>;

namespace detail {
using Shape = std::span<const Index>;
[[noreturn]] void throw_wrong_device(const char* function, const Executor& exec, const char* name);
[[noreturn]] void throw_wrong_shape(const char* function, const char* name, Shape shape,
                                    Shape expected);
[[noreturn]] void throw_mismatch(const char* function, const char* a_name, Shape a,
                                 const char* b_name, Shape b);
}  // namespace detail

/// "gmres: the tolerance must be positive"
void require(const char* function, bool condition, const char* complaint);

/// "gemm: a is in host memory, but the executor is a GPU". An empty view is on every device.
template <class T, int Rank>
void require_on_device(const char* function, const Executor& exec, const char* name,
                       const View<const T, Rank>& view) {
  if (view.size() > 0 && view.memory() != exec.memory()) {
    detail::throw_wrong_device(function, exec, name);
  }
}

/// "scale_rows: factors is 3×1, but must be 4×1"
template <class T, int Rank>
void require_shape(const char* function, const char* name, const View<const T, Rank>& view,
                   Like<Extents<Rank>> expected) {
  if (view.extents() != expected) {
    detail::throw_wrong_shape(function, name, view.extents(), expected);
  }
}

/// require_on_device and require_shape.
template <class T, int Rank>
void require_operand(const char* function, const Executor& exec, const char* name,
                     const View<const T, Rank>& view, Like<Extents<Rank>> expected) {
  require_on_device(function, exec, name, view);
  require_shape(function, name, view, expected);
}

/// "gemm: a (4×3×1) does not match b (2×5×1)"
template <class A, class B>
void require_match(const char* function, bool match, const char* a_name, const A& a,
                   const char* b_name, const B& b) {
  if (!match) detail::throw_mismatch(function, a_name, a.extents(), b_name, b.extents());
}

/// A batch of one repeated `count` times without copying; any other view as it is.
template <class T, int Rank>
View<const T, Rank> broadcast(const View<const T, Rank>& view, Index count) {
  if (view.extent(Rank - 1) != 1) return view;
  auto extents = view.extents();
  auto strides = view.strides();
  extents[Rank - 1] = count;
  strides[Rank - 1] = 0;
  return {view.data(), extents, strides, view.memory()};
}

}  // namespace swell::linalg
