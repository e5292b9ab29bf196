// Arrays that own memory on a device.
#pragma once

#include <utility>
#include <vector>

#include "core/executor.hpp"
#include "core/view.hpp"

namespace swell {

/// A densely packed array, first index fastest. Its elements start undefined.
template <class T, int Rank = 1>
class Array {
 public:
  Array() = default;
  Array(const Executor& exec, Extents<Rank> extents)
      : exec_{exec}, view_{nullptr, extents, exec.memory()} {
    view_ = {static_cast<T*>(exec.allocate(bytes())), extents, exec.memory()};
  }
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array&& other) noexcept {
    Array{std::move(other)}.swap(*this);
    return *this;
  }
  ~Array() {
    if (data() != nullptr) exec_.deallocate(data());
  }

  static Array zeros(const Executor& exec, Extents<Rank> extents) {
    Array array{exec, extents};
    exec.zero(array.data(), array.bytes());
    return array;
  }

  /// A copy on `exec` of a densely packed view, which may be on the host.
  static Array copy_of(const Executor& exec, View<const T, Rank> source) {
    Array array{exec, source.extents()};
    exec.copy(array.data(), source.data(), array.bytes());
    return array;
  }

  Array copy() const { return copy_of(exec_, view()); }

  View<T, Rank> view() { return view_; }
  View<const T, Rank> view() const { return view_; }
  T* data() { return view_.data(); }
  const T* data() const { return view_.data(); }

  const Executor& executor() const { return exec_; }
  Extents<Rank> extents() const { return view_.extents(); }
  Index extent(int axis) const { return view_.extent(axis); }
  Index size() const { return view_.size(); }
  std::size_t bytes() const { return size() * sizeof(T); }

 private:
  void swap(Array& other) noexcept {
    std::swap(exec_, other.exec_);
    std::swap(view_, other.view_);
  }

  Executor exec_;
  View<T, Rank> view_;
};

template <class T>
Array<T> to_device(const Executor& exec, const std::vector<T>& values) {
  return Array<T>::copy_of(exec, host_view(values));
}

template <int Rank, class T>
Array<T, Rank> to_device(const Executor& exec, const std::vector<T>& values,
                         Extents<Rank> extents) {
  return Array<T, Rank>::copy_of(exec, {values.data(), extents, Memory::host});
}

/// n zeros, for a vector that may be large.
template <class T>
std::vector<T> host_vector(Index n) {
  std::vector<T> values;
  values.reserve(n);
  map_pages(values.data(), n * sizeof(T));
  values.resize(n);
  return values;
}

/// The elements of a densely packed view, once the queue has produced them.
template <class T, int Rank>
std::vector<T> to_host(const Executor& exec, View<const T, Rank> view) {
  std::vector<T> values = host_vector<T>(view.size());
  exec.copy(values.data(), view.data(), values.size() * sizeof(T));
  exec.synchronize();
  return values;
}

template <class T, int Rank>
std::vector<T> to_host(const Array<T, Rank>& array) {
  return to_host(array.executor(), array.view());
}

}  // namespace swell
