// The local half of smoothing.

#include "common/steps/smooth.hpp"
#include "gpu_client/runtime/borrowing.hpp"
#include "kernels/api/smooth.hpp"

namespace teravox {
namespace {

Nothing smooth(const StepContext& context, const SmoothStep& step, const VoxelView& view) {
  const auto target = context.cube(step.target);
  // Cutting along z adds no work, since that axis is summed first.
  const Voxel reach = step.smoothing.reach();
  const Index chunk_voxels =
      context.device.chunk_voxels() / (2 + (reach.x + reach.y + reach.z) / 2);
  const Index least = step.piece.strides().z * context.pool.size();
  context.for_each(cut_into_pieces(step.piece, greater(least, chunk_voxels)),
                   [&](const Box& chunk) {
                     kernel::smooth(context.device, view, chunk, step.smoothing, target->target(),
                                    context.cancelled);
                   });
  return {};
}

const StepRegistration smooth_step(std::type_identity<Borrowing<SmoothStep, smooth>>{},
                                   Priority::bulk);

}  // namespace
}  // namespace teravox
