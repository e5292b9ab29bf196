#include <algorithm>
#include <functional>
#include <numeric>

#include "core/error.hpp"
#include "io/hdf5_calls.hpp"

namespace swell::hdf5 {
namespace {

Handle text_type(std::size_t length) {
  Handle type{H5Tcopy(H5T_C_S1)};
  check(H5Tset_size(type, std::max<std::size_t>(length, 1)));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Index element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>{});
}

void require_size(const Shape& shape, Index size) {
  if (size == element_count(shape)) return;
  throw ArgumentError{std::to_string(size) + " values for a dataset of " +
                      std::to_string(element_count(shape))};
}

/// Equal, contiguous pieces, small enough to stay in cache between the copy and the checksum.
Dimensions chunk_of(const Shape& shape, Index element_bytes) {
  constexpr Index chunk_bytes = 512 << 10;
  Index room = chunk_bytes / element_bytes;
  Dimensions chunk(shape.size());
  for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    chunk[axis] = ceil_div(shape[axis], ceil_div(shape[axis], std::max<Index>(room, 1)));
    room /= shape[axis];
  }
  return chunk;
}

/// Small data lie in the dataset's header, which has a checksum; the rest get one per chunk.
Handle storage_for(const Shape& shape, Index element_bytes) {
  constexpr Index header_bytes = 16 << 10;
  Handle storage{H5Pcreate(H5P_DATASET_CREATE)};
  check(H5Pset_obj_track_times(storage, false));
  if (element_count(shape) * element_bytes <= header_bytes) {
    check(H5Pset_layout(storage, H5D_COMPACT));
  } else {
    const Dimensions chunk = chunk_of(shape, element_bytes);
    check(H5Pset_chunk(storage, static_cast<int>(chunk.size()), chunk.data()));
    check(H5Pset_fletcher32(storage));
  }
  return storage;
}

void attach(hid_t object, const std::string& name, hid_t type, const void* value) {
  const Handle attribute{
      H5Acreate2(object, name.c_str(), type, space_of({}), H5P_DEFAULT, H5P_DEFAULT)};
  check(H5Awrite(attribute, type, value));
}

Handle create_dataset(hid_t file, const std::string& path, const std::string& units, hid_t type,
                      const Shape& shape) {
  const Handle link{H5Pcreate(H5P_LINK_CREATE)};
  check(H5Pset_create_intermediate_group(link, 1));
  Handle dataset{H5Dcreate2(file, path.c_str(), type, space_of({shape.begin(), shape.end()}), link,
                            storage_for(shape, static_cast<Index>(H5Tget_size(type))),
                            H5P_DEFAULT)};
  attach(dataset, "units", text_type(units.size()), units.c_str());
  return dataset;
}

hid_t create_file(const std::string& file) {
  const Handle access = file_access();
  // The first format in which all metadata have checksums.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  // Without a chunk cache a full disk fails the write, and not a destructor.
  check(H5Pset_cache(access, 0, 0, 0, 1.0));
  return check(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
}

}  // namespace

Handle::Handle(std::int64_t id) : id_{check(id)} {}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

template <class T>
void Dataset<T>::write(std::span<const T> values) const {
  require_size(shape_, std::ssize(values));
  if (values.empty()) return;
  check(H5Dwrite(handle_, type_of<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
}

template <class T>
void Dataset<T>::write_slice(Index index, std::span<const T> values) const {
  Shape slice = shape_;
  slice.at(0) = 1;
  require_size(slice, std::ssize(values));
  const Dimensions count(slice.begin(), slice.end());
  Dimensions start(slice.size());
  start[0] = index;
  const Handle part{H5Dget_space(handle_)};
  check(H5Sselect_hyperslab(part, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  check(H5Dwrite(handle_, type_of<T>(), space_of(count), part, H5P_DEFAULT, values.data()));
}

Writer::Writer(const std::string& file) : file_{create_file(file)} {}

void Writer::set_attribute(const std::string& name, const std::string& value) {
  attach(file_, name, text_type(value.size()), value.c_str());
}

void Writer::set_attribute(const std::string& name, int value) {
  attach(file_, name, H5T_NATIVE_INT, &value);
}

template <class T>
Dataset<T> Writer::create(const std::string& path, const std::string& units, const Shape& shape) {
  return {create_dataset(file_, path, units, type_of<T>(), shape), shape};
}

void Writer::write_texts(const std::string& path, const std::vector<std::string>& texts) {
  std::size_t length = 1;
  for (const std::string& text : texts) length = std::max(length, text.size());
  std::string padded;
  for (const std::string& text : texts) padded.append(text).append(length - text.size(), '\0');
  const Handle type = text_type(length);
  const Handle dataset = create_dataset(file_, path, "text", type, {std::ssize(texts)});
  check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()));
}

void Writer::close() { check(H5Fclose(file_.release())); }

#define SWELL_INSTANTIATE(T) \
  template class Dataset<T>; \
  template Dataset<T> Writer::create(const std::string&, const std::string&, const Shape&);
SWELL_INSTANTIATE(std::int16_t)
SWELL_INSTANTIATE(int)
SWELL_INSTANTIATE(double)
SWELL_INSTANTIATE(Complex<double>)

}  // namespace swell::hdf5
