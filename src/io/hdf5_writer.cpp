#include <endian.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

#include "core/error.hpp"
#include "core/view.hpp"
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

/// Small data lie in the dataset's header, which has a checksum; the rest get one per chunk.
bool is_compact(const Shape& shape, Index element_bytes) {
  return element_count(shape) * element_bytes <= 16 << 10;
}

/// Equal, contiguous pieces, small enough to stay in cache between the copy and the checksum.
Shape chunk_of(const Shape& shape, Index element_bytes) {
  if (is_compact(shape, element_bytes)) return shape;
  constexpr Index chunk_bytes = 512 << 10;
  Index room = chunk_bytes / element_bytes;
  Shape chunk(shape.size());
  for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    chunk[axis] = ceil_div(shape[axis], ceil_div(shape[axis], std::max<Index>(room, 1)));
    room /= shape[axis];
  }
  return chunk;
}

Handle storage_for(const Shape& shape, Index element_bytes) {
  Handle storage{H5Pcreate(H5P_DATASET_CREATE)};
  check(H5Pset_obj_track_times(storage, false));
  if (is_compact(shape, element_bytes)) {
    check(H5Pset_layout(storage, H5D_COMPACT));
  } else {
    const Shape lengths = chunk_of(shape, element_bytes);
    const Dimensions chunk(lengths.begin(), lengths.end());
    check(H5Pset_chunk(storage, static_cast<int>(chunk.size()), chunk.data()));
    check(H5Pset_fletcher32(storage));
  }
  return storage;
}

/// What the library's filter would append to a chunk, but in a form that vectorises: Fletcher's
/// sums of the big-endian 16-bit words, modulo 65535, with 65535 for a multiple of that.
std::uint32_t fletcher32(const std::byte* data, Index bytes) {
  constexpr Index block = 256;  // The weighted sum of so many words fits 32 bits.
  std::uint64_t sum = 0;
  std::uint64_t sum_of_sums = 0;
  for (Index first = 0; first < bytes / 2; first += block) {
    const auto count = static_cast<std::uint32_t>(std::min(block, bytes / 2 - first));
    std::uint32_t plain = 0;
    std::uint32_t weighted = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      std::uint16_t word = 0;
      std::memcpy(&word, data + 2 * (first + i), 2);
      plain += be16toh(word);
      weighted += (count - i) * be16toh(word);
    }
    sum_of_sums += count * sum + weighted;
    sum += plain;
  }
  if (bytes % 2 == 1) {
    sum += std::to_integer<unsigned>(data[bytes - 1]) << 8;
    sum_of_sums += sum;
  }
  const auto reduced = [](std::uint64_t x) { return x == 0 ? 0 : (x - 1) % 65535 + 1; };
  return htole32(reduced(sum_of_sums) << 16 | reduced(sum));
}

/// Writes the checksum after the data, which must have room for it, and returns the new length.
Index append_checksum(std::byte* data, Index bytes) {
  const std::uint32_t checksum = fletcher32(data, bytes);
  std::memcpy(data + bytes, &checksum, sizeof(checksum));
  return bytes + Index{sizeof(checksum)};
}

void attach(hid_t object, const std::string& name, hid_t type, const void* value) {
  const Handle attribute{
      H5Acreate2(object, name.c_str(), type, space_of({}), H5P_DEFAULT, H5P_DEFAULT)};
  check(H5Awrite(attribute, type, value));
}

Handle create_dataset(hid_t file, const std::string& path, const std::string& units, hid_t type,
                      const Shape& shape, hid_t storage) {
  const Handle link{H5Pcreate(H5P_LINK_CREATE)};
  check(H5Pset_create_intermediate_group(link, 1));
  Handle dataset{H5Dcreate2(file, path.c_str(), type, space_of({shape.begin(), shape.end()}), link,
                            storage, H5P_DEFAULT)};
  attach(dataset, "units", text_type(units.size()), units.c_str());
  return dataset;
}

/// A chunk of one column, as the library's deflate and checksum filters would leave it.
template <class Stored>
std::vector<std::byte> deflated_column(std::span<const Int3> rows, Index column, Index length) {
  std::vector<Stored> values(length);
  std::transform(rows.begin(), rows.end(), values.begin(),
                 [=](const Int3& row) { return static_cast<Stored>(row[column]); });
  uLongf bytes = compressBound(length * sizeof(Stored));
  std::vector<std::byte> chunk(bytes + sizeof(std::uint32_t));
  if (compress2(reinterpret_cast<Bytef*>(chunk.data()), &bytes,
                reinterpret_cast<const Bytef*>(values.data()), length * sizeof(Stored),
                1) != Z_OK) {
    return {};
  }
  return {chunk.data(), chunk.data() + append_checksum(chunk.data(), static_cast<Index>(bytes))};
}

/// The columns of a sphere's Miller indices are ramps and steps, which shrink thirtyfold. The
/// library would compress them on one thread. A few rows are not worth it.
template <class Stored>
void write_triples_as(hid_t file, const std::string& path, std::span<const Int3> rows) {
  constexpr Index length = 1 << 15;
  const Shape shape{std::ssize(rows), 3};
  const Handle type = type_of<Stored>();
  if (shape[0] < length) {
    const Handle dataset =
        create_dataset(file, path, "1", type, shape, storage_for(shape, sizeof(Stored)));
    check(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows.data()));
    return;
  }
  std::vector<std::vector<std::byte>> chunks(3 * ceil_div(shape[0], length));
#pragma omp parallel for schedule(dynamic)
  for (Index i = 0; i < std::ssize(chunks); ++i) {
    const Range part = clipped({i / 3 * length, length}, shape[0]);
    chunks[i] = deflated_column<Stored>(rows.subspan(part.first, part.count), i % 3, length);
  }
  const Handle storage{H5Pcreate(H5P_DATASET_CREATE)};
  check(H5Pset_obj_track_times(storage, false));
  check(H5Pset_chunk(storage, 2, Dimensions{length, 1}.data()));
  check(H5Pset_deflate(storage, 1));
  check(H5Pset_fletcher32(storage));
  const Handle dataset = create_dataset(file, path, "1", type, shape, storage);
  for (hsize_t i = 0; i < chunks.size(); ++i) {
    if (chunks[i].empty()) throw std::bad_alloc{};
    check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, Dimensions{i / 3 * length, i % 3}.data(),
                         chunks[i].size(), chunks[i].data()));
  }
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
Dataset<T>::Dataset(Handle handle, Shape shape)
    : handle_{std::move(handle)},
      shape_{std::move(shape)},
      chunk_{chunk_of(shape_, sizeof(T))},
      corner_(shape_.size()),
      buffer_(element_count(chunk_) + 1),  // With room for the checksum.
      n_missing_{element_count(shape_)} {}

template <class T>
void Dataset<T>::append(std::span<const T> values) {
  if (std::ssize(values) > n_missing_) throw ArgumentError{"too many values for a dataset"};
  n_missing_ -= std::ssize(values);
  while (!values.empty()) {
    const Index count = std::min(std::ssize(values), length_of_chunk() - n_buffered_);
    std::copy_n(values.begin(), count, buffer_.begin() + n_buffered_);
    values = values.subspan(count);
    n_buffered_ += count;
    if (n_buffered_ == length_of_chunk()) write_chunk();
  }
}

template <class T>
void Dataset<T>::require_full() const {
  if (n_missing_ > 0) throw ArgumentError{"too few values for a dataset"};
}

/// A chunk at an edge is cut short along one axis, and its elements come first in the buffer.
template <class T>
Index Dataset<T>::length_of_chunk() const {
  Index length = 1;
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    length *= std::min(chunk_[axis], shape_[axis] - corner_[axis]);
  }
  return length;
}

/// Straight to the file, which is faster than a write through the library's filter.
template <class T>
void Dataset<T>::write_chunk() {
  if (is_compact(shape_, sizeof(T))) {
    check(H5Dwrite(handle_, type_of<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer_.data()));
    return;
  }
  std::fill(buffer_.begin() + std::exchange(n_buffered_, 0), buffer_.end(), T{});
  auto* const data = reinterpret_cast<std::byte*>(buffer_.data());
  const Index bytes = append_checksum(data, element_count(chunk_) * Index{sizeof(T)});
  const Dimensions corner(corner_.begin(), corner_.end());
  check(H5Dwrite_chunk(handle_, H5P_DEFAULT, 0, corner.data(), bytes, data));
  for (Index axis = std::ssize(shape_) - 1; axis >= 0; --axis) {
    corner_[axis] += chunk_[axis];
    if (corner_[axis] < shape_[axis]) break;
    corner_[axis] = 0;
  }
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
  return {create_dataset(file_, path, units, type_of<T>(), shape, storage_for(shape, sizeof(T))),
          shape};
}

void Writer::write_triples(const std::string& path, const std::vector<Int3>& rows) {
  const auto numbers = host_view(rows).as<int>();
  int bits = 0;
#pragma omp parallel for reduction(| : bits) if (numbers.size() > 1 << 20)
  for (Index i = 0; i < numbers.size(); ++i) bits |= std::abs(numbers[i]);
  (bits <= INT16_MAX ? write_triples_as<std::int16_t> : write_triples_as<int>)(file_, path, rows);
}

void Writer::write_texts(const std::string& path, const std::vector<std::string>& texts) {
  std::size_t length = 1;
  for (const std::string& text : texts) length = std::max(length, text.size());
  std::string padded;
  for (const std::string& text : texts) padded.append(text).append(length - text.size(), '\0');
  const Handle type = text_type(length);
  const Shape shape{std::ssize(texts)};
  const Handle dataset = create_dataset(file_, path, "text", type, shape,
                                        storage_for(shape, static_cast<Index>(length)));
  check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()));
}

void Writer::close() { check(H5Fclose(file_.release())); }

#define SWELL_INSTANTIATE(T) \
  template class Dataset<T>; \
  template Dataset<T> Writer::create(const std::string&, const std::string&, const Shape&);
SWELL_INSTANTIATE(int)
SWELL_INSTANTIATE(double)
SWELL_INSTANTIATE(Complex<double>)

}  // namespace swell::hdf5
