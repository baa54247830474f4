// The local half of a moment map.

#include "common/steps/moment.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "kernels/api/collapse.hpp"

namespace teravox {
namespace {

SkySums collapse(const StepContext& context, const CollapseStep& step) {
  const auto cube = context.cube(step.input.cube);
  VoxelChoice choice{.above = step.above, .grid = {cube->stored()}};
  std::shared_ptr<DeviceMiniMap> map;
  if (step.clip.map != 0) {
    map = context.holdings.get<DeviceMiniMap>(step.clip.map);
    choice.clip = {map->view(), step.clip.threshold};
    choice.bricks = map->bricks();
  } else if (step.above > -infinity && cube->has_quick_bricks()) {
    choice.bricks = cube->bricks();
  }
  SkySums sums = SkySums::of(context.share_of(step.input), step.terms);
  const auto add = [&](const VoxelView& view, const Box& chunk) {
    const auto weights = std::span(step.weights)
                             .subspan((chunk.begin.z - step.input.box.begin.z) * step.terms,
                                      chunk.shape().z * step.terms);
    sums.merge(kernel::collapse(context.device, {view, chunk, choice, step.terms, weights}));
  };
  // Whole spectra let a pixel's sums be made in one go, but a file is read fastest in its own
  // order.
  context.for_each_chunk(
      step.input, add,
      cube->voxels().is_resident() ? AxisOrder{x_axis, z_axis, y_axis} : memory_order);
  return sums;
}

const StepRegistration moment_step(collapse);

}  // namespace
}  // namespace teravox
