// The local half of a range query.
#include "common/steps/query.hpp"

#include <algorithm>

#include "common/base/stopwatch.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "kernels/api/query.hpp"

namespace teravox {
namespace {

/// Adds the voxels of these pieces that may be among the first `limit`.
void list_first(Device& device, const VoxelView& view, const QueryStep& step,
                const std::vector<Box>& pieces, const RawVector<Tally>& tallies,
                std::vector<FoundVoxel>& voxels) {
  const Index last_channel =
      std::ssize(voxels) == step.limit ? voxels.back().place.z : std::numeric_limits<Index>::max();
  std::vector<ListedPlane> planes;
  for (Index index = 0; index < std::ssize(tallies); ++index) {
    const Box& piece = pieces[index / BrickGrid::side];
    const Index z = piece.begin.z + index % BrickGrid::side;
    if (tallies[index].count > 0 && z <= last_channel)
      planes.push_back({piece.with(z_axis, {z, z + 1}), tallies[index].count});
  }
  // Bricks side by side share their rows, so the list can end only after a row of bricks.
  const auto row_of = [](const ListedPlane& plane) {
    return std::pair(plane.voxels.begin.z, plane.voxels.begin.y);
  };
  std::ranges::sort(planes, {}, row_of);
  Index count = 0;
  std::size_t used = 0;
  for (; used < planes.size() &&
         (count < step.limit || row_of(planes[used]) == row_of(planes[used - 1]));
       ++used)
    count += std::exchange(planes[used].first, count);
  if (used == 0) return;
  planes.resize(used);

  RawVector<FoundVoxel> found =
      kernel::list_voxels(device, view, planes, {step.min, step.max}, count);
  std::ranges::sort(found, {}, &FoundVoxel::order);
  keep_first(voxels, found, step.limit);
}

QueryResult query(const StepContext& context, const QueryStep& step) {
  const auto cube = context.cube(step.cube);
  const BrickIndex& index = cube->index();
  const Stopwatch stopwatch;
  const Index batch = greater<Index>(1, context.device.chunk_voxels() >> 15);
  QueryResult result;
  result.boxes.resize(step.boxes.size());
  for (std::size_t first = 0; first < step.boxes.size();) {
    std::vector<Box> shares;
    for (const Index before = result.bricks;
         first + shares.size() < step.boxes.size() && result.bricks - before < 64 * batch;) {
      shares.push_back(cube->share_of(step.boxes[first + shares.size()]));
      result.bricks += index.bricks_in(shares.back());
    }
    const std::vector<BrickIndex::Piece> hits = index.search(shares, {step.min, step.max});
    result.bricks_read += std::ssize(hits);

    for (Index start = 0; start < std::ssize(hits); start += batch) {
      const double done = static_cast<double>(start) / static_cast<double>(hits.size());
      const double fraction =
          (static_cast<double>(first) + done * static_cast<double>(shares.size())) /
          static_cast<double>(step.boxes.size());
      context.checkpoint(fraction);
      std::vector<Box> pieces(static_cast<std::size_t>(lesser(batch, std::ssize(hits) - start)));
      for (Index piece = 0; piece < std::ssize(pieces); ++piece)
        pieces[piece] = hits[start + piece].voxels;
      Index next_plane = start * BrickGrid::side;
      const auto tally = [&](const VoxelView& view, const std::vector<Box>& group) {
        const RawVector<Tally> tallies =
            kernel::tally_planes(context.device, view, group, {step.min, step.max});
        for (const Tally& plane : tallies)
          result.boxes[first + hits[next_plane++ / BrickGrid::side].box].merge(plane);
        if (step.limit > 0) list_first(context.device, view, step, group, tallies, result.voxels);
      };
      cube->voxels().for_each_group(pieces, std::identity(), context.checkpoint_at(fraction),
                                    tally);
    }
    first += shares.size();
    if (context.cancelled) throw cancellation();
  }
  result.kernel_seconds = stopwatch.seconds();
  return result;
}

const StepRegistration query_step(query);

}  // namespace
}  // namespace teravox
