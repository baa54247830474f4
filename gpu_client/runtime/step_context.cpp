#include "gpu_client/runtime/step_context.hpp"

#include <algorithm>

#include "gpu_client/storage/brick_parts.hpp"
#include "kernels/api/device_buffer.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {
namespace {

/// The parts of a share in which a mask's bricks allow a voxel.
std::vector<Box> parts_in_mask(Device& device, SubCube& mask, MaskRule rule, const Box& share) {
  if (share.empty()) return {};
  if (!mask.has_quick_bricks()) return {share};
  return BrickLayers(device, {mask.stored()}, mask.bricks(), share)
      .parts_where(
          share, [rule](ValueRange labels) { return rule.admits_some(labels.min, labels.max); },
          VoxelStore::no_limit);
}

}  // namespace

std::unique_ptr<VoxelStore> StepContext::make_store(const Box& box, const Storage& storage) const {
  if (!storage.is_streamed()) return make_voxel_store(device, box);
  return std::make_unique<StreamedStore>(device, pins, box, storage,
                                         make_scratch_backing(box, storage, pool));
}

Box StepContext::share_of(const CubeBox& input) const {
  const Box share = cube(input.cube)->share_of(input.box);
  return input.mask.labels == 0 ? share : cube(input.mask.labels)->share_of(share);
}

void StepContext::for_each_chunk(const CubeBox& input, const ChunkWork& work,
                                 const AxisOrder& order) const {
  const std::shared_ptr<SubCube> part = cube(input.cube);
  VoxelStore& voxels = part->voxels();
  if (input.mask.labels == 0) {
    voxels.for_each(voxels.chunks(share_of(input), device.chunk_voxels(), order), checkpoint,
                    [&](const Box& chunk) { work(voxels.read(chunk), chunk); });
    return;
  }
  // Blanking a copy of each chunk gives every kernel a mask, without any knowing of one.
  const std::shared_ptr<SubCube> mask = cube(input.mask.labels);
  std::vector<Box> chunks;
  const Index most = lesser(mask->voxels().pin_voxels(), device.chunk_voxels() / 32);
  Index largest = 0;
  for (const Box& some : parts_in_mask(device, *mask, input.mask.rule, share_of(input))) {
    for (const Box& chunk : voxels.chunks(some, most, order)) {
      chunks.push_back(chunk);
      largest = greater(largest, chunk.volume());
    }
  }
  const DeviceBuffer<float> copy(device, largest);
  voxels.for_each(chunks, checkpoint, [&](const Box& chunk) {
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
  const RawVector<float> labels =
      cube(input.mask.labels)->voxels().values_at(inside, checkpoint_at(1));
  auto label = labels.begin();
  for (std::size_t index = 0; index < voxels.size(); ++index) {
    if (!share.contains(voxels[index]) || !input.mask.rule.admits(*label++)) values[index] = blank;
  }
}

}  // namespace teravox
