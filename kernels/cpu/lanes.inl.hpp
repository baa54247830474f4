// Vector types and the small operations that Highway lacks. Like every .inl.hpp file, this is
// included once per target, after <hwy/highway.h>, and so has no include guard.

#include "kernels/api/voxel_view.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Mask = hn::Mask<FloatTag>;
inline constexpr FloatTag floats;
inline constexpr IntTag ints;
inline constexpr auto lanes = static_cast<Index>(hn::MaxLanes(floats));

HWY_INLINE Floats all(float value) { return hn::Set(floats, value); }
HWY_INLINE Floats load(const float* values) { return hn::LoadU(floats, values); }
HWY_INLINE void store(Floats vector, float* values) { hn::StoreU(vector, floats, values); }
HWY_INLINE Mask not_blank(Floats values) { return hn::Eq(values, values); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(floats, mask); }

/// Returns a mask of the first `count` lanes. The count may exceed the number of lanes.
HWY_INLINE Mask first_lanes(Index count) {
  return hn::FirstN(floats, static_cast<std::size_t>(lesser(count, lanes)));
}

HWY_INLINE Floats mix(Floats a, Floats b, Floats t) {
  return hn::MulAdd(t, b, hn::NegMulAdd(t, a, a));
}

/// These two return `kept` where `other` is blank, as the x86 instructions do by themselves.
HWY_INLINE Floats keep_max(Floats kept, Floats other) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  return hn::Max(other, kept);
#else
  return hn::IfThenElse(hn::Gt(other, kept), other, kept);
#endif
}
HWY_INLINE Floats keep_min(Floats kept, Floats other) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  return hn::Min(other, kept);
#else
  return hn::IfThenElse(hn::Lt(other, kept), other, kept);
#endif
}

/// Tracks the least and the greatest value seen in each lane.
struct Extremes {
  Floats min;
  Floats max;

  // Constructors are written out here, because GCC compiles implicit ones for the wrong target.
  Extremes() : min(all(infinity)), max(all(-infinity)) {}
  Extremes(Floats least, Floats greatest) : min(least), max(greatest) {}

  HWY_INLINE void add(Floats values) {
    min = keep_min(min, values);
    max = keep_max(max, values);
  }
  [[nodiscard]] HWY_INLINE ValueRange range() const {
#if HWY_TARGET == HWY_EMU128
    // This target's own reductions turn an infinity into the largest finite number.
    ValueRange range;
    for (std::size_t lane = 0; lane < hn::Lanes(floats); ++lane)
      range.merge({hn::ExtractLane(min, lane), hn::ExtractLane(max, lane)});
    return range;
#else
    return {hn::GetLane(hn::MinOfLanes(floats, min)), hn::GetLane(hn::MaxOfLanes(floats, max))};
#endif
  }
};

/// Counts how often each lane was true.
struct LaneCounter {
  Ints counts;

  LaneCounter() : counts(hn::Zero(ints)) {}

  HWY_INLINE void add(Mask mask) {
    counts = hn::Sub(counts, hn::VecFromMask(ints, hn::RebindMask(ints, mask)));
  }
  [[nodiscard]] HWY_INLINE Index total() const { return hn::GetLane(hn::SumOfLanes(ints, counts)); }
};

/// Loads and prefetches, because the hardware's prefetcher alone cannot fill a core's bandwidth.
HWY_INLINE Floats stream(const float* values) {
  constexpr Index distance = 512;
  __builtin_prefetch(values + distance);
  return load(values);
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
