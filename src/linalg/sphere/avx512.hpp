// The kernels on 64-byte vectors. They are compiled apart, in avx512.cpp, and chosen at run time.
#pragma once

#include "linalg/sphere/planes.hpp"
#include "linalg/sphere/sticks.hpp"

namespace swell::linalg::sphere {

#define SWELL_WIDE_KERNELS(linkage, Real)                             \
  linkage template struct SticksToGrid<Simd<Real, 64>, ShortLines>;   \
  linkage template struct SticksToGrid<Simd<Real, 64>, LongLines>;    \
  linkage template struct SticksToSphere<Simd<Real, 64>, ShortLines>; \
  linkage template struct SticksToSphere<Simd<Real, 64>, LongLines>;  \
  linkage template struct MultiplyPlanes<Simd<Real, 64>>;             \
  linkage template struct SquarePlanes<Simd<Real, 64>>

SWELL_WIDE_KERNELS(extern, float);
SWELL_WIDE_KERNELS(extern, double);

}  // namespace swell::linalg::sphere
