// Writes the rows of a new cube. Include it after lanes.inl.hpp.

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Returns a count that is rounded up to whole cache lines, and so to whole vectors.
constexpr Index padded_to_lines(Index count) { return ceil_div(count, 16) * 16; }

/// Turns infinities into blanks.
HWY_INLINE Floats finite_or_blank(Floats values) { return hn::MulAdd(values, all(0), values); }

/// Writes past the cache, so that the memory is not first read only to be overwritten. `row.at(x)`
/// gives a vector of values from x on. Call hwy::FlushStream() before another thread reads them.
template <class Row>
HWY_INLINE void write_row(const Row& row, Index length, float* target) {
  constexpr Index line = 16;
  const auto misalignment = static_cast<Index>(reinterpret_cast<std::uintptr_t>(target) / 4 % line);
  const Index head = lesser(length, (line - misalignment) % line);
  const Index tail = head + (length - head) / line * line;
  for (Index x = head; x < tail; x += lanes) hn::Stream(row.at(x), floats, target + x);
  for (const Range end : {Range{0, head}, Range{tail, length}}) {
    for (Index x = end.begin; x < end.end; x += lanes) {
      float values[lanes];  // NOLINT(*-avoid-c-arrays)
      store(row.at(x), values);
      std::copy_n(values, lesser(lanes, end.end - x), target + x);
    }
  }
}

struct StoredRow {
  const float* values;

  [[nodiscard]] HWY_INLINE Floats at(Index x) const { return load(values + x); }
};

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
