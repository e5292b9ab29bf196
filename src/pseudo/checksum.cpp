#include "pseudo/checksum.hpp"

#include <fmt/format.h>
#include <zlib.h>

namespace swell {

std::string checksum_of(std::string_view bytes) {
  const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
  return fmt::format("crc32:{:08x}", crc32_z(0, data, bytes.size()));
}

}  // namespace swell
