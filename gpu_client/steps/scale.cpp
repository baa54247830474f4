// Multiplies this client's piece of a cube by a factor for each channel.

#include "common/steps/scale.hpp"

#include "gpu_client/runtime/borrowing.hpp"
#include "gpu_client/storage/weight_plane.hpp"
#include "kernels/api/scale.hpp"

namespace teravox {
namespace {

Nothing scale(const StepContext& context, const ScaleStep& step, VoxelStore& input) {
  const auto target = context.cube(step.target);
  const Index most = lesser(input.pin_voxels(), context.device.chunk_voxels() / 4);
  WeightPlane weights(context.device, step.weights);
  input.for_each(
      target->voxels().chunks(step.piece, most), context.checkpoint, [&](const Box& chunk) {
        const auto factors =
            std::span(step.factors).subspan(chunk.begin.z - step.piece.begin.z, chunk.shape().z);
        kernel::scale_channels(context.device, input.read(chunk), chunk, factors,
                               weights.covering(chunk), target->voxels().write(chunk));
      });
  return {};
}

const StepRegistration scale_step(std::type_identity<Borrowing<ScaleStep, scale>>{},
                                  Priority::bulk);

}  // namespace
}  // namespace teravox
