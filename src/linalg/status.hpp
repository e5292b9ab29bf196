// What the batched factorisations and eigensolvers have in common.
#pragma once

namespace swell::linalg {

// Each matrix gets a status, and a failure never spoils the others. A positive status is the step,
// counted from 1, at which a factorisation broke down. The results for a failed matrix are
// undefined.
inline constexpr int succeeded = 0;
inline constexpr int not_finite = -1;
inline constexpr int not_converged = -2;

/// Who does the work: swell's kernels, or LAPACK, cuBLAS and cuSOLVER. `fastest` chooses by size.
enum class Route { fastest, own, vendor };

}  // namespace swell::linalg
