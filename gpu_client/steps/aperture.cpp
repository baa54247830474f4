// The local half of a spectrum.

#include "common/steps/aperture.hpp"
#include "gpu_client/local_step.hpp"
#include "kernels/aperture.hpp"

namespace teravox {
namespace {

ChannelSums sum_aperture(const StepContext& context, const ApertureStep& step) {
  const Box share = context.share_of(step.region);
  if (share.empty()) return {};
  ChannelSums result{share.begin.z, std::vector<Sum>(share.shape().z)};
  context.for_each_slice(step.region, [&](const VoxelView& view, const Box& slice) {
    std::vector<Range> spans;
    for (Index y = slice.begin.y; y < slice.end.y; ++y)
      spans.push_back(overlap(step.spans[y - step.region.box.begin.y], slice.along(x_axis)));
    Index channel = slice.begin.z - result.first_channel;
    for (const Sum& sum : kernel::sum_aperture(context.device, view, slice, spans))
      result.channels[channel++].merge(sum);
  });
  return result;
}

const StepRegistration aperture_step(sum_aperture, Priority::interactive);

}  // namespace
}  // namespace teravox
