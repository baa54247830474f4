// A cube in units of its local noise, which is worked out for each pin and so is never held whole.
#pragma once

#include <optional>

#include "gpu_client/storage/streamed_store.hpp"
#include "gpu_client/storage/sub_cube.hpp"
#include "kernels/api/finder.hpp"

namespace teravox {

/// A bit for each voxel of a box. A store holds their words as it would hold floats.
struct MarkStore {
  BitMask whole;  ///< This has no words. It only says where they lie.
  std::unique_ptr<VoxelStore> words;

  /// Returns the mask whose words a pin holds. A kernel may write to it only if the pin allows it.
  [[nodiscard]] BitMask mask_in(const float* pinned, const Box& stored) const;
};

class ScaledStore final : public VoxelStore {
 public:
  ScaledStore(Device& device, PinPool& pool, const Box& box, std::shared_ptr<SubCube> cube,
              std::shared_ptr<DeviceMiniMap> noise, std::vector<Range> ignored_channels);

  [[nodiscard]] Pin<VoxelView> read(const Box& box) override;
  [[nodiscard]] Pin<VoxelTarget> write(const Box& box) override;
  [[nodiscard]] Pin<VoxelTarget> update(const Box& box) override { return write(box); }
  void expect(const Box& box) override { cube_->voxels().expect(box); }

  /// Returns memory for a box of other values. It is kept for the next that wants some.
  [[nodiscard]] Pin<VoxelTarget> spare(const Box& box);

  std::optional<MarkStore> marks;
  /// These are the marks of the filters before the present one. Their voxels read as plus or minus
  /// `replacement`, once that is set.
  std::optional<MarkStore> earlier_marks;
  std::optional<float> replacement;

 private:
  PinPool& pool_;
  std::shared_ptr<SubCube> cube_;
  std::shared_ptr<DeviceMiniMap> noise_;
  std::vector<Range> ignored_channels_;
};

/// Returns the store of a cube that BeginSearchStep made.
inline ScaledStore& scaled_store_of(const std::shared_ptr<SubCube>& cube) {
  return dynamic_cast<ScaledStore&>(cube->voxels());
}

}  // namespace teravox
