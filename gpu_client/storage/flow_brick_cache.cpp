#include "gpu_client/storage/flow_brick_cache.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace teravox {
namespace {

constexpr Box flow_brick_voxels{{}, FlowBricks::cells() + Voxel{1, 1, 1}};

Box voxels_of_flow_brick(Index brick, const Flow& flow) {
  const Box cells = overlap(FlowBricks::cells_of(brick), flow.cells);
  return {cells.begin, cells.end + flow.reach};
}

}  // namespace

FlowBrickCache::FlowBrickCache(Device& device, const Flow& flow, Index most_voxels)
    : device_(device) {
  const int components = flow.is_unsteady ? 6 : 3;
  // A step may need all eight flow bricks around a corner.
  capacity_ = lesser(tiles_touched(flow.cells, FlowBricks::cells()).volume(),
                     greater<Index>(8, most_voxels / components / flow_brick_voxels.volume()));
  for (int component = 0; component < components; ++component)
    slots_.emplace_back(device,
                        flow_brick_voxels.with(z_axis, {0, capacity_ * flow_brick_voxels.end.z}));
}

Index FlowBrickCache::free_slot() {
  if (std::ssize(held_) < capacity_) return std::ssize(held_);
  const Held oldest = held_.back();
  by_brick_.erase(oldest.brick);
  held_.pop_back();
  return oldest.slot;
}

void FlowBrickCache::read(Index brick, Index slot, const std::vector<VoxelStore*>& components,
                          const Flow& flow) {
  const Box voxels = voxels_of_flow_brick(brick, flow);
  const Voxel shift =
      FlowBricks::cells_of(brick).begin - Voxel{0, 0, slot * flow_brick_voxels.end.z};
  for (std::size_t component = 0; component < components.size(); ++component) {
    const VoxelTarget all = slots_[component].target();
    kernel::copy_box(device_, components[component]->read(voxels), voxels,
                     {all.voxels, all.stored.moved(shift)});
  }
}

void FlowBrickCache::serve(std::span<const Particle> particles,
                           const std::vector<VoxelStore*>& components, const Checkpoint& checkpoint,
                           Flow& flow) {
  std::map<Index, Index> waiting;
  for (const Particle& particle : particles)
    ++waiting[FlowBricks::brick_of(particle.wanted_cell())];
  std::vector<Index> missing;
  for (const auto& [brick, count] : waiting) {
    const auto found = by_brick_.find(brick);
    found == by_brick_.end() ? missing.push_back(brick)
                             : held_.splice(held_.begin(), held_, found->second);
  }
  // Those that are held and wanted stay. So few are read at once that the caller soon has its turn.
  const Index room = lesser<Index>(256, capacity_ - std::ssize(waiting) + std::ssize(missing));
  std::ranges::stable_sort(missing, std::greater(), [&](Index brick) { return waiting.at(brick); });
  missing.resize(static_cast<std::size_t>(lesser(room, std::ssize(missing))));
  std::ranges::sort(missing);  // This is their order in the file.
  for (const Index brick : missing) {
    checkpoint(0.5);
    const Index slot = free_slot();
    read(brick, slot, components, flow);
    held_.push_front({brick, slot});
    by_brick_[brick] = held_.begin();
  }
  if (!missing.empty()) {
    std::vector<FlowBricks::Entry> entries(std::bit_ceil(2 * held_.size()));
    for (const Held& one : held_)
      entries[FlowBricks{entries.data(), std::ssize(entries)}.entry_of(one.brick)] = {one.brick,
                                                                                      one.slot};
    table_ = DeviceBuffer(device_, entries);
  }
  flow.bricks = {table_.data(), table_.size()};
  for (std::size_t component = 0; component < slots_.size(); ++component)
    flow.components[component] = Flow::Component::of(slots_[component].view());
}

}  // namespace teravox
