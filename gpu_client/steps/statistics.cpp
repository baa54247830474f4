// The local halves of stats and histogram.

#include "common/steps/statistics.hpp"

#include "gpu_client/runtime/local_step.hpp"
#include "kernels/api/statistics.hpp"

namespace teravox {
namespace {

Summary summarize(const StepContext& context, const SummaryStep& step) {
  return context.reduce<Summary>(step.input, [&](const VoxelView& view, const Box& chunk) {
    return kernel::summarize(context.device, view, chunk);
  });
}

ChannelSummaries summarize_channels(const StepContext& context, const ChannelSummariesStep& step) {
  const Box share = context.cube(step.input.cube)->share_of(step.input.box);
  ChannelSummaries result{share.begin.z, std::vector<Summary>(share.empty() ? 0 : share.shape().z)};
  context.for_each_chunk(step.input, [&](const VoxelView& view, const Box& chunk) {
    Index channel = chunk.begin.z - result.first_channel;
    for (const Summary& part : kernel::summarize_channels(context.device, view, chunk))
      result.channels[channel++].merge(part);
  });
  return result;
}

Counts histogram(const StepContext& context, const HistogramStep& step) {
  return context.reduce<Counts>(step.input, [&](const VoxelView& view, const Box& chunk) {
    return kernel::histogram(context.device, view, chunk, step.binning);
  });
}

const StepRegistration summary_step(summarize);
const StepRegistration channel_summaries_step(summarize_channels);
const StepRegistration histogram_step(histogram);

}  // namespace
}  // namespace teravox
