// The local half of a spectrum.

#include "common/steps/aperture.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "kernels/api/aperture.hpp"

namespace teravox {
namespace {

ChannelSums sum_aperture(const StepContext& context, const ApertureStep& step) {
  const Box share = context.share_of(step.input);
  if (share.empty()) return {};
  ChannelSums result{share.begin.z, std::vector<Sum>(share.shape().z)};
  context.for_each_chunk(step.input, [&](const VoxelView& view, const Box& chunk) {
    std::vector<Range> spans;
    for (Index y = chunk.begin.y; y < chunk.end.y; ++y)
      spans.push_back(overlap(step.spans[y - step.input.box.begin.y], chunk.along(x_axis)));
    Index channel = chunk.begin.z - result.first_channel;
    for (const Sum& sum : kernel::sum_aperture(context.device, view, chunk, spans))
      result.channels[channel++].merge(sum);
  });
  return result;
}

const StepRegistration aperture_step(sum_aperture, Priority::interactive);

}  // namespace
}  // namespace teravox
