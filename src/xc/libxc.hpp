// The functionals that have a part which is not built in.
#pragma once

#include "xc/functional.hpp"
#include "xc/point.hpp"

namespace swell::xc {

bool needs_libxc(const Functional& functional);

/// The fields are on the host.
void evaluate_with_libxc(const Functional& functional, const Fields& fields);

}  // namespace swell::xc
