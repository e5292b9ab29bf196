// The HDF5 layer and the care taken of files. tests/program tests the layout and the report.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>

#include "core/error.hpp"
#include "core/view.hpp"
#include "io/hdf5.hpp"
#include "io/output_files.hpp"
#include "io/report.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

class OutputFile : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder_); }

  std::string path() const { return folder_ + "/file"; }
  Index files_in_folder() const { return std::distance(fs::directory_iterator{folder_}, {}); }

  std::string contents() const {
    std::string text(fs::file_size(path()), '\0');
    std::ifstream{path(), std::ios::binary}.read(text.data(), std::ssize(text));
    return text;
  }

 private:
  std::string folder_ = testing::TempDir() + "swell-XXXXXX";
};

std::vector<double> counting(Index size) {
  std::vector<double> values(size);
  std::iota(values.begin(), values.end(), 0.1);
  return values;
}

TEST_F(OutputFile, SlicesOfAnyShapeReadBackAsWritten) {
  std::mt19937 random{1};
  const auto up_to = [&](Index most) {
    return std::uniform_int_distribution<Index>{1, most}(random);
  };
  for (const Index longest : {3, 100, 3000, 20000, 100000, 200000}) {
    const hdf5::Shape shape{up_to(3), up_to(5), up_to(longest)};
    const Index slice = shape[1] * shape[2];
    const std::vector<double> values = counting(shape[0] * slice);
    hdf5::Writer writer{path()};
    {
      auto dataset = writer.create<double>("a/b", "bohr", shape);
      for (Index i = 0; i < shape[0]; ++i) {
        dataset.append(std::span{values}.subspan(i * slice, slice));
      }
    }
    writer.close();

    const hdf5::Reader reader{path()};
    reader.verify("a/b");
    EXPECT_TRUE(reader.numbers("a/b") == values) << testing::PrintToString(shape);
    EXPECT_EQ(reader.datasets().at(0).shape, shape);
    EXPECT_EQ(reader.datasets().at(0).units, "bohr");
  }
}

/// The library's own filters read them, and test the checksums.
TEST_F(OutputFile, TriplesOfAnyNumberAndSizeReadBackAsWritten) {
  for (const int n : {1, 5000, 32768, 100001}) {
    for (const int scale : {1, 1000}) {
      std::vector<Int3> rows(n);
      for (int i = 0; i < n; ++i) rows[i] = {i % 97, scale * (i / 97 % 89 - 44), -i / 9000};
      hdf5::Writer writer{path()};
      writer.write_triples("rows", rows);
      writer.write("coefficients", "1", counting(n));
      writer.close();
      const auto numbers = host_view(rows).as<int>();
      EXPECT_TRUE(hdf5::Reader{path()}.read<int>("rows", {n, 3}) ==
                  std::vector(numbers.data(), numbers.data() + 3 * n));
    }
  }
}

TEST_F(OutputFile, TextsOfAnyLengthReadBackAsWritten) {
  const std::vector<std::string> texts{"", "Å", std::string(700000, 'x')};
  hdf5::Writer writer{path()};
  writer.write_texts("texts", texts);
  writer.close();
  EXPECT_TRUE(hdf5::Reader{path()}.texts("texts") == texts);
}

TEST_F(OutputFile, AFlippedBitInAnyValueIsFound) {
  for (const Index size : {10, 200000}) {  // In the header, and in several chunks.
    const std::vector<double> values = counting(size);
    hdf5::Writer writer{path()};
    writer.write("values", "1", values);
    writer.close();
    const std::string intact = contents();
    for (const Index i : {Index{1}, size / 2, size - 1}) {
      std::string damaged = intact;
      damaged.at(intact.find(reinterpret_cast<const char*>(&values[i]), 0, sizeof(double))) ^= 1;
      write_text_file(path(), damaged);
      EXPECT_THROW(hdf5::Reader{path()}.verify("values"), hdf5::Error) << i << " of " << size;
    }
  }
}

TEST_F(OutputFile, ValuesMustFillTheShape) {
  EXPECT_THROW(hdf5::Writer{path()}.write("values", "1", counting(5), {2, 3}), ArgumentError);
}

TEST_F(OutputFile, AFailedWriteLeavesTheOldFileAndNothingElse) {
  write_text_file(path(), "old");
  const auto fail_half_way = [](const std::string& temporary) {
    write_text_file(temporary, "ne");
    throw std::runtime_error{"disk full"};
  };
  EXPECT_THROW(replace_file(path(), fail_half_way), std::runtime_error);
  EXPECT_EQ(contents(), "old");
  EXPECT_EQ(files_in_folder(), 1);

  replace_file(path(), [](const std::string& temporary) { write_text_file(temporary, "new"); });
  EXPECT_EQ(contents(), "new");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST(Report, UsersTextKeepsItsWordsButLosesItsMarkers) {
  EXPECT_EQ(defused("α-quartz, 3x3x2"), "α-quartz, 3x3x2");
  EXPECT_EQ(defused("Debye model\n!JOB\tDONE"), "D\\ebye model .J\\OB DONE");
}

TEST(Report, SizesAreInBinaryUnits) {
  EXPECT_EQ(format_bytes(1000), "1000 B");
  EXPECT_EQ(format_bytes(1536), "1.5 KiB");
  EXPECT_EQ(format_bytes(80 * 0x1p30), "80.0 GiB");
}

}  // namespace
}  // namespace swell
