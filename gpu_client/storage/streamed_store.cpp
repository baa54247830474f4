#include "gpu_client/storage/streamed_store.hpp"

#include <bit>

namespace teravox {

std::shared_ptr<DeviceBuffer<float>> PinPool::take(Device& device, Index voxels) {
  const auto is_idle = [](const auto& buffer) { return buffer.use_count() == 1; };
  for (const auto& buffer : buffers_) {
    if (is_idle(buffer) && buffer->size() >= voxels) return buffer;
  }
  std::erase_if(buffers_, is_idle);
  const auto rounded = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(voxels)));
  return buffers_.emplace_back(std::make_shared<DeviceBuffer<float>>(device, rounded));
}

Pin<VoxelView> StreamedStore::read(const Box& box) {
  Pin<VoxelTarget> pinned = pin(box, true);
  return {{pinned.voxels, pinned.stored}, std::move(pinned.hold)};
}

Pin<VoxelTarget> StreamedStore::pin(const Box& wanted, bool is_filled) {
  if (failure_) std::rethrow_exception(failure_);
  const Box part = overlap(wanted, box());
  const auto buffer = pool_.take(device(), part.volume());
  for (const Box& chunk : cut_into_pieces(is_filled ? part : Box{}, Device::max_fill_voxels)) {
    device().fill(buffer->data(), part, chunk,
                  [&](float* first, Voxel strides) { backing_->read(chunk, first, strides); });
  }
  return {{buffer->data(), part}, buffer};
}

Pin<VoxelTarget> StreamedStore::saved_at_the_end(Pin<VoxelTarget> pinned) {
  const VoxelView view{pinned.voxels, pinned.stored};
  const auto save = [this, view, memory = std::move(pinned.hold)](const void* /*voxels*/) {
    try {
      for (const Box& piece : cut_into_pieces(view.stored, Index{1} << 18))
        backing_->write(piece, kernel::read_box(device(), view, piece));
    } catch (...) {
      failure_ = std::current_exception();
    }
  };
  pinned.hold = std::shared_ptr<const void>(view.voxels, save);
  return pinned;
}

}  // namespace teravox
