#include "gpu_client/storage/voxel_store.hpp"

namespace teravox {

Index VoxelStore::cost_of(const Box& box) const {
  // Each row takes at least a page.
  const Voxel shape = box.shape();
  return shape.y * shape.z * lesser(shape.x + 1024, greater(shape.x, box_.shape().x));
}

bool VoxelStore::is_worth_joining(const Box& group, const Box& next) const {
  constexpr Index cost_of_a_seek = Index{1} << 15;
  const Box both = hull(group, next);
  return both.volume() <= pin_voxels() &&
         cost_of(both) <= cost_of(group) + cost_of(next) + cost_of_a_seek;
}

std::vector<Box> VoxelStore::chunks(const Box& box, Index most_voxels,
                                    const AxisOrder& order) const {
  if (is_resident() || box.empty()) return cut_into_pieces(box, most_voxels, order);
  const Index quick =
      greater<Index>(1, quick_voxels() / (reads_a_file() ? cost_of(box) / box.volume() : 1));
  return cut_into_pieces(box, lesser(lesser(most_voxels, quick), pin_voxels()), order);
}

std::vector<Box> VoxelStore::chunks_for_rim(const Box& box, Voxel rim, Index most_voxels) const {
  return is_resident() ? cut_into_pieces(box, most_voxels) : cut_for_rim(box, rim, pin_voxels());
}

void VoxelStore::for_each(const std::vector<Box>& boxes, const Checkpoint& checkpoint,
                          const std::function<void(const Box&)>& work, Voxel rim) {
  constexpr Index cost_ahead = Index{1} << 24;
  Index ahead = 0;
  std::size_t expected = 0;
  for (std::size_t index = 0; index < boxes.size(); ++index) {
    checkpoint(static_cast<double>(index) / static_cast<double>(boxes.size()));
    for (; expected < boxes.size() && expected < index + 64 &&
           (expected <= index + 1 || ahead < cost_ahead);
         ++expected) {
      expect(overlap({boxes[expected].begin - rim, boxes[expected].end + rim}, box_));
      ahead += cost_of(boxes[expected]);
    }
    work(boxes[index]);
    ahead -= cost_of(boxes[index]);
  }
}

RawVector<float> VoxelStore::values_in(const Box& box, const Checkpoint& checkpoint) {
  RawVector<float> values;
  for_each(chunks(box), checkpoint, [&](const Box& chunk) {
    append(values, kernel::read_box(device_, read(chunk), chunk));
  });
  return values;
}

RawVector<float> VoxelStore::values_at(const std::vector<Voxel>& voxels,
                                       const Checkpoint& checkpoint) {
  RawVector<float> values;
  for_each_group(voxels, box_of_voxel, checkpoint, [&](const VoxelView& view, const auto& group) {
    append(values, kernel::gather(device_, view, group));
  });
  return values;
}

}  // namespace teravox
