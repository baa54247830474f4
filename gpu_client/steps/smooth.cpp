// The local half of smoothing.

#include "common/steps/smooth.hpp"
#include "gpu_client/borrowing.hpp"
#include "kernels/smooth.hpp"

namespace teravox {
namespace {

Nothing smooth(const StepContext& context, const SmoothStep& step, const VoxelView& view) {
  const auto target = context.cube(step.target);
  // Cutting along z adds no work, since that axis is summed first.
  const Voxel reach = step.smoothing.reach();
  const Index slice_voxels =
      context.device.slice_voxels() / (2 + (reach.x + reach.y + reach.z) / 2);
  const Index least = step.piece.strides().z * context.team.size();
  context.for_each(cut_into_pieces(step.piece, greater(least, slice_voxels)),
                   [&](const Box& slice) {
                     kernel::smooth(context.device, view, slice, step.smoothing, target->target(),
                                    context.cancelled);
                   });
  return {};
}

const StepRegistration smooth_step(std::type_identity<Borrowing<SmoothStep, smooth>>{},
                                   Priority::bulk);

}  // namespace
}  // namespace teravox
