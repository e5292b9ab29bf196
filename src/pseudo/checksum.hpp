// The checksum by which results identify their pseudopotentials.
#pragma once

#include <string>
#include <string_view>

namespace swell {

/// "crc32:" and eight hexadecimal digits.
std::string checksum_of(std::string_view bytes);

}  // namespace swell
