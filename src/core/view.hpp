// Views: arrays that own nothing, and that kernels capture by value.
#pragma once

#include <type_traits>

#include "core/types.hpp"

namespace swell {

enum class Memory { host, gpu };

template <class T, int Rank>
class View;

/// A read-only array whose first index is contiguous; the others may have any stride.
template <class T, int Rank>
class View<const T, Rank> {
 public:
  View() = default;
  SWELL_INLINE View(const T* data, Extents<Rank> extents, Extents<Rank> strides, Memory memory)
      : data_{data}, extents_{extents}, strides_{strides}, memory_{memory} {}
  /// Densely packed.
  SWELL_INLINE View(const T* data, Extents<Rank> extents, Memory memory)
      : data_{data}, extents_{extents}, strides_{1}, memory_{memory} {
    for (int axis = 1; axis < Rank; ++axis) strides_[axis] = strides_[axis - 1] * extents[axis - 1];
  }

  SWELL_INLINE const T* data() const { return data_; }
  SWELL_INLINE Memory memory() const { return memory_; }
  SWELL_INLINE Extents<Rank> extents() const { return extents_; }
  SWELL_INLINE Extents<Rank> strides() const { return strides_; }
  SWELL_INLINE Index extent(int axis) const { return extents_[axis]; }
  SWELL_INLINE Index stride(int axis) const { return strides_[axis]; }
  SWELL_INLINE Index size() const {
    Index size = 1;
    for (int axis = 0; axis < Rank; ++axis) size *= extents_[axis];
    return size;
  }

  template <class... Rest>
  SWELL_INLINE const T& operator()(Index first, Rest... rest) const {
    static_assert(1 + sizeof...(Rest) == Rank);
    [[maybe_unused]] int axis = 0;
    ((first += rest * strides_[++axis]), ...);
    return data_[first];
  }

  /// Fixes the last index: an element of a vector, a column of a matrix, a matrix of a batch.
  SWELL_INLINE decltype(auto) operator[](Index last) const {
    if constexpr (Rank == 1) {
      return data_[last];
    } else {
      return View<const T, Rank - 1>{data_ + last * strides_[Rank - 1], resized<Rank - 1>(extents_),
                                     resized<Rank - 1>(strides_), memory_};
    }
  }

  /// Indices first, …, first + count − 1 along one axis.
  SWELL_INLINE View slice(int axis, Index first, Index count) const {
    View part = *this;
    part.data_ += first * strides_[axis];
    part.extents_[axis] = count;
    return part;
  }

  /// The same elements with further indices of length 1, such as a matrix as a batch of one.
  template <int Higher>
  SWELL_INLINE View<const T, Higher> as_rank() const {
    const Index span = extents_[Rank - 1] * strides_[Rank - 1];
    return {data_, resized<Higher>(extents_, 1), resized<Higher>(strides_, span), memory_};
  }

  /// Of a densely packed view: the same elements in another shape.
  template <class... Lengths>
  SWELL_INLINE View<const T, sizeof...(Lengths)> reshaped(Lengths... lengths) const {
    return {data_, {static_cast<Index>(lengths)...}, memory_};
  }
  SWELL_INLINE View<const T, 1> flat() const { return reshaped(size()); }

  /// The same bytes as elements of another size, such as n complex numbers as 2n real ones.
  template <class U>
  SWELL_INLINE View<const U, Rank> as() const {
    View<const U, Rank> other{reinterpret_cast<const U*>(data_), extents_, strides_, memory_};
    other.extents_[0] = extents_[0] * Index{sizeof(T)} / Index{sizeof(U)};
    for (int axis = 1; axis < Rank; ++axis) {
      other.strides_[axis] = strides_[axis] * Index{sizeof(T)} / Index{sizeof(U)};
    }
    return other;
  }

 private:
  template <class, int>
  friend class View;

  template <int N>
  SWELL_INLINE static Extents<N> resized(Extents<Rank> values, Index padding = 0) {
    Extents<N> result{};
    for (int axis = 0; axis < N; ++axis) result[axis] = axis < Rank ? values[axis] : padding;
    return result;
  }

  const T* data_ = nullptr;
  Extents<Rank> extents_{};
  Extents<Rank> strides_{};
  Memory memory_ = Memory::host;
};

/// A writable view. It is a read-only view too, so templates deduce T from either.
template <class T, int Rank>
class View : public View<const T, Rank> {
  using ReadOnly = View<const T, Rank>;

 public:
  View() = default;
  SWELL_INLINE View(T* data, Extents<Rank> extents, Extents<Rank> strides, Memory memory)
      : ReadOnly{data, extents, strides, memory} {}
  SWELL_INLINE View(T* data, Extents<Rank> extents, Memory memory)
      : ReadOnly{data, extents, memory} {}

  SWELL_INLINE T* data() const { return const_cast<T*>(ReadOnly::data()); }
  template <class... Indices>
  SWELL_INLINE T& operator()(Indices... indices) const {
    return writable(ReadOnly::operator()(indices...));
  }
  SWELL_INLINE decltype(auto) operator[](Index last) const {
    return writable(ReadOnly::operator[](last));
  }
  SWELL_INLINE View slice(int axis, Index first, Index count) const {
    return writable(ReadOnly::slice(axis, first, count));
  }
  template <int Higher>
  SWELL_INLINE View<T, Higher> as_rank() const {
    return writable(ReadOnly::template as_rank<Higher>());
  }
  template <class... Lengths>
  SWELL_INLINE View<T, sizeof...(Lengths)> reshaped(Lengths... lengths) const {
    return writable(ReadOnly::reshaped(lengths...));
  }
  SWELL_INLINE View<T, 1> flat() const { return writable(ReadOnly::flat()); }
  template <class U>
  SWELL_INLINE View<U, Rank> as() const {
    return writable(ReadOnly::template as<U>());
  }

 private:
  SWELL_INLINE static T& writable(const T& element) { return const_cast<T&>(element); }
  template <class U, int R>
  SWELL_INLINE static View<U, R> writable(View<const U, R> view) {
    return {const_cast<U*>(view.data()), view.extents(), view.strides(), view.memory()};
  }
};

template <class T>
using VectorView = View<T, 1>;
/// (row, column), with leading dimension stride(1).
template <class T>
using MatrixView = View<T, 2>;
/// (row, column, matrix)
template <class T>
using BatchView = View<T, 3>;

/// The elements of a std::vector or any other contiguous container on the host.
template <class Container>
auto host_view(Container& elements) {
  using Element = std::remove_pointer_t<decltype(elements.data())>;
  return VectorView<Element>{elements.data(), {static_cast<Index>(elements.size())}, Memory::host};
}

}  // namespace swell
