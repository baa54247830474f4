// Converts a FITS image's big-endian numbers to voxels.
#pragma once

#include <cstddef>
#include <optional>

#include "common/base/host_device.hpp"

namespace teravox {

struct Encoding {
  int bitpix = -32;
  double scale = 1;
  double zero = 0;
  std::optional<Index> blank;  ///< This stored value marks a blank in an integer image.

  [[nodiscard]] Index value_bytes() const { return (bitpix < 0 ? -bitpix : bitpix) / 8; }
};

/// Scales in double precision. BLANK and the infinities become NaN.
void decode_values(const Encoding& encoding, const std::byte* stored, Index count, float* voxels);
/// Does the same for unscaled 32-bit floats that have been read to where their voxels belong.
void decode_floats_in_place(float* values, Index count);

}  // namespace teravox
