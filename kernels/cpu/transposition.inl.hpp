// Turns rows along x into rows along y, for rays that run along x.

#include <array>

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Dealing out even and odd lanes log2(lanes) times transposes a square of vectors.
HWY_INLINE void transpose([[maybe_unused]] std::array<Floats, lanes>& square) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (Index round = 1; round < lanes; round *= 2) {
    std::array<Floats, lanes> dealt;
#pragma GCC unroll 8
    for (Index pair = 0; pair < lanes / 2; ++pair) {
      dealt[pair] = hn::ConcatEven(floats, square[2 * pair + 1], square[2 * pair]);
      dealt[pair + lanes / 2] = hn::ConcatOdd(floats, square[2 * pair + 1], square[2 * pair]);
    }
    square = dealt;
  }
#endif
}

/// Copies source[y * stride + x] to target[x * pitch + y]. Both counts are rounded up to whole
/// vectors in the target, and the source is read up to a vector past `x_count`.
inline void transpose_rows(const float* source, Index stride, Index x_count, Index y_count,
                           float* HWY_RESTRICT target, Index pitch) {
  constexpr Index rows_ahead = 16;
  for (Index y = 0; y < y_count; y += lanes) {
    for (Index row = y + rows_ahead; row < lesser(y + rows_ahead + lanes, y_count); ++row) {
      __builtin_prefetch(source + row * stride);
      __builtin_prefetch(source + row * stride + x_count - 1);
    }
    for (Index x = 0; x < x_count; x += lanes) {
      std::array<Floats, lanes> square;
#pragma GCC unroll 16
      for (Index lane = 0; lane < lanes; ++lane) {
        square[lane] = load(source + lesser(y + lane, y_count - 1) * stride + x);
      }
      transpose(square);
#pragma GCC unroll 16
      for (Index lane = 0; lane < lanes; ++lane)
        store(square[lane], target + (x + lane) * pitch + y);
    }
  }
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
