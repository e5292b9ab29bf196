#include "hamiltonian/dispersion_d3.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "core/error.hpp"

namespace swell {
namespace {

IonicEnergy d3_energy(const GrimmeD3& d3, const Crystal& crystal) {
  void* library = dlopen("libswell_d3.so", RTLD_NOW | RTLD_LOCAL);
  void* entry = library == nullptr ? nullptr : dlsym(library, "swell_d3");
  if (entry == nullptr) {
    throw InputError{fmt::format(
        "DFT-D3 needs the s-dftd3 library, which this build lacks ({}). In swell's folder, run "
        "`micromamba create -p ./.conda -c conda-forge simple-dftd3` and `cmake build && ./dev "
        "build`.",
        dlerror())};
  }
  IonicEnergy result;
  reinterpret_cast<decltype(&swell_d3)>(entry)(d3, crystal, result);
  return result;
}

}  // namespace

void require_d3(const GrimmeD3& d3) { d3_energy(d3, {}); }

DispersionD3::DispersionD3(const Basis& basis, const Ions& ions, const GrimmeD3& d3) {
  const Crystal crystal{basis.lattice(), ions.atoms()};
  if (!basis.executor().is_gpu()) {
    value_ = std::async(std::launch::deferred, d3_energy, d3, crystal);
    return;
  }
  // The thread that feeds the GPU keeps its core.
  value_ = std::async(std::launch::async, [d3, crystal, spare = cpu_threads() - 1] {
    omp_set_num_threads(std::max(spare, 1));
    return d3_energy(d3, crystal);
  });
}

}  // namespace swell
