// The local halves of the mini-map.

#include "common/steps/noise.hpp"
#include "gpu_client/runtime/borrowing.hpp"
#include "kernels/api/sigma_clip.hpp"

namespace teravox {
namespace {

RawVector<CellNoise> measure_noise_cells(const StepContext& context, const MeasureNoiseCellsStep& step,
                                   const VoxelView& view) {
  const Index most_cells =
      greater<Index>(1, context.device.chunk_voxels() / 4 / step.grid.largest_cell_voxels());
  RawVector<CellNoise> all;
  context.for_each(cut_into_pieces(step.cells, most_cells), [&](const Box& cells) {
    const RawVector<CellNoise> some =
        kernel::measure_noise_cells(context.device, view, step.grid, cells, step.estimator);
    all.insert(all.end(), some.begin(), some.end());
  });
  return all;
}

Nothing keep(const StepContext& context, const KeepMiniMapStep& step) {
  const auto cube = context.cube(step.cube);
  context.holdings.keep(
      step.id, std::make_shared<DeviceMiniMap>(context.device, step.map, cube->view().stored,
                                               cube->bricks()));
  return {};
}

const StepRegistration measure_step(
    std::type_identity<Borrowing<MeasureNoiseCellsStep, measure_noise_cells>>{}, Priority::bulk);
const StepRegistration keep_step(keep);

}  // namespace
}  // namespace teravox
