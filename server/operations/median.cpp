// The exact median, MAD and percentiles.

#include "common/protocol/operations/median.pb.h"

#include <fmt/core.h>

#include "server/cubes/masks.hpp"
#include "server/cubes/selection.hpp"
#include "server/operation.hpp"
#include "server/ranks/quantiles.hpp"
#include "server/ranks/torben.hpp"

namespace teravox {
namespace {

constexpr int most_percentiles = 1001;

void check(const wire::MedianRequest& request) {
  if (!wire::MedianRequest::Method_IsValid(request.method()))
    throw Error("this service does not know that --method");
  if (request.percentiles_size() > most_percentiles)
    throw Error(fmt::format("--percentiles takes {} at the most", most_percentiles));
  for (const double percent : request.percentiles()) {
    if (percent < 0 || percent > 100 || std::isnan(percent)) {
      throw Error(fmt::format("--percentiles must be from 0 to 100, and one is {}", percent),
                  Fault::usage);
    }
  }
}

void find_by_torben(Job& job, const Selection& selection, wire::MedianReply& reply) {
  const Moments moments = moments_of(job, selection);
  const TorbenResult result = torben_median(job, selection.region(), moments);
  reply.set_count(moments.count);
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
  const Selection selection = select_masked(job, find_subject(job, request.cube()), request.cube());
  const std::vector<float> sample = sample_values(job, selection.region());
  wire::MedianReply reply;
  reply.set_unit(selection.description.unit);
  const Index parts = 1 + request.percentiles_size() + (request.mad() ? 1 : 0);
  int passes = 0;
  {
    QuantileFinder values(job, selection.region(), {}, sample);
    job.begin("selecting", 0, parts);
    if (request.method() == wire::MedianRequest::TORBEN) {
      find_by_torben(job, selection, reply);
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
    QuantileFinder deviations(job, selection.region(), Measure::deviation_from(reply.median()),
                              sample);
    job.begin("selecting", parts - 1, parts);
    reply.set_mad(deviations.quantile(0.5));
    passes += deviations.passes();
  }
  if (selection.mask.cube && reply.count() == 0) job.warn(empty_mask_warning);
  reply.set_passes(static_cast<std::uint32_t>(passes));
  return reply;
}

const OperationRegistration median_operation(median);

}  // namespace
}  // namespace teravox
