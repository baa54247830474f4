#include "gpu_client/runtime/step_context.hpp"

#include <algorithm>
#include <optional>

#include "gpu_client/storage/brick_parts.hpp"
#include "gpu_client/storage/stencil_plane.hpp"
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

/// The chunks in which a mask may admit a voxel, each with the part of the stencil that it lies in.
struct MaskedChunks {
  std::vector<Box> chunks;
  std::vector<Box> parts;
  Index largest = 0;
};

MaskedChunks masked_chunks(const StepContext& context, const CubeBox& input,
                           const std::vector<Box>& parts, const AxisOrder& order) {
  const std::shared_ptr<SubCube> cube = context.cube(input.cube);
  const auto labels = input.mask.labels == 0 ? nullptr : context.cube(input.mask.labels);
  const Index most =
      lesser((labels ? labels : cube)->voxels().pin_voxels(), context.device.chunk_voxels() / 32);
  MaskedChunks all;
  for (const Box& part : parts) {
    for (const Box& some : labels ? parts_in_mask(context.device, *labels, input.mask.rule, part)
                                  : std::vector{part}) {
      for (const Box& chunk : cube->voxels().chunks(some, most, order)) {
        all.chunks.push_back(chunk);
        all.parts.push_back(part);
        all.largest = greater(all.largest, chunk.volume());
      }
    }
  }
  return all;
}

/// Blanking a copy of each chunk gives every kernel a mask, without any knowing of one.
void for_each_masked_chunk(const StepContext& context, const CubeBox& input, VoxelStore& voxels,
                           const StepContext::ChunkWork& work, const AxisOrder& order) {
  Device& device = context.device;
  const HeldMask& mask = input.mask;
  const auto labels = mask.labels == 0 ? nullptr : context.cube(mask.labels);
  const auto stencil = mask.stencil == 0 ? nullptr : context.holdings.get<Stencil>(mask.stencil);
  const Box share = context.share_of(input);
  const MaskedChunks all =
      masked_chunks(context, input, stencil ? stencil->parts_in(share) : std::vector{share}, order);
  std::optional<StencilPlane> plane;
  if (stencil) plane.emplace(device, *stencil, lesser(voxels.pin_voxels(), Index{1} << 22));
  const DeviceBuffer<float> copy(device, all.largest);
  auto part = all.parts.begin();
  const auto take = [&](const Box& chunk) {
    const VoxelTarget target{copy.data(), chunk};
    const VoxelView copied{copy.data(), chunk};
    const VoxelView pixels = plane ? plane->covering(chunk, *part++) : VoxelView{};
    if (mask.shows_stencil) {
      kernel::copy_mapped(device, pixels, {{0, 0, pixels.stored.begin.z}, {1, 1, 0}}, chunk,
                          target);
    } else if (labels) {
      kernel::copy_masked(device, voxels.read(chunk), chunk, labels->voxels().read(chunk),
                          mask.rule, target);
      if (plane) kernel::copy_masked(device, copied, chunk, pixels, {}, target);
    } else {
      kernel::copy_masked(device, voxels.read(chunk), chunk, pixels, {}, target);
    }
    work(copied, chunk);
  };
  // The store would fetch voxels ahead that nothing reads.
  if (mask.shows_stencil) return context.for_each(all.chunks, take);
  voxels.for_each(all.chunks, context.checkpoint, take);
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
  if (input.mask.labels != 0 || input.mask.stencil != 0)
    return for_each_masked_chunk(*this, input, voxels, work, order);
  voxels.for_each(voxels.chunks(share_of(input), device.chunk_voxels(), order), checkpoint,
                  [&](const Box& chunk) { work(voxels.read(chunk), chunk); });
}

void StepContext::apply_mask(const CubeBox& input, const std::vector<Voxel>& voxels,
                             std::span<float> values) const {
  if (input.mask.stencil != 0) {
    const auto stencil = holdings.get<Stencil>(input.mask.stencil);
    for (std::size_t index = 0; index < voxels.size(); ++index) {
      if (!stencil->contains(voxels[index])) values[index] = blank;
    }
  }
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
