// Converts the numbers and masks that files store to voxels.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "common/geometry/vec.hpp"

namespace teravox {

struct Encoding {
  int bitpix = -32;  ///< This names the type as FITS does.
  double scale = 1;
  double zero = 0;
  std::optional<Index> blank = {};  ///< This stored value marks a blank in an integer image.
  std::endian byte_order = std::endian::big;

  [[nodiscard]] Index value_bytes() const { return (bitpix < 0 ? -bitpix : bitpix) / 8; }
  friend bool operator==(const Encoding&, const Encoding&) = default;
};

/// Rows along x, in a stored array and among the voxels. The strides count values, and those of x
/// are 1.
struct Rows {
  Voxel shape;
  Voxel from;
  Voxel to;
};

/// Scales in double precision. BLANK and the infinities become NaN.
void decode_values(const Encoding& encoding, const std::byte* stored, const Rows& rows,
                   float* voxels);
/// Does the same for unscaled 32-bit floats that have been read to where their voxels belong.
void decode_floats_in_place(float* values, Index count, std::endian byte_order);

/// Copies rows past the caches, which spares the fetching of memory that is only overwritten.
void stream_rows(const float* values, const Rows& rows, float* voxels);

/// Blanks each voxel whose bit is clear. A byte's lowest bit is its first. Eight bytes past the
/// last bit must be readable.
void blank_where_clear(const std::byte* bits, Index first_bit, const Rows& rows, float* voxels);

}  // namespace teravox
