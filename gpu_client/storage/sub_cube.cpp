#include "gpu_client/storage/sub_cube.hpp"

#include <algorithm>
#include <tuple>

#include "kernels/image/bundles.hpp"

namespace teravox {
namespace {

/// Copies the summaries of some bricks from one array to another. Each is two floats.
void copy_summaries(Device& device, const ValueRange* from, const Box& from_bricks, const Box& some,
                    ValueRange* to, const Box& to_bricks) {
  const auto floats = [](const Box& box) {
    return box.with(x_axis, {2 * box.begin.x, 2 * box.end.x});
  };
  kernel::copy_box(device, {reinterpret_cast<const float*>(from), floats(from_bricks)},
                   floats(some), {reinterpret_cast<float*>(to), floats(to_bricks)});
}

}  // namespace

SubCube::SubCube(Device& device, const Box& whole, const Box& kept, int client, int clients)
    : device_(device),
      partition_(whole, clients),
      owned_(overlap(partition_.owned(client), kept)),
      voxels_(make_voxel_store(device, overlap(partition_.stored(client), kept))),
      grid_{stored()} {}

const ValueRange* SubCube::bricks() {
  if (bricks_.data() != nullptr) return bricks_.data();
  if (voxels_->is_resident())
    return (bricks_ = brick_ranges(device_, voxels_->read(stored()))).data();
  DeviceBuffer<ValueRange> all(device_, grid_.bricks().volume());
  for (const Box& chunk : brick_chunks(stored())) {
    const Pin<VoxelView> view = read_bricks(chunk);
    copy_summaries(device_, brick_ranges(device_, view).data(), grid_.bricks_of(view.stored), chunk,
                   all.data(), grid_.bricks());
  }
  return (bricks_ = std::move(all)).data();
}

const BrickIndex& SubCube::index() {
  if (!index_) index_ = std::make_unique<BrickIndex>(device_, stored(), bricks());
  return *index_;
}

PendingImage SubCube::cast_rays(RayCast request, ThreadPool& pool) const {
  if (voxels_->is_resident()) {
    request.view = voxels_->read(stored());
    return kernel::cast_rays(device_, request);
  }
  // The box is cut along z first, then along y and x, so this order runs from front to back.
  std::vector<Box> chunks = brick_chunks(request.part);
  std::ranges::sort(chunks, {}, [along = request.lattice.direction()](const Box& chunk) {
    const auto depth = [&](int axis) {
      return along[axis] < 0 ? -chunk.begin[axis] : chunk.begin[axis];
    };
    return std::tuple(depth(z_axis), depth(y_axis), depth(x_axis));
  });
  constexpr std::size_t most_unblended = 8;
  std::vector<PartialImage> images;
  for (const Box& chunk : chunks) {
    RayCast one = request;
    one.part = overlap(request.part, grid_.voxels_of(chunk));
    if (overlap(request.rows, request.lattice.rows_covered(one.part)).empty()) continue;
    const Pin<VoxelView> view = read_bricks(chunk);
    const Box own = grid_.bricks_of(view.stored);
    const DeviceBuffer<ValueRange> summaries(device_, own.volume());
    copy_summaries(device_, request.bricks, grid_.bricks(), own, summaries.data(), own);
    one.view = view;
    one.bricks = summaries.data();
    one.is_finished = false;
    images.push_back(kernel::cast_rays(device_, one)());
    if (images.size() == most_unblended) images = {blend_bundles(pool, images)};
  }
  return [image = blend_bundles(pool, images)] { return image; };
}

std::vector<Box> SubCube::brick_chunks(const Box& box) const {
  constexpr Index brick_voxels = BrickGrid::side * BrickGrid::side * BrickGrid::side;
  return cut_into_pieces(grid_.bricks_of(box), ceil_div(voxels_->pin_voxels(), brick_voxels));
}

Pin<VoxelView> SubCube::read_bricks(const Box& bricks) const {
  return voxels_->read(
      {grid_.voxels_of(bricks.grown(1)).begin, grid_.voxels_of(bricks).grown(1).end});
}

}  // namespace teravox
