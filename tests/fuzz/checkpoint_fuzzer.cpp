// Any file is read in full or refused with an InputError. Checksums would stop nearly every change
// of bytes, so the fuzzer's data are a list of edits to a stored checkpoint: some damage its bytes,
// and others go through HDF5 to leave a sound file with the wrong contents.
#include <fuzzer/FuzzedDataProvider.h>
#include <hdf5.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <limits>

#include "io/ionic_history.hpp"
#include "io/result_file.hpp"
#include "io/saved_run.hpp"
#include "io/system_differences.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;
using hdf5::Handle;

struct Original {
  std::string path;
  std::vector<hdf5::DatasetInfo> datasets = hdf5::Reader{path}.datasets();
  Calculation system = SavedRun{path}.system();
};

const std::string path = "fuzz.h5";

hid_t pick_type(FuzzedDataProvider& edits, hid_t old_type) {
  return edits.PickValueInArray({old_type, old_type, H5T_NATIVE_DOUBLE, H5T_NATIVE_INT8,
                                 H5T_NATIVE_UINT64, H5T_C_S1, H5T_STD_REF_OBJ});
}

/// The new dataset holds one value throughout, and takes no room however large it is.
void replace_dataset(hid_t file, const hdf5::DatasetInfo& dataset, FuzzedDataProvider& edits) {
  const Handle old_type{H5Dget_type(Handle{H5Dopen2(file, dataset.path.c_str(), H5P_DEFAULT)})};
  H5Ldelete(file, dataset.path.c_str(), H5P_DEFAULT);
  if (edits.ConsumeIntegralInRange(0, 7) == 0) return;
  std::vector<hsize_t> shape(dataset.shape.begin(), dataset.shape.end());
  if (edits.ConsumeIntegralInRange(0, 7) == 0) shape.resize(edits.ConsumeIntegralInRange(0, 4), 1);
  for (hsize_t& n : shape) {
    n = edits.PickValueInArray<hsize_t>({n, n, n, n, 0, 1, n + 1, 2 * n, 1 << 12, 1UL << 31});
  }
  const double value = edits.PickValueInArray(
      {0.0, 1.0, -1.0, 2.0, 1e-310, 3e9, -3e9, 1e308, std::numeric_limits<double>::quiet_NaN()});
  const hid_t type = pick_type(edits, old_type);
  const Handle storage{H5Pcreate(H5P_DATASET_CREATE)};
  if (H5Tget_class(type) <= H5T_FLOAT) H5Pset_fill_value(storage, H5T_NATIVE_DOUBLE, &value);
  if (!shape.empty() && edits.ConsumeBool()) {
    const std::vector<hsize_t> chunk(shape.size(), 1);
    H5Pset_chunk(storage, static_cast<int>(chunk.size()), chunk.data());
  }
  const Handle space{H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr)};
  H5Dclose(H5Dcreate2(file, dataset.path.c_str(), type, space, H5P_DEFAULT, storage, H5P_DEFAULT));
}

void edit_contents(const std::vector<hdf5::DatasetInfo>& datasets, FuzzedDataProvider& edits) {
  const Handle file{H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)};
  for (int n = edits.ConsumeIntegralInRange(0, 4); n > 0; --n) {
    const auto& dataset = datasets[edits.ConsumeIntegralInRange(0UL, datasets.size() - 1)];
    if (H5Lexists(file, dataset.path.c_str(), H5P_DEFAULT) > 0)
      replace_dataset(file, dataset, edits);
  }
}

void edit_bytes(FuzzedDataProvider& edits) {
  const std::uintmax_t size = fs::file_size(path);
  if (edits.ConsumeIntegralInRange(0, 15) == 0) {
    fs::resize_file(path, edits.ConsumeIntegralInRange(0UL, size));
  }
  std::fstream file{path, std::ios::in | std::ios::out | std::ios::binary};
  while (edits.remaining_bytes() > 0) {
    file.seekp(edits.ConsumeIntegralInRange<std::streamoff>(0, static_cast<std::streamoff>(size)));
    file << edits.ConsumeBytesAsString(edits.ConsumeIntegralInRange(1, 8));
  }
}

void read_for_restart(const Calculation& wanted) {
  const SavedRun saved{path};
  const Calculation& system = saved.system();
  composition_differences(system, wanted);
  geometry_differences(system.crystal, wanted.crystal);
  model_differences(system, wanted);
  kpoint_differences(system.discretization, wanted.discretization);
  filling_differences(system.electrons, wanted.electrons);
  saved.read([&](const hdf5::Reader& file) {
    if (file.has("ions")) read_ionic_history(file, system.crystal.atoms);
  });
  saved.history();
  saved.density();
  saved.next_density();
  const MixerHistory mixer = saved.mixer();
  for (int step = 0; step < mixer.n_steps; ++step) mixer.step(step);
  for (int k = 0; k < std::ssize(system.discretization.kpoints); ++k) {
    saved.orbitals(system.discretization.n_spins - 1, k);
  }
}

template <class Read>
void allowing_refusal(Read read) {
  try {
    read();
  } catch (const InputError&) {
  }
}

}  // namespace
}  // namespace swell

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace swell;
  static const std::array<Original, 2> originals{
      {{SWELL_SOURCE_DIR "/tests/program/data/format-1.checkpoint.h5"},
       {SWELL_SOURCE_DIR "/tests/program/data/format-1.vc-relax.checkpoint.h5"}}};
  FuzzedDataProvider edits{data, size};
  const Original& original = originals[edits.ConsumeIntegralInRange(0, 1)];
  // HDF5 knows a file by its inode, so each trial gets a new one.
  fs::remove(path);
  fs::copy_file(original.path, path);
  const int kinds = edits.ConsumeIntegralInRange(0, 3);
  if (kinds > 0) edit_contents(original.datasets, edits);
  if (kinds < 2) edit_bytes(edits);
  allowing_refusal([&] { read_for_restart(original.system); });
  allowing_refusal([] { inspect_result_file(path); });
  return 0;
}
