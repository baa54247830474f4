// The local halves of fetching voxels and samples, and of making a new cube.

#include "common/steps/voxels.hpp"
#include "common/rendering/lattice.hpp"
#include "gpu_client/runtime/borrowing.hpp"
#include "kernels/api/binning.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {
namespace {

BoxValues read_box(const StepContext& context, const ReadBoxStep& step) {
  const auto cube = context.cube(step.input.cube);
  const Box share = cube->share_of(step.input.box);
  return {share, kernel::read_box(context.device, cube->view(), share)};
}

BinSums sum_bins(const StepContext& context, const SumBinsStep& step) {
  const auto cube = context.cube(step.input.cube);
  const Box share = cube->share_of(step.input.box);
  return {step.bins.touching(share),
          kernel::sum_bins(context.device, cube->view(), share, step.bins)};
}

RawVector<float> interpolate(const StepContext& context, const InterpolateStep& step) {
  RawVector<float> samples =
      kernel::interpolate(context.device, context.cube(step.input.cube)->view(), step.input.box,
                          step.positions, step.layers);
  std::vector<Voxel> nearest;
  nearest.reserve(step.positions.size());
  for (const Voxel& position : step.positions) nearest.push_back(owner_of(position));
  context.apply_mask(step.input, nearest, samples);
  return samples;
}

Nothing allocate(const StepContext& context, const AllocateStep& step) {
  context.holdings.keep(step.cube, std::make_shared<SubCube>(context.device, step.whole, step.kept,
                                                             context.client, context.clients));
  return {};
}

Nothing move_voxels(const StepContext& context, const MoveVoxelsStep& step, const VoxelView& view) {
  VoxelTarget target = context.cube(step.target)->target();
  target.stored = target.stored.moved(Voxel{} - step.shift);
  context.for_each(
      cut_into_pieces(step.loans.wanted[context.client], context.device.chunk_voxels() / 4),
      [&](const Box& chunk) { kernel::copy_box(context.device, view, chunk, target); });
  return {};
}

const StepRegistration read_box_step(read_box, Priority::interactive);
const StepRegistration sum_bins_step(sum_bins, Priority::interactive);
const StepRegistration interpolate_step(interpolate, Priority::interactive);
const StepRegistration allocate_step(allocate);
const StepRegistration move_step(std::type_identity<Borrowing<MoveVoxelsStep, move_voxels>>{},
                                 Priority::bulk);

}  // namespace
}  // namespace teravox
