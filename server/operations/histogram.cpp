// Chooses the bins, and adds up the clients' counts.

#include "common/protocol/operations/histogram.pb.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/steps/statistics.hpp"
#include "server/cubes/masks.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

constexpr Index most_bins = 1 << 20;

std::vector<double> edges_for(Job& job, const PlacedCube& placed,
                              const wire::HistogramRequest& request) {
  double low = 0;
  double high = 1;
  if (!request.range().empty()) {
    low = request.range(0);
    high = request.range(1);
  } else if (const Summary summary = summary_of(job, placed); summary.count > 0) {
    low = summary.min;
    high = summary.max;
  }
  // NumPy gives one value a range of 1. That is too narrow to hold bins around a huge value.
  const double widening = low == high ? std::max(0.5, 1e-9 * std::abs(low)) : 0;
  return bin_edges(low - widening, high + widening, static_cast<int>(request.bins()));
}

wire::HistogramReply histogram(Job& job, const wire::HistogramRequest& request) {
  if (request.bins() < 1 || request.bins() > most_bins) {
    throw field_error("bins",
                      fmt::format(" must be from 1 to {}, and is {}", most_bins, request.bins()));
  }
  job.charge("this histogram",
             2 * Index{sizeof(Index)} * request.bins() * (job.cluster().clients() + 1),
             "use fewer --bins");
  const auto& range = request.range();
  if (!range.empty() &&
      (range.size() != 2 || range[0] > range[1] || !std::isfinite(range[1] - range[0]))) {
    throw field_error("range", " takes two finite numbers, the lower first", Fault::usage);
  }
  const PlacedCube placed = place_masked(job, requested_cube(job, request.cube()), request.cube());
  const std::vector<double> edges = edges_for(job, placed, request);
  job.begin("counting");
  std::vector<Index> slots =
      job.merged(HistogramStep{placed.cube_box(), make_binning(edges)}).slots;
  slots.resize(edges.size() + 1);
  if (placed.mask.cube && std::ranges::max(slots) == 0) job.warn(empty_mask_warning);

  wire::HistogramReply reply;
  reply.set_unit(placed.metadata.unit);
  reply.mutable_edges()->Add(edges.begin(), edges.end());
  reply.mutable_counts()->Add(slots.begin() + 1, slots.end() - 1);
  reply.set_below(slots.front());
  reply.set_above(slots.back());
  return reply;
}

const OperationRegistration histogram_operation(histogram);

}  // namespace
}  // namespace teravox
