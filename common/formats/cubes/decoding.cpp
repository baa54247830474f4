#include "common/formats/cubes/decoding.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

// Most of these are plain loops. Highway only has them compiled, and vectorised, for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/formats/cubes/decoding.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace teravox::HWY_NAMESPACE {
namespace {

template <class Stored, std::endian Order>
HWY_INLINE Stored load(const std::byte* bytes) {
  hwy::MakeUnsigned<Stored> bits;
  std::memcpy(&bits, bytes, sizeof bits);
  if constexpr (std::endian::native != Order) {
    if constexpr (sizeof bits == 2) bits = __builtin_bswap16(bits);
    if constexpr (sizeof bits == 4) bits = __builtin_bswap32(bits);
    if constexpr (sizeof bits == 8) bits = __builtin_bswap64(bits);
  }
  return std::bit_cast<Stored>(bits);
}

HWY_INLINE float finite_or_blank(float value, bool is_null) {
  constexpr std::uint32_t exponent = 0x7f800000U;
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const bool counts = (bits & exponent) != exponent && !is_null;
  return std::bit_cast<float>(counts ? bits : std::bit_cast<std::uint32_t>(blank));
}

/// Joins rows that follow each other in both arrays.
Rows joined(Rows rows) {
  Voxel& shape = rows.shape;
  if (rows.from.y == shape.x && rows.to.y == shape.x) shape = {shape.x * shape.y, 1, shape.z};
  if (shape.y == 1 && rows.from.z == shape.x && rows.to.z == shape.x)
    shape = {shape.x * shape.z, 1, 1};
  return rows;
}

template <class Stored, std::endian Order>
HWY_INLINE void decode_row(const Encoding& encoding, const std::byte* HWY_RESTRICT stored,
                           Index count, float* HWY_RESTRICT voxels) {
  const double scale = encoding.scale;
  const double zero = encoding.zero;
  if (std::is_floating_point_v<Stored> && scale == 1 && zero == 0) {
    for (Index i = 0; i < count; ++i) {
      voxels[i] = finite_or_blank(
          static_cast<float>(load<Stored, Order>(stored + i * sizeof(Stored))), false);
    }
    return;
  }
  const auto null = static_cast<Stored>(encoding.blank.value_or(0));
  const bool has_null = std::is_integral_v<Stored> && encoding.blank == static_cast<Index>(null);
  if (std::is_same_v<Stored, std::int64_t> && scale == 1 && zero == 0x1p63) {
    // These are unsigned. In double precision, adding the offset would round small values to 0.
    for (Index i = 0; i < count; ++i) {
      const auto raw = load<std::uint64_t, Order>(stored + i * sizeof(Stored));
      voxels[i] = finite_or_blank(static_cast<float>(raw ^ (std::uint64_t{1} << 63U)),
                                  encoding.blank == static_cast<Index>(raw));
    }
    return;
  }
  for (Index i = 0; i < count; ++i) {
    const auto raw = load<Stored, Order>(stored + i * sizeof(Stored));
    voxels[i] = finite_or_blank(static_cast<float>(static_cast<double>(raw) * scale + zero),
                                has_null && raw == null);
  }
}

template <class Stored, std::endian Order>
void decode_as(const Encoding& encoding, const std::byte* stored, const Rows& rows, float* voxels) {
  for (Index z = 0; z < rows.shape.z; ++z) {
    for (Index y = 0; y < rows.shape.y; ++y) {
      decode_row<Stored, Order>(encoding,
                                stored + (y * rows.from.y + z * rows.from.z) * sizeof(Stored),
                                rows.shape.x, voxels + y * rows.to.y + z * rows.to.z);
    }
  }
}

template <std::endian Order>
auto decoder_of(int bitpix) {
  auto* decode = decode_as<float, Order>;
  if (bitpix == 8) decode = decode_as<std::uint8_t, std::endian::big>;
  if (bitpix == 16) decode = decode_as<std::int16_t, Order>;
  if (bitpix == 32) decode = decode_as<std::int32_t, Order>;
  if (bitpix == 64) decode = decode_as<std::int64_t, Order>;
  if (bitpix == -64) decode = decode_as<double, Order>;
  return decode;
}

template <std::endian Order>
void decode_floats_as(float* values, Index count) {
  for (Index i = 0; i < count; ++i)
    values[i] =
        finite_or_blank(load<float, Order>(reinterpret_cast<const std::byte*>(values + i)), false);
}

HWY_INLINE void blank_row(const std::byte* bits, Index first_bit, Index count, float* voxels) {
  constexpr Index word_bits = 32;
  const auto word_at = [&](Index x) {
    const Index bit = first_bit + x;
    return static_cast<std::uint32_t>(load<std::uint64_t, std::endian::little>(bits + bit / 8) >>
                                      static_cast<unsigned>(bit % 8));
  };
  Index x = 0;
  for (; x + word_bits <= count; x += word_bits) {
    const std::uint32_t word = word_at(x);
    if (word == ~0U) continue;
    for (std::uint32_t i = 0; i < word_bits; ++i)
      voxels[x + i] = finite_or_blank(voxels[x + i], ((word >> i) & 1U) == 0);
  }
  const std::uint32_t rest = word_at(x);
  for (std::uint32_t i = 0; i < count - x; ++i)
    voxels[x + i] = finite_or_blank(voxels[x + i], ((rest >> i) & 1U) == 0);
}

HWY_INLINE void stream_row(const float* values, Index count, float* voxels) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr Index line = 64 / sizeof(float);
  const hn::CappedTag<float, line> tag;
  const auto past_line =
      static_cast<Index>(std::bit_cast<std::uintptr_t>(voxels) / sizeof(float) % line);
  const Index first = lesser(count, (line - past_line) % line);
  const Index end = first + (count - first) / line * line;
  std::copy_n(values, first, voxels);
  for (Index x = first; x < end; x += static_cast<Index>(hn::Lanes(tag)))
    hn::Stream(hn::LoadU(tag, values + x), tag, voxels + x);
  std::copy(values + end, values + count, voxels + end);
}

}  // namespace

void stream_any(const float* values, const Rows& given, float* voxels) {
  const Rows rows = joined(given);
  for (Index z = 0; z < rows.shape.z; ++z) {
    for (Index y = 0; y < rows.shape.y; ++y) {
      stream_row(values + y * rows.from.y + z * rows.from.z, rows.shape.x,
                 voxels + y * rows.to.y + z * rows.to.z);
    }
  }
  hwy::FlushStream();
}

void decode_any(const Encoding& encoding, const std::byte* stored, const Rows& rows,
                float* voxels) {
  const auto decode = encoding.byte_order == std::endian::big
                          ? decoder_of<std::endian::big>(encoding.bitpix)
                          : decoder_of<std::endian::little>(encoding.bitpix);
  decode(encoding, stored, joined(rows), voxels);
}

void decode_floats(float* values, Index count, std::endian byte_order) {
  if (byte_order == std::endian::big) return decode_floats_as<std::endian::big>(values, count);
  decode_floats_as<std::endian::little>(values, count);
}

void blank_rows(const std::byte* bits, Index first_bit, const Rows& given, float* voxels) {
  const Rows rows = joined(given);
  for (Index z = 0; z < rows.shape.z; ++z) {
    for (Index y = 0; y < rows.shape.y; ++y) {
      blank_row(bits, first_bit + y * rows.from.y + z * rows.from.z, rows.shape.x,
                voxels + y * rows.to.y + z * rows.to.z);
    }
  }
}

}  // namespace teravox::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox {

HWY_EXPORT(decode_any);
HWY_EXPORT(decode_floats);
HWY_EXPORT(stream_any);
HWY_EXPORT(blank_rows);

void decode_values(const Encoding& encoding, const std::byte* stored, const Rows& rows,
                   float* voxels) {
  HWY_DYNAMIC_DISPATCH(decode_any)(encoding, stored, rows, voxels);
}

void decode_floats_in_place(float* values, Index count, std::endian byte_order) {
  HWY_DYNAMIC_DISPATCH(decode_floats)(values, count, byte_order);
}

void stream_rows(const float* values, const Rows& rows, float* voxels) {
  HWY_DYNAMIC_DISPATCH(stream_any)(values, rows, voxels);
}

void blank_where_clear(const std::byte* bits, Index first_bit, const Rows& rows, float* voxels) {
  HWY_DYNAMIC_DISPATCH(blank_rows)(bits, first_bit, rows, voxels);
}

}  // namespace teravox
#endif
