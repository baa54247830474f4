// Merges the clients' moments, for the whole selection or for each channel.

#include "common/protocol/operations/stats.pb.h"

#include "common/steps/statistics.hpp"
#include "server/cubes/masks.hpp"
#include "server/cubes/selection.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

wire::Summary summary_of(const Moments& moments, Index voxels) {
  const auto known = [&](double value) { return moments.count > 0 ? value : std::nan(""); };
  wire::Summary summary;
  summary.set_count(moments.count);
  summary.set_blank(voxels - moments.count);
  summary.set_min(known(moments.min));
  summary.set_max(known(moments.max));
  summary.set_mean(known(moments.mean));
  summary.set_std(known(moments.standard_deviation()));
  return summary;
}

std::vector<Moments> moments_by_channel(Job& job, const Region& region) {
  job.begin("summing");
  std::vector<Moments> channels(static_cast<std::size_t>(region.box.shape().z));
  for (const ChannelMoments& part : job.run(ChannelMomentsStep{region})) {
    Index channel = part.first_channel - region.box.begin.z;
    for (const Moments& moments : part.channels) channels[channel++].merge(moments);
  }
  return channels;
}

wire::StatsReply stats(Job& job, const wire::StatsRequest& request) {
  const Selection selection = select_masked(job, find_subject(job, request.cube()), request.cube());
  wire::StatsReply reply;
  reply.set_unit(selection.description.unit);
  // With a mask, only the blanks inside it are counted.
  const bool is_masked = selection.mask.cube != nullptr;
  Moments all;
  Index voxels = 0;
  if (request.per_channel()) {
    reply.set_first_channel(selection.box.begin.z);
    const std::vector<Moments> labels =
        is_masked ? moments_by_channel(job, selection.admitted_labels()) : std::vector<Moments>();
    for (const Moments& channel : moments_by_channel(job, selection.region())) {
      const Index in_channel =
          is_masked ? labels[reply.channels_size()].count : selection.box.strides().z;
      *reply.add_channels() = summary_of(channel, in_channel);
      all.merge(channel);
      voxels += in_channel;
    }
  } else {
    all = moments_of(job, selection);
    voxels = is_masked ? job.merged(MomentsStep{selection.admitted_labels()}).count
                       : selection.box.volume();
  }
  if (is_masked && all.count == 0) job.warn(empty_mask_warning);
  *reply.mutable_all() = summary_of(all, voxels);
  return reply;
}

const OperationRegistration stats_operation(stats);

}  // namespace
}  // namespace teravox
