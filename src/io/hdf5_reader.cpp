#include <algorithm>
#include <cmath>

#include "io/hdf5_calls.hpp"

namespace swell::hdf5 {
namespace {

Dimensions dimensions_of(hid_t space) {
  Dimensions dimensions(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, dimensions.data(), nullptr));
  return dimensions;
}

/// A foreign file can claim any size. swell compresses only Miller indices, which are smaller
/// than their coefficients, so nothing in its own is larger than the file. The factor leaves room
/// for wider types and for a copy that was repacked.
std::size_t bounded_count(hid_t object, const Dimensions& dimensions, std::size_t element_bytes) {
  constexpr double largest_expansion = 16;
  hsize_t file_bytes = 0;
  check(H5Fget_filesize(Handle{H5Iget_file_id(object)}, &file_bytes));
  double count = 1;
  double extent = static_cast<double>(element_bytes);
  for (const hsize_t length : dimensions) {
    count *= static_cast<double>(length);
    extent *= std::max(static_cast<double>(length), 1.0);
  }
  if (extent > largest_expansion * static_cast<double>(file_bytes)) {
    throw Error{"a dataset is implausibly large"};
  }
  return static_cast<std::size_t>(count);
}

Dimensions shape_of(hid_t dataset) { return dimensions_of(Handle{H5Dget_space(dataset)}); }

/// Empty if it has no chunks.
Dimensions chunk_of(hid_t dataset) {
  const Handle storage{H5Dget_create_plist(dataset)};
  const H5D_layout_t layout = check(H5Pget_layout(storage));
  if (layout == H5D_VIRTUAL || check(H5Pget_external_count(storage)) > 0) {
    throw Error{"a dataset lies in another file"};
  }
  if (layout != H5D_CHUNKED) return {};
  Dimensions chunk(H5S_MAX_RANK);
  chunk.resize(check(H5Pget_chunk(storage, H5S_MAX_RANK, chunk.data())));
  return chunk;
}

Handle open_dataset(hid_t file, const std::string& path) {
  Handle dataset{H5Dopen2(file, path.c_str(), H5P_DEFAULT)};
  const std::size_t element_bytes = H5Tget_size(Handle{H5Dget_type(dataset)});
  bounded_count(file, shape_of(dataset), element_bytes);
  bounded_count(file, chunk_of(dataset), element_bytes);
  return dataset;
}

Dimensions checked_shape(hid_t dataset, const Shape& expected) {
  Dimensions found = shape_of(dataset);
  const auto fits = [](hsize_t length, Index wanted) {
    return wanted == any_length || std::cmp_equal(length, wanted);
  };
  if (!std::equal(found.begin(), found.end(), expected.begin(), expected.end(), fits)) {
    throw Error{"its shape does not fit the rest"};
  }
  return found;
}

/// Returns action(dataset), and names the dataset in any error.
template <class Action>
auto with_dataset(hid_t file, const std::string& path, Action action) {
  try {
    return action(open_dataset(file, path));
  } catch (const Error& error) {
    throw Error{"/" + path + ": " + error.what()};
  }
}

template <class T>
bool is_finite(T value) {
  if constexpr (is_complex<T>) {
    return std::isfinite(real(value)) && std::isfinite(imag(value));
  } else {
    return std::isfinite(value);
  }
}

template <class T>
std::vector<T> read_values(hid_t dataset, Dimensions count, const std::vector<Range>& ranges) {
  const Handle part{H5Dget_space(dataset)};
  Dimensions start(count.size());
  for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
    start.at(axis) = ranges[axis].first;
    count[axis] = ranges[axis].count;
  }
  if (!ranges.empty()) {
    check(H5Sselect_hyperslab(part, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  }
  std::vector<T> values(bounded_count(dataset, count, sizeof(T)));
  if (values.empty()) return values;
  check(H5Dread(dataset, type_of<T>(), space_of(count), part, H5P_DEFAULT, values.data()));
  if (!std::all_of(values.begin(), values.end(), is_finite<T>)) {
    throw Error{"a number is not finite"};
  }
  return values;
}

/// Reading one element of a chunk tests the checksum of it all.
void read_corners_of_chunks(hid_t dataset) {
  const Dimensions shape = shape_of(dataset);
  const Dimensions chunk = chunk_of(dataset);
  if (chunk.empty()) return;
  if (chunk.size() != shape.size()) throw Error{"its chunks do not fit its shape"};
  Dimensions count(shape.size());
  std::transform(shape.begin(), shape.end(), chunk.begin(), count.begin(), ceil_div);
  // The library itself spends kilobytes on each chunk of a selection.
  const Handle type{H5Dget_type(dataset)};
  const std::size_t bytes = H5Tget_size(type);
  std::vector<std::byte> sample(bounded_count(dataset, count, bytes + 4096) * bytes);
  if (sample.empty()) return;
  const Dimensions start(shape.size());
  const Handle corners{H5Dget_space(dataset)};
  check(H5Sselect_hyperslab(corners, H5S_SELECT_SET, start.data(), chunk.data(), count.data(),
                            nullptr));
  check(H5Dread(dataset, type, space_of(count), corners, H5P_DEFAULT, sample.data()));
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
std::vector<std::string> read_texts(hid_t object, hid_t type, const Dimensions& dimensions,
                                    Read read) {
  if (H5Tget_class(type) != H5T_STRING) throw Error{"found numbers in place of text"};
  const std::size_t length = H5Tget_size(type);
  std::vector<std::string> texts(bounded_count(object, dimensions, length + sizeof(std::string)));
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
  return read_texts(object, type, {}, [&](void* to) { return H5Aread(attribute, type, to); })
      .front();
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

bool Reader::has(const std::string& path) const {
  const std::size_t slash = path.rfind('/');
  if (slash != std::string::npos && !has(path.substr(0, slash))) return false;
  return check(H5Lexists(file_, path.c_str(), H5P_DEFAULT)) > 0;
}

Shape Reader::shape(const std::string& path, const Shape& expected) const {
  const Dimensions found =
      with_dataset(file_, path, [&](hid_t dataset) { return checked_shape(dataset, expected); });
  return {found.begin(), found.end()};
}

template <class T>
std::vector<T> Reader::read(const std::string& path, const Shape& expected,
                            const std::vector<Range>& part) const {
  return with_dataset(file_, path, [&](hid_t dataset) {
    return read_values<T>(dataset, checked_shape(dataset, expected), part);
  });
}

std::vector<double> Reader::numbers(const std::string& path) const {
  return with_dataset(file_, path, [](hid_t dataset) {
    return read_values<double>(dataset, shape_of(dataset), {});
  });
}

std::vector<std::string> Reader::texts(const std::string& path, Index count) const {
  return with_dataset(file_, path, [&](hid_t dataset) {
    const Handle type{H5Dget_type(dataset)};
    return read_texts(dataset, type, checked_shape(dataset, {count}), [&](void* to) {
      return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, to);
    });
  });
}

/// Opening it tests the header, and the data in it.
void Reader::verify(const std::string& path) const {
  with_dataset(file_, path, read_corners_of_chunks);
}

#define SWELL_INSTANTIATE(T)                                             \
  template std::vector<T> Reader::read(const std::string&, const Shape&, \
                                       const std::vector<Range>&) const;
SWELL_INSTANTIATE(int)
SWELL_INSTANTIATE(double)
SWELL_INSTANTIATE(Complex<double>)

}  // namespace swell::hdf5
