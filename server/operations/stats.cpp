// Merges the clients' moments, for the whole selection or for each channel.

#include "common/protocol/operations/stats.pb.h"

#include "common/steps/statistics.hpp"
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
  const Selection selection = select(job, find_subject(job, request.cube()));
  wire::StatsReply reply;
  reply.set_unit(selection.description.unit);
  Moments all;
  if (request.per_channel()) {
    reply.set_first_channel(selection.box.begin.z);
    for (const Moments& channel : moments_by_channel(job, selection.region())) {
      *reply.add_channels() = summary_of(channel, selection.box.strides().z);
      all.merge(channel);
    }
  } else {
    all = moments_of(job, selection);
  }
  *reply.mutable_all() = summary_of(all, selection.box.volume());
  return reply;
}

const OperationRegistration registration(stats);

}  // namespace
}  // namespace teravox
