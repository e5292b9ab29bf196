// Vectors and matrices in three dimensions.
#pragma once

#include <cmath>

#include "core/types.hpp"

namespace swell {

/// Three of anything that adds and scales. Three rows make a matrix.
template <class T>
struct Triple {
  T x, y, z;

  SWELL_INLINE constexpr T& operator[](Index i) { return i == 0 ? x : i == 1 ? y : z; }
  SWELL_INLINE constexpr const T& operator[](Index i) const { return i == 0 ? x : i == 1 ? y : z; }

  SWELL_INLINE friend constexpr Triple operator+(Triple a, Triple b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  SWELL_INLINE friend constexpr Triple operator-(Triple a, Triple b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  SWELL_INLINE friend constexpr Triple operator-(Triple a) { return {-a.x, -a.y, -a.z}; }
  SWELL_INLINE constexpr Triple& operator+=(Triple b) { return *this = *this + b; }
  SWELL_INLINE constexpr Triple& operator-=(Triple b) { return *this = *this - b; }
  friend constexpr bool operator==(const Triple&, const Triple&) = default;
};

using Vec3 = Triple<double>;
using Mat3 = Triple<Vec3>;
using Int3 = Triple<int>;
using IntMat3 = Triple<Int3>;

template <class T>
SWELL_INLINE constexpr Triple<T> operator*(double s, Triple<T> a) {
  return {s * a.x, s * a.y, s * a.z};
}

template <class T>
SWELL_INLINE constexpr Triple<T> operator/(Triple<T> a, double s) {
  return {a.x / s, a.y / s, a.z / s};
}

template <class T>
SWELL_INLINE constexpr T dot(Triple<T> a, Triple<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
SWELL_INLINE constexpr Triple<T> cross(Triple<T> a, Triple<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

SWELL_INLINE double norm(Vec3 a) { return std::sqrt(dot(a, a)); }

SWELL_INLINE constexpr Vec3 to_real(Int3 a) { return {1.0 * a.x, 1.0 * a.y, 1.0 * a.z}; }
SWELL_INLINE constexpr Mat3 to_real(IntMat3 m) {
  return {to_real(m.x), to_real(m.y), to_real(m.z)};
}

template <class T>
SWELL_INLINE constexpr Triple<Triple<T>> transpose(Triple<Triple<T>> m) {
  return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

/// Matrix times column vector.
template <class T>
SWELL_INLINE constexpr Triple<T> operator*(Triple<Triple<T>> m, Triple<T> v) {
  return {dot(m.x, v), dot(m.y, v), dot(m.z, v)};
}

template <class T>
SWELL_INLINE constexpr Triple<Triple<T>> operator*(Triple<Triple<T>> a, Triple<Triple<T>> b) {
  const auto columns = transpose(b);
  return {columns * a.x, columns * a.y, columns * a.z};
}

template <class T>
SWELL_INLINE constexpr T determinant(Triple<Triple<T>> m) {
  return dot(m.x, cross(m.y, m.z));
}

SWELL_INLINE constexpr Mat3 inverse(Mat3 m) {
  return transpose(Mat3{cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)}) / determinant(m);
}

/// a ⊗ b
SWELL_INLINE constexpr Mat3 outer(Vec3 a, Vec3 b) { return {a.x * b, a.y * b, a.z * b}; }

SWELL_INLINE constexpr double trace(Mat3 m) { return m.x.x + m.y.y + m.z.z; }

SWELL_INLINE constexpr Mat3 identity3() { return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}; }

}  // namespace swell
