// Merges the clients' moments, for the whole selection or for each channel.

#include "common/protocol/operations/stats.pb.h"

#include "common/steps/statistics.hpp"
#include "server/cubes/masks.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

wire::Summary to_wire(const Summary& summary, Index voxels) {
  const auto known = [&](double value) { return summary.count > 0 ? value : std::nan(""); };
  wire::Summary sent;
  sent.set_count(summary.count);
  sent.set_blank(voxels - summary.count);
  sent.set_min(known(summary.min));
  sent.set_max(known(summary.max));
  sent.set_mean(known(summary.mean));
  sent.set_std(known(summary.standard_deviation()));
  sent.set_sum(summary.mean * static_cast<double>(summary.count));
  return sent;
}

std::vector<Summary> summaries_by_channel(Job& job, const CubeBox& input) {
  job.begin("summing");
  std::vector<Summary> channels(static_cast<std::size_t>(input.box.shape().z));
  for (const ChannelSummaries& part : job.run(ChannelSummariesStep{input})) {
    Index channel = part.first_channel - input.box.begin.z;
    for (const Summary& summary : part.channels) channels[channel++].merge(summary);
  }
  return channels;
}

wire::StatsReply stats(Job& job, const wire::StatsRequest& request) {
  RequestedCube requested = requested_cube(job, request.cube());
  if (!requested.no_cache) requested.want = Want::statistics;
  const PlacedCube placed = place_masked(job, std::move(requested), request.cube());
  wire::StatsReply reply;
  reply.set_unit(placed.metadata.unit);
  // With a mask, only the blanks inside it are counted.
  const bool is_masked = placed.mask.cube != nullptr;
  Summary all;
  Index voxels = 0;
  if (request.per_channel()) {
    reply.set_first_channel(placed.box.begin.z);
    const std::vector<Summary> labels =
        is_masked ? summaries_by_channel(job, placed.admitted_labels()) : std::vector<Summary>();
    const auto found = findings_for(job, placed);
    for (const Summary& channel :
         found ? found->channels : summaries_by_channel(job, placed.cube_box())) {
      const Index in_channel =
          is_masked ? labels[reply.channels_size()].count : placed.box.strides().z;
      *reply.add_channels() = to_wire(channel, in_channel);
      all.merge(channel);
      voxels += in_channel;
    }
  } else {
    all = summary_of(job, placed);
    voxels =
        is_masked ? job.merged(SummaryStep{placed.admitted_labels()}).count : placed.box.volume();
  }
  if (is_masked && all.count == 0) job.warn(empty_mask_warning);
  *reply.mutable_all() = to_wire(all, voxels);
  return reply;
}

const OperationRegistration stats_operation(stats);

}  // namespace
}  // namespace teravox
