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
  } else if (step.above > -infinity) {
    choice.bricks = cube->bricks();
  }
  SkySums sums = SkySums::of(context.share_of(step.input), step.terms);
  const auto add = [&](const VoxelView& view, const Box& chunk) {
    const auto weights = std::span(step.weights)
                             .subspan((chunk.begin.z - step.input.box.begin.z) * step.terms,
                                      chunk.shape().z * step.terms);
    sums.merge(kernel::collapse(context.device, {view, chunk, choice, step.terms, weights}));
  };
  // Chunks keep whole spectra, so that a pixel's sums are mostly made in one go.
  context.for_each_chunk(step.input, add, {x_axis, z_axis, y_axis});
  return sums;
}

const StepRegistration moment_step(collapse);

}  // namespace
}  // namespace teravox
