// Only code that depends on a 64-byte vector type belongs here: the linker might hand any other
// function to a processor that lacks AVX-512.
#include "linalg/sphere/avx512.hpp"

namespace swell::linalg::sphere {

SWELL_WIDE_KERNELS(, float);
SWELL_WIDE_KERNELS(, double);

}  // namespace swell::linalg::sphere
