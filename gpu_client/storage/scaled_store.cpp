#include "gpu_client/storage/scaled_store.hpp"

#include <bit>

namespace teravox {
namespace {

/// A search holds three pins at once, which must fit in the cube's working memory.
Storage scaled_storage(const Device& device, const VoxelStore& cube, const Box& box) {
  const Index affordable = cube.is_resident()
                               ? static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(
                                     greater(Index{1} << 21, box.volume() / 48))))
                               : cube.pin_voxels() / 2;
  return {Tier::host, greater<Index>(1, lesser(affordable, device.chunk_voxels() / 16))};
}

}  // namespace

BitMask MarkStore::mask_in(const float* pinned, const Box& stored) const {
  const Range columns{whole.first_x(stored.begin),
                      lesser(whole.first_x(stored.end), whole.voxels.end.x)};
  // NOLINTNEXTLINE(*-const-cast): one type of mask serves kernels that read and those that write.
  return {reinterpret_cast<std::uint32_t*>(const_cast<float*>(pinned)),
          stored.with(x_axis, columns)};
}

ScaledStore::ScaledStore(Device& device, PinPool& pool, const Box& box,
                         std::shared_ptr<SubCube> cube, std::shared_ptr<DeviceMiniMap> noise,
                         std::vector<Range> ignored_channels)
    : VoxelStore(device, box, scaled_storage(device, cube->voxels(), box)),
      pool_(pool),
      cube_(std::move(cube)),
      noise_(std::move(noise)),
      ignored_channels_(std::move(ignored_channels)) {}

Pin<VoxelTarget> ScaledStore::spare(const Box& box) {
  const auto buffer = pool_.take(device(), box.volume());
  return {{buffer->data(), box}, buffer};
}

Pin<VoxelView> ScaledStore::read(const Box& box) {
  Box part = overlap(box, this->box());
  if (part.empty()) return {{nullptr, part}};
  // Marks are replaced a whole word at a time.
  if (replacement)
    part = earlier_marks->mask_in(nullptr, earlier_marks->whole.words_of(part)).voxels;
  Pin<VoxelTarget> scaled = spare(part);
  for (const Box& chunk : cube_->voxels().chunks(part))
    kernel::divide_by_noise(device(), cube_->voxels().read(chunk), chunk, noise_->view(), scaled);
  for (const Range& ignored : ignored_channels_) {
    if (const Range channels = overlap(ignored, part.along(z_axis)); !channels.empty())
      kernel::fill_blank(device(), part.with(z_axis, channels), scaled);
  }
  if (replacement) {
    const Pin<VoxelView> words = earlier_marks->words->read(earlier_marks->whole.words_of(part));
    kernel::replace_marked(device(), earlier_marks->mask_in(words.voxels, words.stored), part,
                           *replacement, scaled);
  }
  return {{scaled.voxels, part}, std::move(scaled.hold)};
}

Pin<VoxelTarget> ScaledStore::write(const Box& /*box*/) {
  throw Error("internal error: the scaled cube cannot be written");
}

}  // namespace teravox
