// The local half of smoothing.

#include "common/steps/smooth.hpp"
#include "common/steps/processing.hpp"
#include "gpu_client/runtime/walking.hpp"
#include "kernels/api/processing.hpp"
#include "kernels/api/smooth.hpp"

namespace teravox {
namespace {

Nothing smooth(const StepContext& context, const SmoothStep& step, VoxelStore& input) {
  const auto target = context.cube(step.target);
  // Cutting along z adds no work, since that axis is summed first.
  const Voxel reach = step.smoothing.reach();
  const Index chunk_voxels =
      context.device.chunk_voxels() / (2 + (reach.x + reach.y + reach.z) / 2);
  const Index least = step.piece.strides().z * context.pool.size();
  VoxelStore& output = target->voxels();
  const VoxelStore& tighter = output.pin_voxels() < input.pin_voxels() ? output : input;
  const auto smooth_chunk = [&](const Box& chunk) {
    kernel::smooth(context.device, input.read(step.smoothing.support(chunk)), chunk, step.smoothing,
                   output.write(chunk), context.cancelled);
  };
  input.for_each(tighter.chunks_for_rim(step.piece, reach, greater(least, chunk_voxels)),
                 context.checkpoint, smooth_chunk, reach);
  return {};
}

Nothing convolve(const StepContext& context, const ConvolveStep& step, VoxelStore& input) {
  const Convolution& convolution = step.convolution;
  walk_through(context,
               {Walk::by_plane, [&](const Box& box) { return convolution.support(box); },
                1 + convolution.taps / 64},
               input, context.cube(step.target)->voxels(), step.piece,
               [&](const VoxelView& view, const Box& chunk, const VoxelTarget& target) {
                 kernel::convolve(context.device, view, chunk, convolution, target,
                                  context.cancelled);
               });
  return {};
}

const StepRegistration convolve_step(std::type_identity<Borrowing<ConvolveStep, convolve>>{},
                                     Priority::bulk);
const StepRegistration smooth_step(std::type_identity<Borrowing<SmoothStep, smooth>>{},
                                   Priority::bulk);

}  // namespace
}  // namespace teravox
