#include "kernels/image/screen_colours.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/image/screen_colours.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace teravox::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A plain loop, which the compiler turns into this target's vector code.
void quantise(const float* HWY_RESTRICT red, const float* HWY_RESTRICT green,
              const float* HWY_RESTRICT blue, Index count, ScreenColour* HWY_RESTRICT cells) {
  for (Index index = 0; index < count; ++index) {
    const auto level = [index](const float* channel) HWY_ATTR {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): what is negative becomes 0 anyway.
      const auto rounded = static_cast<int>(channel[index] * full_brightness + 0.5F);
      return static_cast<std::uint16_t>(clamped(rounded, 0, 65535));
    };
    cells[index] = {level(red), level(green), level(blue), 0};
  }
}

void add_levels(const std::uint16_t* levels, Index count, std::uint16_t* sums) {
  const hn::CappedTag<std::uint16_t, 32> wide;
  const auto lanes = static_cast<Index>(hn::Lanes(wide));
  Index index = 0;
  for (; index + lanes <= count; index += lanes)
    hn::StoreU(hn::SaturatedAdd(hn::LoadU(wide, levels + index), hn::LoadU(wide, sums + index)),
               wide, sums + index);
  for (; index < count; ++index)
    sums[index] = static_cast<std::uint16_t>(lesser(levels[index] + sums[index], 65535));
}

}  // namespace teravox::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox {

HWY_EXPORT(quantise);
HWY_EXPORT(add_levels);

void to_screen_colours(const std::array<const float*, 3>& channels, Index count,
                       ScreenColour* cells) {
  HWY_DYNAMIC_DISPATCH(quantise)(channels[0], channels[1], channels[2], count, cells);
}

void add_screen_colours(const ScreenColour* colours, Index count, ScreenColour* sums) {
  HWY_DYNAMIC_DISPATCH(add_levels)(&colours->red, 4 * count, &sums->red);
}

}  // namespace teravox
#endif
