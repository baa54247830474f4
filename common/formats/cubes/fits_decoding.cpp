#include "common/formats/cubes/fits_decoding.hpp"

#include <bit>
#include <cmath>
#include <type_traits>

// These are plain loops. Highway only has them compiled, and vectorised, for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/formats/cubes/fits_decoding.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace teravox::HWY_NAMESPACE {
namespace {

template <class Stored>
HWY_INLINE Stored load_big_endian(const std::byte* bytes) {
  hwy::MakeUnsigned<Stored> bits;
  std::memcpy(&bits, bytes, sizeof bits);
  if constexpr (std::endian::native == std::endian::little) {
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

template <class Stored>
void decode_as(const Encoding& encoding, const std::byte* HWY_RESTRICT stored, Index count,
               float* HWY_RESTRICT voxels) {
  const double scale = encoding.scale;
  const double zero = encoding.zero;
  if (std::is_floating_point_v<Stored> && scale == 1 && zero == 0) {
    for (Index i = 0; i < count; ++i) {
      voxels[i] = finite_or_blank(
          static_cast<float>(load_big_endian<Stored>(stored + i * sizeof(Stored))), false);
    }
    return;
  }
  const auto null = static_cast<Stored>(encoding.blank.value_or(0));
  const bool has_null = std::is_integral_v<Stored> && encoding.blank == static_cast<Index>(null);
  if (std::is_same_v<Stored, std::int64_t> && scale == 1 && zero == 0x1p63) {
    // These are unsigned. In double precision, adding the offset would round small values to 0.
    for (Index i = 0; i < count; ++i) {
      const auto raw = load_big_endian<std::uint64_t>(stored + i * sizeof(Stored));
      voxels[i] = finite_or_blank(static_cast<float>(raw ^ (std::uint64_t{1} << 63U)),
                                  encoding.blank == static_cast<Index>(raw));
    }
    return;
  }
  for (Index i = 0; i < count; ++i) {
    const auto raw = load_big_endian<Stored>(stored + i * sizeof(Stored));
    voxels[i] = finite_or_blank(static_cast<float>(static_cast<double>(raw) * scale + zero),
                                has_null && raw == null);
  }
}

}  // namespace

void decode_any(const Encoding& encoding, const std::byte* stored, Index count, float* voxels) {
  auto* decode = decode_as<float>;
  if (encoding.bitpix == 8) decode = decode_as<std::uint8_t>;
  if (encoding.bitpix == 16) decode = decode_as<std::int16_t>;
  if (encoding.bitpix == 32) decode = decode_as<std::int32_t>;
  if (encoding.bitpix == 64) decode = decode_as<std::int64_t>;
  if (encoding.bitpix == -64) decode = decode_as<double>;
  decode(encoding, stored, count, voxels);
}

void decode_floats(float* values, Index count) {
  for (Index i = 0; i < count; ++i)
    values[i] = finite_or_blank(
        load_big_endian<float>(reinterpret_cast<const std::byte*>(values + i)), false);
}

}  // namespace teravox::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox {

HWY_EXPORT(decode_any);
HWY_EXPORT(decode_floats);

void decode_values(const Encoding& encoding, const std::byte* stored, Index count, float* voxels) {
  HWY_DYNAMIC_DISPATCH(decode_any)(encoding, stored, count, voxels);
}

void decode_floats_in_place(float* values, Index count) {
  HWY_DYNAMIC_DISPATCH(decode_floats)(values, count);
}

}  // namespace teravox
#endif
