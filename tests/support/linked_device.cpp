#include "core/view.hpp"

namespace swell::test {

Memory linked_device() {
#ifdef SWELL_LINKED_TO_GPU
  return Memory::gpu;
#else
  return Memory::host;
#endif
}

}  // namespace swell::test
