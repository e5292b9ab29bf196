// The little of HDF5 that swell needs, with handles that close themselves. Every dataset written
// here carries units and a checksum.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "core/complex.hpp"
#include "core/vec3.hpp"

namespace swell::hdf5 {

/// The message is the library's innermost reason.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Slowest index first, as HDF5 and NumPy list it. A scalar's is empty.
using Shape = std::vector<Index>;
/// In a shape that a reader expects.
inline constexpr Index any_length = -1;

/// Owns a file, dataset, type or any other object of the library.
class Handle {
 public:
  /// Throws Error if `id` is the mark of a failed call.
  explicit Handle(std::int64_t id);
  Handle(Handle&& other) noexcept : id_{std::exchange(other.id_, -1)} {}
  ~Handle();

  operator std::int64_t() const { return id_; }
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_;
};

/// Is filled from its first element to its last, in pieces of any size.
/// T is int, double or Complex<double>.
template <class T>
class Dataset {
 public:
  Dataset(Handle handle, Shape shape);

  void append(std::span<const T> values);
  /// Throws ArgumentError if any elements are still to come.
  void require_full() const;

 private:
  Index length_of_chunk() const;
  void write_chunk();

  Handle handle_;
  Shape shape_;
  Shape chunk_;
  /// Where the chunk that is being filled starts.
  Shape corner_;
  std::vector<T> buffer_;
  Index n_buffered_ = 0;
  Index n_missing_;
};

/// A new file. The groups in a dataset's path are made as needed.
class Writer {
 public:
  explicit Writer(const std::string& file);

  void set_attribute(const std::string& name, const std::string& value);
  void set_attribute(const std::string& name, int value);

  template <class T>
  Dataset<T> create(const std::string& path, const std::string& units, const Shape& shape);

  template <class T>
  void write(const std::string& path, const std::string& units, const std::vector<T>& values,
             const Shape& shape) {
    Dataset<T> dataset = create<T>(path, units, shape);
    dataset.append(values);
    dataset.require_full();
  }
  template <class T>
  void write(const std::string& path, const std::string& units, const std::vector<T>& values) {
    write(path, units, values, {std::ssize(values)});
  }
  template <class T>
  void write_scalar(const std::string& path, const std::string& units, T value) {
    create<T>(path, units, {}).append({&value, 1});
  }
  /// As (n, 3), in 16 bits if they fit. Many are compressed, column by column.
  void write_triples(const std::string& path, const std::vector<Int3>& rows);
  /// As an array of UTF-8 strings of one length, for those of variable length get no checksum.
  void write_texts(const std::string& path, const std::vector<std::string>& texts);

  /// Reports the errors that a destructor would have to swallow.
  void close();

 private:
  Handle file_;
};

struct DatasetInfo {
  std::string path;
  Shape shape;
  std::string units;
};

/// An existing file, which may be foreign or damaged: every function throws Error then.
class Reader {
 public:
  explicit Reader(const std::string& file);
  static bool has_signature(const std::string& file);

  bool has_attribute(const std::string& name) const;
  std::string text_attribute(const std::string& name) const;
  int integer_attribute(const std::string& name) const;

  /// In alphabetical order.
  std::vector<DatasetInfo> datasets() const;
  /// Whether there is such a dataset or group.
  bool has(const std::string& path) const;
  /// A dataset's shape, which must match `expected`.
  Shape shape(const std::string& path, const Shape& expected) const;

  /// The finite values of a dataset of that shape, or of the `part` that gives ranges of its
  /// slowest indices. T is int, double or Complex<double>.
  template <class T>
  std::vector<T> read(const std::string& path, const Shape& expected,
                      const std::vector<Range>& part = {}) const;
  double scalar(const std::string& path) const { return read<double>(path, {})[0]; }
  /// Of any shape.
  std::vector<double> numbers(const std::string& path) const;
  std::vector<std::string> texts(const std::string& path, Index count = any_length) const;
  std::string text(const std::string& path) const { return texts(path, 1)[0]; }
  /// Tests all of a dataset's checksums, in little memory.
  void verify(const std::string& path) const;

 private:
  Handle file_;
};

}  // namespace swell::hdf5
