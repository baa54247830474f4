// How the headers and data of a FITS file lie in blocks.
#pragma once

#include <cmath>

#include "common/astro/header_cards.hpp"

namespace teravox {

inline constexpr Index fits_block_bytes = HeaderCards::block_bytes;

constexpr Index padded_to_blocks(Index bytes) {
  return ceil_div(bytes, fits_block_bytes) * fits_block_bytes;
}

/// Returns the length in bytes of the data after this header, without padding. A length that no
/// file could have is cut to 2^60.
inline Index data_length(const HeaderCards& header) {
  const Index axes = clamped<Index>(header.integer("NAXIS").value_or(0), 0, 999);
  double values = axes > 0 ? 1 : 0;
  for (int axis = 0; axis < axes; ++axis)
    values *= clamped(header.number(axis_key("NAXIS", axis)).value_or(0), 0.0, 0x1p60);
  const double bytes = std::abs(header.number("BITPIX").value_or(8)) / 8 *
                       header.number("GCOUNT").value_or(1) *
                       (values + header.number("PCOUNT").value_or(0));
  return bytes >= 0 ? static_cast<Index>(lesser(bytes, 0x1p60)) : 0;
}

}  // namespace teravox
