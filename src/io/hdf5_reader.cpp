#include <algorithm>

#include "io/hdf5_calls.hpp"

namespace swell::hdf5 {
namespace {

/// A foreign file can claim any size, and nothing that is read whole comes near this one.
constexpr double largest_read = 1 << 30;

Dimensions dimensions_of(hid_t space) {
  Dimensions dimensions(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, dimensions.data(), nullptr));
  return dimensions;
}

std::size_t bounded_count(const Dimensions& dimensions, std::size_t element_bytes) {
  double count = 1;
  for (const hsize_t length : dimensions) count *= static_cast<double>(length);
  if (count * static_cast<double>(element_bytes) > largest_read) {
    throw Error{"a dataset is implausibly large"};
  }
  return static_cast<std::size_t>(count);
}

Handle open_dataset(hid_t file, const std::string& path) {
  return Handle{H5Dopen2(file, path.c_str(), H5P_DEFAULT)};
}

Handle open_scalar_attribute(hid_t object, const std::string& name) {
  Handle attribute{H5Aopen(object, name.c_str(), H5P_DEFAULT)};
  if (H5Sget_simple_extent_npoints(Handle{H5Aget_space(attribute)}) != 1) {
    throw Error{"the attribute " + name + " is not a single value"};
  }
  return attribute;
}

/// Strings of fixed length, as swell writes them, or of variable length, as h5py does.
template <class Read>
std::vector<std::string> read_texts(hid_t type, const Dimensions& dimensions, Read read) {
  if (H5Tget_class(type) != H5T_STRING) throw Error{"found numbers in place of text"};
  const std::size_t length = H5Tget_size(type);
  std::vector<std::string> texts(bounded_count(dimensions, length + sizeof(std::string)));
  if (check(H5Tis_variable_str(type)) > 0) {
    std::vector<char*> pointers(texts.size());
    check(read(pointers.data()));
    for (std::size_t i = 0; i < texts.size(); ++i) {
      if (pointers[i] != nullptr) texts[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
    return texts;
  }
  std::string padded(texts.size() * length, '\0');
  check(read(padded.data()));
  for (std::size_t i = 0; i < texts.size(); ++i) {
    texts[i] = padded.substr(i * length, length);
    texts[i].erase(texts[i].find_last_not_of('\0') + 1);
  }
  return texts;
}

std::string read_text_attribute(hid_t object, const std::string& name) {
  const Handle attribute = open_scalar_attribute(object, name);
  const Handle type{H5Aget_type(attribute)};
  return read_texts(type, {}, [&](void* to) { return H5Aread(attribute, type, to); }).front();
}

std::vector<std::string> object_paths(hid_t file) {
  std::vector<std::string> paths;
  const auto add = [](hid_t /*group*/, const char* path, const H5L_info_t* link, void* paths) {
    if (link->type == H5L_TYPE_HARD) {
      static_cast<std::vector<std::string>*>(paths)->emplace_back(path);
    }
    return herr_t{0};
  };
  // Asked to sort a damaged group, HDF5 1.10 frees memory that it never allocated.
  check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, add, &paths));
  std::sort(paths.begin(), paths.end());
  return paths;
}

hid_t open_file(const std::string& file) {
  const Handle access = file_access();
  return check(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access));
}

}  // namespace

Reader::Reader(const std::string& file) : file_{open_file(file)} {}

bool Reader::has_signature(const std::string& file) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return check(H5Fis_hdf5(file.c_str())) > 0;
}

bool Reader::has_attribute(const std::string& name) const {
  return check(H5Aexists(file_, name.c_str())) > 0;
}

std::string Reader::text_attribute(const std::string& name) const {
  return read_text_attribute(file_, name);
}

int Reader::integer_attribute(const std::string& name) const {
  int value = 0;
  check(H5Aread(open_scalar_attribute(file_, name), H5T_NATIVE_INT, &value));
  return value;
}

std::vector<DatasetInfo> Reader::datasets() const {
  std::vector<DatasetInfo> found;
  for (const std::string& path : object_paths(file_)) {
    const Handle object{H5Oopen(file_, path.c_str(), H5P_DEFAULT)};
    if (H5Iget_type(object) != H5I_DATASET) continue;
    const Dimensions shape = dimensions_of(Handle{H5Dget_space(object)});
    const bool has_units = check(H5Aexists(object, "units")) > 0;
    found.push_back({path, Shape(shape.begin(), shape.end()),
                     has_units ? read_text_attribute(object, "units") : ""});
  }
  return found;
}

std::vector<double> Reader::numbers(const std::string& path) const {
  const Handle dataset = open_dataset(file_, path);
  const Dimensions shape = dimensions_of(Handle{H5Dget_space(dataset)});
  std::vector<double> values(bounded_count(shape, sizeof(double)));
  check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

std::vector<std::string> Reader::texts(const std::string& path) const {
  const Handle dataset = open_dataset(file_, path);
  const Handle type{H5Dget_type(dataset)};
  return read_texts(type, dimensions_of(Handle{H5Dget_space(dataset)}), [&](void* to) {
    return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, to);
  });
}

void Reader::verify(const std::string& path) const {
  const Handle dataset = open_dataset(file_, path);  // Tests the header, and the data in it.
  const Handle storage{H5Dget_create_plist(dataset)};
  if (H5Pget_layout(storage) != H5D_CHUNKED) return;

  // Reading one element of a chunk tests the checksum of it all.
  const Handle corners{H5Dget_space(dataset)};
  const Handle type{H5Dget_type(dataset)};
  const Dimensions shape = dimensions_of(corners);
  Dimensions chunk(shape.size());
  check(H5Pget_chunk(storage, static_cast<int>(chunk.size()), chunk.data()));
  Dimensions count(shape.size());
  std::transform(shape.begin(), shape.end(), chunk.begin(), count.begin(), ceil_div);
  // The library itself spends kilobytes on each chunk of a selection.
  std::vector<std::byte> sample(bounded_count(count, H5Tget_size(type) + 1024) * H5Tget_size(type));
  if (sample.empty()) return;
  const Dimensions start(shape.size());
  check(H5Sselect_hyperslab(corners, H5S_SELECT_SET, start.data(), chunk.data(), count.data(),
                            nullptr));
  check(H5Dread(dataset, type, space_of(count), corners, H5P_DEFAULT, sample.data()));
}

}  // namespace swell::hdf5
