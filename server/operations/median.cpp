// The exact median, MAD and percentiles.

#include "common/protocol/operations/median.pb.h"

#include "server/analysis/quantiles.hpp"
#include "server/analysis/torben.hpp"
#include "server/cubes/masks.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

void check(const wire::MedianRequest& request) {
  if (!wire::MedianRequest::Method_IsValid(request.method()))
    throw Error("this service does not know that --method");
  check_percentiles({request.percentiles().begin(), request.percentiles().end()});
}

void find_by_torben(Job& job, const PlacedCube& placed, wire::MedianReply& reply) {
  const Summary summary = summary_of(job, placed);
  const TorbenResult result = torben_median(job, placed.cube_box(), summary);
  reply.set_count(summary.count);
  reply.set_median(result.median);
  for (const TorbenIteration& step : result.trace) {
    wire::MedianReply::Iteration& row = *reply.add_trace();
    row.set_guess(step.guess);
    row.set_min(step.min);
    row.set_max(step.max);
    row.set_less(step.counts.less);
    row.set_greater(step.counts.greater);
    row.set_equal(step.counts.equal);
  }
}

wire::MedianReply median(Job& job, const wire::MedianRequest& request) {
  check(request);
  const PlacedCube placed = place_masked(job, requested_cube(job, request.cube()), request.cube());
  const std::vector<float> sample = sample_values(job, placed);
  wire::MedianReply reply;
  reply.set_unit(placed.metadata.unit);
  const Index parts = 1 + request.percentiles_size() + (request.mad() ? 1 : 0);
  int passes = 0;
  {
    QuantileFinder values(job, placed.cube_box(), {}, sample);
    job.begin("selecting", 0, parts);
    if (request.method() == wire::MedianRequest::TORBEN) {
      find_by_torben(job, placed, reply);
    } else {
      reply.set_median(values.quantile(0.5));
      reply.set_count(values.count());
    }
    for (const double percent : request.percentiles()) {
      job.begin("selecting", 1 + reply.percentiles_size(), parts);
      reply.add_percentiles(values.quantile(percent / 100));
    }
    passes = reply.trace_size() + values.passes();
  }
  if (request.mad()) reply.set_mad(std::nan(""));
  if (request.mad() && reply.count() > 0) {
    QuantileFinder deviations(job, placed.cube_box(), Measure::deviation_from(reply.median()),
                              sample);
    job.begin("selecting", parts - 1, parts);
    reply.set_mad(deviations.quantile(0.5));
    passes += deviations.passes();
  }
  if (placed.mask.cube && reply.count() == 0) job.warn(empty_mask_warning);
  reply.set_passes(static_cast<std::uint32_t>(passes));
  return reply;
}

const OperationRegistration median_operation(median);

}  // namespace
}  // namespace teravox
