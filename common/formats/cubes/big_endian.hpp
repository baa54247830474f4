// Numbers as CASA, MIRIAD and HCOMPRESS write them in their headers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

namespace teravox {

/// `bytes` must be at least as long as the number.
template <class Number>
Number big_endian_at(std::string_view bytes) {
  std::array<char, sizeof(Number)> own{};
  bytes.copy(own.data(), own.size());
  if constexpr (std::endian::native == std::endian::little) std::ranges::reverse(own);
  return std::bit_cast<Number>(own);
}

}  // namespace teravox
