// A mask with two thresholds: the connected voxels above the low one that reach the high one.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/protocol/operations/mask.pb.h"
#include "common/statistics/rounding.hpp"
#include "server/analysis/channel_noise.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/operation.hpp"
#include "server/sources/detections.hpp"
#include "server/sources/label_cube.hpp"

namespace teravox {
namespace {

std::vector<double> sigmas_for(Job& job, const PlacedCube& placed,
                               const wire::MaskRequest& request) {
  if (request.has_sigma())
    return std::vector(static_cast<std::size_t>(placed.box.shape().z), request.sigma());
  std::vector<double> sigmas = measure_channel_noise(job, placed).sigmas;
  const Index unmeasured =
      std::ranges::count_if(sigmas, [](double one) { return std::isnan(one); });
  if (unmeasured == std::ssize(sigmas))
    throw Error(placed.metadata.name + " has no noise to measure; give --sigma");
  if (unmeasured > 0)
    job.warn(fmt::format(
        "{} of the channels have no noise to measure, and are left out of the mask", unmeasured));
  return sigmas;
}

std::vector<float> levels_at(double times, const std::vector<double>& sigmas) {
  std::vector<float> levels(sigmas.size());
  std::ranges::transform(sigmas, levels.begin(), [times](double sigma) {
    return std::isnan(sigma) ? blank : float_at_or_above(times * sigma);
  });
  return levels;
}

wire::MaskReply mask_by_levels(Job& job, const wire::MaskRequest& request) {
  CubeBuilder result(job, request, request.send_cube());
  result.require_wanted("labelled");
  const double high = request.has_high() ? request.high() : 4;
  const double low = request.has_low() ? request.low() : lesser(2.0, high);
  if (!std::isfinite(high)) throw field_error("high", " must be a number of sigmas", Fault::usage);
  if (!(std::isfinite(low) && low <= high))
    throw field_error("low", fmt::format(" must not be above --high, which is {:g}", high),
                      Fault::usage);
  if (request.has_sigma() && !(request.sigma() > 0 && std::isfinite(request.sigma())))
    throw field_error("sigma", " must be a number above 0", Fault::usage);
  const RequestedCube requested = requested_cube(job, request.cube());
  require_searchable(requested);
  warn_of_coordinates(job, requested.metadata);

  const PlacedCube placed = place(job, requested);
  const std::vector<double> sigmas = sigmas_for(job, placed, request);
  const std::string remedy = "raise --low or --high, or give a --box";
  Detections detections(job, placed, {.bounds = placed.box, .least_peak = 1}, remedy);
  job.begin("thresholding");
  job.run(PileLevelsStep{placed.cube_box(), detections.pile(), levels_at(low, sigmas),
                         levels_at(high, sigmas)});
  const std::vector<Detection> found = detections.link();
  if (std::ssize(found) >= label_limit)
    throw Error(fmt::format("this mask has over {} labels; {}", label_limit - 1, remedy));
  std::vector<std::int32_t> labels(found.size());
  std::iota(labels.begin(), labels.end(), 1);
  make_mask(job, requested, detections.runs(labels), result);

  wire::MaskReply reply;
  for (const int axis : memory_order) reply.add_shape(placed.box.shape()[axis]);
  reply.set_count(std::ssize(found));
  for (const Detection& detection : found) reply.set_voxels(reply.voxels() + detection.voxels);
  return reply;
}

const OperationRegistration mask_operation(mask_by_levels);

}  // namespace
}  // namespace teravox
