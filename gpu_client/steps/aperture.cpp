// The local half of a spectrum.

#include "common/steps/aperture.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "gpu_client/storage/weight_plane.hpp"
#include "kernels/api/aperture.hpp"

namespace teravox {
namespace {

ChannelSums sum_aperture(const StepContext& context, const ApertureStep& step) {
  const Box share = context.share_of(step.input);
  if (share.empty()) return {};
  ChannelSums result{share.begin.z, std::vector<ApertureSum>(share.shape().z)};
  WeightPlane weights(context.device, step.weights);
  context.for_each_chunk(step.input, [&](const VoxelView& view, const Box& chunk) {
    std::vector<Range> spans;
    for (Index y = chunk.begin.y; y < chunk.end.y; ++y)
      spans.push_back(overlap(step.spans[y - step.input.box.begin.y], chunk.along(x_axis)));
    const std::vector<Sum> plain = kernel::sum_aperture(context.device, view, chunk, spans, {});
    const std::vector<Sum> weighted =
        step.weights.are_all_one()
            ? plain
            : kernel::sum_aperture(context.device, view, chunk, spans, weights.covering(chunk));
    for (Index index = 0; index < chunk.shape().z; ++index) {
      ApertureSum& sum = result.channels[chunk.begin.z - result.first_channel + index];
      sum.plain.merge(plain[index]);
      sum.weighted += weighted[index].total;
      const Index z = chunk.begin.z + index;
      if (plain[index].count > 0)
        result.extent = hull(result.extent, chunk.with(z_axis, {z, z + 1}));
    }
  });
  return result;
}

const StepRegistration aperture_step(sum_aperture, Priority::interactive);

}  // namespace
}  // namespace teravox
