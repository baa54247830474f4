// A store whose voxels lie in a file. Only those that are pinned take memory on the device.
#pragma once

#include <exception>

#include "gpu_client/storage/backing.hpp"
#include "gpu_client/storage/voxel_store.hpp"

namespace teravox {

/// Keeps the memory of a client's last few pins, since fresh memory costs as much as reading into
/// it.
class PinPool {
 public:
  /// The buffer returns to the pool when its last user lets go.
  std::shared_ptr<DeviceBuffer<float>> take(Device& device, Index voxels);

 private:
  std::vector<std::shared_ptr<DeviceBuffer<float>>> buffers_;
};

class StreamedStore final : public VoxelStore {
 public:
  StreamedStore(Device& device, PinPool& pool, const Box& box, const Storage& storage,
                std::unique_ptr<Backing> backing)
      : VoxelStore(device, box, storage), pool_(pool), backing_(std::move(backing)) {}

  [[nodiscard]] Pin<VoxelView> read(const Box& box) override;
  [[nodiscard]] Pin<VoxelTarget> write(const Box& box) override {
    return saved_at_the_end(pin(box, false));
  }
  [[nodiscard]] Pin<VoxelTarget> update(const Box& box) override {
    return saved_at_the_end(pin(box, true));
  }
  void expect(const Box& box) override { backing_->expect(box); }

 private:
  Pin<VoxelTarget> pin(const Box& wanted, bool is_filled);
  Pin<VoxelTarget> saved_at_the_end(Pin<VoxelTarget> pinned);

  PinPool& pool_;
  std::unique_ptr<Backing> backing_;
  /// A pin is saved by its destructor, which cannot throw. Every later pin throws instead.
  std::exception_ptr failure_;
};

}  // namespace teravox
