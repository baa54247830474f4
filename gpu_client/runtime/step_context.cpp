#include "gpu_client/runtime/step_context.hpp"

#include <algorithm>

#include "kernels/api/device_buffer.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {
namespace {

/// The parts of a share in which a mask's bricks allow a voxel. Rows of bricks are joined while
/// that at most doubles the voxels, so a full mask gives few parts and a sparse one small ones.
std::vector<Box> parts_in_mask(Device& device, SubCube& mask, MaskRule rule, const Box& share) {
  std::vector<Box> parts;
  if (share.empty()) return parts;
  const BrickGrid grid{mask.stored()};
  const std::vector<ValueRange> ranges = download(device, mask.bricks(), grid.bricks().volume());
  const Box bricks = grid.bricks_of(share);
  for (Index z = bricks.begin.z; z < bricks.end.z; ++z) {
    Index needed = 0;
    for (Index y = bricks.begin.y; y < bricks.end.y; ++y) {
      Range columns;
      for (Index x = bricks.begin.x; x < bricks.end.x; ++x) {
        const ValueRange labels = ranges[grid.bricks().offset_of({x, y, z})];
        if (rule.admits_some(labels.min, labels.max)) columns = hull(columns, {x, x + 1});
      }
      if (columns.empty()) continue;
      const Box row =
          overlap(grid.voxels_of({{columns.begin, y, z}, {columns.end, y + 1, z + 1}}), share);
      if (needed > 0 && hull(parts.back(), row).volume() <= 2 * (needed + row.volume())) {
        parts.back() = hull(parts.back(), row);
        needed += row.volume();
      } else {
        parts.push_back(row);
        needed = row.volume();
      }
    }
  }
  return parts;
}

}  // namespace

Box StepContext::share_of(const CubeBox& input) const {
  const Box share = cube(input.cube)->share_of(input.box);
  return input.mask.labels == 0 ? share : cube(input.mask.labels)->share_of(share);
}

void StepContext::for_each_chunk(const CubeBox& input, const ChunkWork& work,
                                 const AxisOrder& order) const {
  const std::shared_ptr<SubCube> part = cube(input.cube);
  VoxelStore& voxels = part->voxels();
  if (input.mask.labels == 0) {
    for_each(voxels.chunks(share_of(input), device.chunk_voxels(), order),
             [&](const Box& chunk) { work(voxels.read(chunk), chunk); });
    return;
  }
  // Blanking a copy of each chunk gives every kernel a mask, without any knowing of one.
  const std::shared_ptr<SubCube> mask = cube(input.mask.labels);
  std::vector<Box> chunks;
  Index largest = 0;
  for (const Box& some : parts_in_mask(device, *mask, input.mask.rule, share_of(input))) {
    for (const Box& chunk : voxels.chunks(some, device.chunk_voxels() / 32, order)) {
      chunks.push_back(chunk);
      largest = greater(largest, chunk.volume());
    }
  }
  const DeviceBuffer<float> copy(device, largest);
  for_each(chunks, [&](const Box& chunk) {
    kernel::copy_masked(device, voxels.read(chunk), chunk, mask->voxels().read(chunk),
                        input.mask.rule, {copy.data(), chunk});
    work({copy.data(), chunk}, chunk);
  });
}

void StepContext::apply_mask(const CubeBox& input, const std::vector<Voxel>& voxels,
                             std::span<float> values) const {
  if (input.mask.labels == 0 || voxels.empty()) return;
  const Box share = share_of(input);
  std::vector<Voxel> inside;
  std::ranges::copy_if(voxels, std::back_inserter(inside),
                       [&](Voxel voxel) { return share.contains(voxel); });
  const RawVector<float> labels = cube(input.mask.labels)->voxels().values_at(inside);
  auto label = labels.begin();
  for (std::size_t index = 0; index < voxels.size(); ++index) {
    if (!share.contains(voxels[index]) || !input.mask.rule.admits(*label++)) values[index] = blank;
  }
}

}  // namespace teravox
