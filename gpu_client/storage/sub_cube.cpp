#include "gpu_client/storage/sub_cube.hpp"

#include "kernels/api/rendering.hpp"

namespace teravox {

const ValueRange* SubCube::bricks() {
  if (first_pass && first_pass->is_done()) return first_pass->bricks();
  if (are_bricks_current_) return bricks_.data();
  const BrickGrid grid{stored()};
  if (voxels_->is_resident()) {
    if (bricks_.data() == nullptr) bricks_ = {device_, grid.bricks().volume()};
    kernel::summarize_bricks(device_, voxels_->read(stored()), bricks_.data());
  } else {
    bricks_ = {device_, std::vector<ValueRange>(grid.bricks().volume())};
    for (const Box& chunk : voxels_->chunks(stored()))
      kernel::widen_bricks(device_, voxels_->read(chunk), chunk, grid, bricks_.data());
  }
  are_bricks_current_ = true;
  return bricks_.data();
}

bool SubCube::has_quick_bricks() const {
  return voxels_->is_resident() || are_bricks_current_ || (first_pass && first_pass->is_done());
}

const BrickIndex& SubCube::index() {
  if (!index_) index_ = std::make_unique<BrickIndex>(device_, stored(), bricks());
  return *index_;
}

}  // namespace teravox
