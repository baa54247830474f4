// Range queries through the clients' indexes.
#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "common/protocol/operations/query.pb.h"
#include "common/statistics/rounding.hpp"
#include "common/steps/query.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

constexpr Index most_listed = 1'000'000;
constexpr int most_boxes = 1'000'000;

std::vector<Box> boxes_of(const wire::QueryRequest& request, const Box& whole) {
  if (request.boxes().empty()) return {whole};
  if (request.boxes_size() % 6 != 0 || request.boxes_size() > 6 * most_boxes)
    throw field_error("boxes",
                      fmt::format(" takes up to {} boxes, each of six bounds", most_boxes));
  std::vector<Box> boxes(static_cast<std::size_t>(request.boxes_size() / 6));
  for (int index = 0; index < request.boxes_size(); index += 2) {
    const int axis = index / 2 % 3;
    const auto bound = [&](int which) {
      return clamped<Index>(request.boxes(index + which), whole.begin[axis], whole.end[axis]);
    };
    boxes[index / 6] = boxes[index / 6].with(axis, {bound(0), bound(1)});
  }
  return boxes;
}

wire::QueryReply query(Job& job, const wire::QueryRequest& request) {
  const double min = request.has_min() ? request.min() : -HUGE_VAL;
  const double max = request.has_max() ? request.max() : HUGE_VAL;
  if (!(min <= max))
    throw field_error("min", " must be a number no greater than --max", Fault::usage);
  if (request.limit() < 0 || request.limit() > most_listed)
    throw field_error("limit",
                      fmt::format(" may be 0 to {}; for more voxels, export a --box", most_listed));
  const RequestedCube requested = requested_cube(job, request.cube());
  const std::vector<Box> boxes = boxes_of(request, requested.box);
  QueryStep step{0,
                 {},
                 float_at_or_above(min),
                 float_at_or_below(max),
                 request.boxes().empty() ? request.limit() : 0};
  const PlacedCube placed = place(job, requested);
  prepare_bricks(job, *placed.cube);
  step.cube = placed.cube->id();

  // Each client lists up to the limit by itself.
  const Index listed = lesser(step.limit * (job.cluster().clients() + 1), 2 * placed.box.volume());
  job.charge("this query",
             2 * (listed * Index{sizeof(FoundVoxel)} +
                  std::ssize(boxes) * Index{sizeof(Box) + 2 * sizeof(Tally)}),
             "use a smaller --limit, or fewer --boxes");

  wire::QueryReply reply;
  std::vector<Tally> tallies(boxes.size());
  std::vector<FoundVoxel> voxels;
  // Every client answers for every box, so many clients take fewer at a time.
  const Index batches = ceil_div(std::ssize(boxes), 1 + most_boxes / job.cluster().clients());
  for (Index batch = 0; batch < batches; ++batch) {
    job.begin("searching", batch, batches);
    const Range some = Range{0, std::ssize(boxes)}.share(batch, batches);
    step.boxes.assign(boxes.begin() + some.begin, boxes.begin() + some.end);
    const double earlier_seconds = reply.kernel_seconds();
    for (const QueryResult& part : job.run(step)) {
      for (Index box = 0; box < some.size(); ++box)
        tallies[some.begin + box].merge(part.boxes[box]);
      keep_first(voxels, part.voxels, step.limit);
      reply.set_bricks_read(reply.bricks_read() + part.bricks_read);
      reply.set_bricks(reply.bricks() + part.bricks);
      reply.set_kernel_seconds(
          greater(reply.kernel_seconds(), earlier_seconds + part.kernel_seconds));
    }
  }
  reply.set_unit(requested.metadata.unit);
  for (const Tally& tally : tallies) {
    reply.add_counts(tally.count);
    reply.add_sums(tally.sum);
    reply.add_peaks(tally.count > 0 ? tally.peak : blank);
  }
  for (const FoundVoxel& voxel : voxels) {
    for (const int axis : memory_order) reply.add_places(voxel.place[axis]);
    reply.add_values(voxel.value);
  }
  return reply;
}

const OperationRegistration query_operation(query);

}  // namespace
}  // namespace teravox
