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

/// With a mask, only the blanks inside it are counted.
Index voxels_in(Job& job, const PlacedCube& placed) {
  return placed.mask.cube ? job.merged(SummaryStep{placed.admitted_labels()}).count
                          : placed.box.volume();
}

void add_steps(Job& job, const RequestedCube& requested, const wire::CubeRef& reference,
               wire::StatsReply& reply) {
  const Series* const series = requested.record->series.get();
  if (requested.record->is_derived())
    throw field_error("per_time", " needs a series, and a derived cube has only one step of any");
  const Index steps = series != nullptr ? series->steps() : 1;
  for (Index step = 0; step < steps; ++step) {
    job.begin("summing the steps", step, steps);
    const Job::Stage stage(job);
    RequestedCube own = requested_step(job, requested, reference, step);
    if (series != nullptr) own.want = Want::once;
    const PlacedCube placed = place_masked(job, std::move(own), reference);
    const Summary summary =
        placed.remembered("summary", [&] { return job.merged(SummaryStep{placed.cube_box()}); });
    *reply.add_steps() = to_wire(summary, voxels_in(job, placed));
    reply.add_times(series != nullptr ? series->times[step] : 0);
  }
}

wire::StatsReply stats(Job& job, const wire::StatsRequest& request) {
  RequestedCube requested = requested_cube(job, request.cube());
  wire::StatsReply reply;
  reply.set_unit(requested.metadata.unit);
  if (request.per_time()) add_steps(job, requested, request.cube(), reply);
  if (request.per_time() && !request.per_channel()) {
    *reply.mutable_all() = reply.steps(static_cast<int>(requested.record->step));
    return reply;
  }
  if (!requested.no_cache) requested.want = Want::statistics;
  const PlacedCube placed = place_masked(job, std::move(requested), request.cube());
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
    voxels = voxels_in(job, placed);
  }
  if (is_masked && all.count == 0) job.warn(empty_mask_warning);
  *reply.mutable_all() = to_wire(all, voxels);
  return reply;
}

const OperationRegistration stats_operation(stats);

}  // namespace
}  // namespace teravox
