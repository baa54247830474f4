// Where a client keeps a box of voxels. A step asks the store for one chunk after another, and
// holds each only briefly, so it does not depend on all of them being in memory at once.
#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "kernels/api/device_buffer.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {

/// A pin is a view of voxels that stay in the device's memory for as long as it lives. Its `stored`
/// is the box that was asked for or, from a resident store, the store's whole box.
template <class View>
struct Pin : View {
  std::shared_ptr<const void> hold = nullptr;
};

class VoxelStore {
 public:
  static constexpr Index no_limit = std::numeric_limits<Index>::max();

  /// A pin should take at most `pin_voxels`. It may be larger where work cannot be cut any finer.
  VoxelStore(Device& device, const Box& box, Index pin_voxels)
      : device_(device), box_(box), pin_voxels_(pin_voxels) {}
  VoxelStore(const VoxelStore&) = delete;
  VoxelStore& operator=(const VoxelStore&) = delete;
  virtual ~VoxelStore() = default;

  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] Index pin_voxels() const { return pin_voxels_; }
  [[nodiscard]] bool is_resident() const { return pin_voxels_ == no_limit; }

  /// Pins the part of a box that lies within the store.
  [[nodiscard]] virtual Pin<VoxelView> read(const Box& box) = 0;
  /// Pins a box for writing. Voxels that are not set keep their values.
  [[nodiscard]] virtual Pin<VoxelTarget> write(const Box& box) = 0;

  /// Cuts a box into chunks that can each be pinned, and that have at most `most_voxels`.
  [[nodiscard]] std::vector<Box> chunks(const Box& box, Index most_voxels = no_limit,
                                        const AxisOrder& order = memory_order) const {
    return cut_into_pieces(box, lesser(most_voxels, pin_voxels_), order);
  }

  /// Calls `visit(view, group)` for consecutive groups of items. The view holds the box that
  /// `needs(item)` gives for each item of the group.
  template <class Item, class Needs, class Visit>
  void for_each_group(const std::vector<Item>& items, Needs needs, Visit visit) {
    if (is_resident() && !items.empty()) return visit(read(box_), items);
    for (auto first = items.begin(), last = first; first != items.end(); first = last) {
      Box all = needs(*last++);
      while (last != items.end() && hull(all, needs(*last)).volume() <= pin_voxels_)
        all = hull(all, needs(*last++));
      visit(read(all), std::vector<Item>(first, last));
    }
  }

  /// Returns a box's values in the host's memory, with x varying fastest.
  [[nodiscard]] RawVector<float> values_in(const Box& box) {
    RawVector<float> values;
    for (const Box& chunk : chunks(box))
      append(values, kernel::read_box(device_, read(chunk), chunk));
    return values;
  }

  [[nodiscard]] RawVector<float> values_at(const std::vector<Voxel>& voxels) {
    RawVector<float> values;
    for_each_group(voxels, box_of_voxel, [&](const VoxelView& view, const auto& group) {
      append(values, kernel::gather(device_, view, group));
    });
    return values;
  }

 private:
  Device& device_;
  Box box_;
  Index pin_voxels_;
};

/// Keeps its whole box in one array on the device, so a pin copies nothing.
class ResidentStore final : public VoxelStore {
 public:
  ResidentStore(Device& device, DeviceVoxels voxels)
      : VoxelStore(device, voxels.view().stored, no_limit), voxels_(std::move(voxels)) {}

  [[nodiscard]] Pin<VoxelView> read(const Box& /*box*/) override { return {voxels_.view()}; }
  [[nodiscard]] Pin<VoxelTarget> write(const Box& /*box*/) override { return {voxels_.target()}; }

 private:
  DeviceVoxels voxels_;
};

/// Makes the store for a client's part of a cube. Its voxels start unset. The programs link the
/// definition in resident_cubes.cpp, and the tests also link one that holds only a few boxes.
std::unique_ptr<VoxelStore> make_voxel_store(Device& device, const Box& box);

}  // namespace teravox
