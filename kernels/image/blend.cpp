#include "kernels/image/blend.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/image/blend.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace teravox::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Calls `step(tag, index)` for whole vectors, then for single lanes.
template <class Step>
HWY_INLINE void for_each_lane_group(Index count, Step step) {
  const hn::CappedTag<float, 16> wide;
  const auto lanes = static_cast<Index>(hn::Lanes(wide));
  Index index = 0;
  for (; index + lanes <= count; index += lanes) step(wide, index);
  for (; index < count; ++index) step(hn::CappedTag<float, 1>(), index);
}

}  // namespace

/// Puts one row of an image behind what the result holds so far.
void blend_behind(SubFrame& result, const SubFrame& image, Index row) {
  const Index count = image.row(row).columns.size();
  const Index shift = image.row(row).columns.begin - result.row(row).columns.begin;
  for (int channel = 0; channel < channel_count(image.mode()); ++channel) {
    float* const front = result.channel(row, channel) + shift;
    const float* const back = image.channel(row, channel);
    if (image.mode() == RenderMode::maximum) {
      for_each_lane_group(count, [=](auto tag, Index i) HWY_ATTR {
        hn::StoreU(hn::Max(hn::LoadU(tag, front + i), hn::LoadU(tag, back + i)), tag, front + i);
      });
    } else if (channel == transmittance_channel) {
      for_each_lane_group(count, [=](auto tag, Index i) HWY_ATTR {
        hn::StoreU(hn::Mul(hn::LoadU(tag, front + i), hn::LoadU(tag, back + i)), tag, front + i);
      });
    } else {
      const float* const clear = result.channel(row, transmittance_channel) + shift;
      for_each_lane_group(count, [=](auto tag, Index i) HWY_ATTR {
        const auto seen = hn::Mul(hn::LoadU(tag, clear + i), hn::LoadU(tag, back + i));
        hn::StoreU(hn::Add(hn::LoadU(tag, front + i), seen), tag, front + i);
      });
    }
  }
}

}  // namespace teravox::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox {

HWY_EXPORT(blend_behind);

SubFrame blend_sub_frames(ThreadPool& pool, const std::vector<SubFrame>& images) {
  SubFrame result = SubFrame::covering(images);
  pool.for_each_band(result.rows(), 32, [&](Range band) {
    for (Index row = band.begin; row < band.end; ++row) {
      // A front image that covers the row need not be blended with nothing.
      const SubFrame& front = images.front();
      const Range columns = result.row(row).columns;
      const bool starts_as_copy = !columns.empty() && front.row(row).columns == columns;
      for (int channel = 0; channel < channel_count(result.mode()); ++channel) {
        if (starts_as_copy) {
          std::copy_n(front.channel(row, channel), columns.size(), result.channel(row, channel));
        } else {
          std::fill_n(result.channel(row, channel), columns.size(),
                      empty_ray(result.mode(), channel));
        }
      }
      for (std::size_t index = starts_as_copy ? 1 : 0; index < images.size(); ++index) {
        if (!images[index].row(row).columns.empty())
          HWY_DYNAMIC_DISPATCH(blend_behind)(result, images[index], row);
      }
    }
  });
  return result;
}

}  // namespace teravox
#endif
