#include "gpu_client/storage/casting.hpp"

#include <algorithm>
#include <tuple>

#include "gpu_client/storage/brick_parts.hpp"
#include "kernels/image/bundles.hpp"

namespace teravox {
namespace {

/// Returns the chunks that can show, in the order in which any ray meets them.
std::vector<Box> chunks_in_view(Device& device, const VoxelStore& voxels, const RayCast& request) {
  const auto shows = [&](ValueRange values) { return request.shows(values); };
  const BrickGrid grid{voxels.box()};
  const Range layers = grid.bricks_of(z_axis, request.part.along(z_axis));
  std::vector<Box> chunks;
  for (Index layer = layers.begin; layer < layers.end; ++layer) {
    const Box box =
        request.crossed(request.part.with(z_axis, grid.voxels_of(z_axis, {layer, layer + 1})));
    if (box.empty()) continue;
    // The rim takes up to a quarter of a pin.
    const std::vector<Box> parts = BrickLayers(device, grid, request.bricks, box)
                                       .parts_where(box, shows, voxels.pin_voxels() / 4 * 3);
    chunks.insert(chunks.end(), parts.begin(), parts.end());
  }
  std::ranges::sort(chunks, {}, [along = request.lattice.direction()](const Box& chunk) {
    const auto depth = [&](int axis) {
      return along[axis] < 0 ? -chunk.begin[axis] : chunk.begin[axis];
    };
    return std::tuple(depth(z_axis), depth(y_axis), depth(x_axis));
  });
  return chunks;
}

/// A pin's bricks start at its own first voxel, so each takes the ranges of those that it overlaps.
std::vector<ValueRange> bricks_of_pin(const BrickLayers& layers, const Box& pinned,
                                      const Box& chunk) {
  const BrickGrid own{pinned};
  std::vector<ValueRange> ranges(static_cast<std::size_t>(own.bricks().volume()));
  for (Index index = 0; index < std::ssize(ranges); ++index) {
    const Box voxels = own.voxels_of(box_of_voxel(own.bricks().voxel_at(index)));
    ranges[index] = layers.range_of(overlap(voxels, chunk));
  }
  return ranges;
}

}  // namespace

PendingImage cast_through(Device& device, VoxelStore& voxels, RayCast request, ThreadPool& pool,
                          const Checkpoint& checkpoint) {
  if (voxels.is_resident()) {
    request.view = voxels.read(voxels.box());
    return kernel::cast_rays(device, request);
  }
  constexpr std::size_t most_unblended = 8;
  std::vector<PartialImage> images;
  const auto cast_chunk = [&](const Box& chunk) {
    const Pin<VoxelView> view = voxels.read(chunk.grown(1));
    const DeviceBuffer<ValueRange> bricks(
        device, bricks_of_pin({device, {voxels.box()}, request.bricks, chunk}, view.stored, chunk));
    RayCast one = request;
    one.view = view;
    one.part = chunk;
    one.bricks = bricks.data();
    one.is_finished = false;
    one.known_boxes = nullptr;
    images.push_back(kernel::cast_rays(device, one)());
    if (images.size() == most_unblended) images = {blend_bundles(pool, images)};
  };
  voxels.for_each(chunks_in_view(device, voxels, request), checkpoint, cast_chunk, {1, 1, 1});
  return [image = blend_bundles(pool, images)] { return image; };
}

}  // namespace teravox
