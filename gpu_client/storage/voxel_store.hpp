// Where a client keeps a box of voxels. A step asks the store for one chunk after another, and
// holds each only briefly, so it does not depend on all of them being in memory at once.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "common/steps/storage.hpp"
#include "kernels/api/device_buffer.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {

/// A pin is a view of voxels that stay in the device's memory for as long as it lives. Its `stored`
/// is the box that was asked for or, from a resident store, the store's whole box.
template <class View>
struct Pin : View {
  std::shared_ptr<const void> hold = nullptr;
};

/// A long piece of work calls this between its parts, with the fraction that is done.
using Checkpoint = std::function<void(double fraction)>;

class VoxelStore {
 public:
  static constexpr Index no_limit = std::numeric_limits<Index>::max();

  /// A pin should take at most `storage.pin_voxels`. It may be larger where work cannot be cut
  /// finer.
  VoxelStore(Device& device, const Box& box, Storage storage)
      : device_(device), box_(box), storage_(std::move(storage)) {}
  VoxelStore(const VoxelStore&) = delete;
  VoxelStore& operator=(const VoxelStore&) = delete;
  virtual ~VoxelStore() = default;

  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] const Storage& storage() const { return storage_; }
  [[nodiscard]] bool is_resident() const { return !storage_.is_streamed(); }
  /// If it does, its chunks are best read in the order of memory.
  [[nodiscard]] virtual bool reads_a_file() const { return !is_resident(); }
  [[nodiscard]] Index pin_voxels() const { return is_resident() ? no_limit : storage_.pin_voxels; }

  /// Pins the part of a box that lies within the store.
  [[nodiscard]] virtual Pin<VoxelView> read(const Box& box) = 0;
  /// Pins a box whose voxels will all be set.
  [[nodiscard]] virtual Pin<VoxelTarget> write(const Box& box) = 0;
  /// Pins a box for writing. Voxels that are not set keep their values.
  [[nodiscard]] virtual Pin<VoxelTarget> update(const Box& box) = 0;
  /// Hints that a box will soon be pinned.
  virtual void expect(const Box& /*box*/) {}

  /// Cuts a box into chunks that can each be pinned quickly, and that have at most `most_voxels`.
  [[nodiscard]] std::vector<Box> chunks(const Box& box, Index most_voxels = no_limit,
                                        const AxisOrder& order = memory_order) const;
  /// This is like chunks(), for work that pins each chunk with a rim this wide.
  [[nodiscard]] std::vector<Box> chunks_for_rim(const Box& box, Voxel rim,
                                                Index most_voxels = no_limit) const;

  /// Calls `work(box)` for each box, with a checkpoint before it. Meanwhile the store fetches the
  /// next few boxes, with their rims.
  void for_each(const std::vector<Box>& boxes, const Checkpoint& checkpoint,
                const std::function<void(const Box&)>& work, Voxel rim = {});

  /// Calls `visit(view, group)` for consecutive groups of items. The view holds the box that
  /// `needs(item)` gives for each item of the group.
  template <class Item, class Needs, class Visit>
  void for_each_group(const std::vector<Item>& items, Needs needs, const Checkpoint& checkpoint,
                      Visit visit) {
    if (is_resident() && !items.empty()) return visit(read(box_), items);
    std::vector<Box> boxes;
    std::vector<Index> ends;
    for (const Item& item : items) {
      if (boxes.empty() || !is_worth_joining(boxes.back(), needs(item))) {
        boxes.emplace_back();
        ends.push_back(ends.empty() ? 0 : ends.back());
      }
      boxes.back() = hull(boxes.back(), needs(item));
      ++ends.back();
    }
    auto first = items.begin();
    auto end = ends.begin();
    for_each(boxes, checkpoint, [&](const Box& box) {
      const auto last = items.begin() + *end++;
      visit(read(box), std::vector<Item>(std::exchange(first, last), last));
    });
  }

  /// Returns a box's values in the host's memory, with x varying fastest.
  [[nodiscard]] RawVector<float> values_in(const Box& box, const Checkpoint& checkpoint);
  [[nodiscard]] virtual RawVector<float> values_at(const std::vector<Voxel>& voxels,
                                                   const Checkpoint& checkpoint);

 protected:
  [[nodiscard]] Device& device() const { return device_; }

 private:
  /// This many stay in the processor's cache from their decoding to their kernel.
  [[nodiscard]] virtual Index quick_voxels() const { return Index{1} << 21; }
  /// Returns the voxels that could be read from a disk in the time that this box takes.
  [[nodiscard]] Index cost_of(const Box& box) const;
  [[nodiscard]] bool is_worth_joining(const Box& group, const Box& next) const;

  Device& device_;
  Box box_;
  Storage storage_;
};

/// Keeps its whole box in one array on the device, so a pin copies nothing.
class ResidentStore final : public VoxelStore {
 public:
  ResidentStore(Device& device, DeviceVoxels voxels)
      : VoxelStore(device, voxels.view().stored, {}), voxels_(std::move(voxels)) {}

  [[nodiscard]] Pin<VoxelView> read(const Box& /*box*/) override { return {voxels_.view()}; }
  [[nodiscard]] Pin<VoxelTarget> write(const Box& /*box*/) override { return {voxels_.target()}; }
  [[nodiscard]] Pin<VoxelTarget> update(const Box& box) override { return write(box); }

 private:
  DeviceVoxels voxels_;
};

/// Makes the store for a client's part of a resident cube. Its voxels start unset. The programs
/// link the definition in resident_cubes.cpp, and the tests also link one that holds only a few
/// boxes.
std::unique_ptr<VoxelStore> make_voxel_store(Device& device, const Box& box);

}  // namespace teravox
