// Widens a vector of floats to two vectors of doubles, for sums.

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

using DoubleTag = hn::CappedTag<double, 8>;
using Doubles = hn::Vec<DoubleTag>;
inline constexpr DoubleTag doubles;
inline constexpr auto double_lanes = static_cast<Index>(hn::MaxLanes(doubles));
/// This is 2, except on the scalar target, where it is 1.
inline constexpr Index halves = lanes / double_lanes;

/// Returns the lower (0) or the upper (1) half of the values as doubles.
HWY_INLINE Doubles widened(Floats values, [[maybe_unused]] Index half) {
#if HWY_TARGET == HWY_SCALAR
  return hn::PromoteTo(doubles, values);
#else
  const hn::Half<FloatTag> tag;
  return hn::PromoteTo(doubles,
                       half == 0 ? hn::LowerHalf(tag, values) : hn::UpperHalf(tag, values));
#endif
}

HWY_INLINE double total(Doubles a, Doubles b) {
  return hn::GetLane(hn::SumOfLanes(doubles, hn::Add(a, b)));
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
