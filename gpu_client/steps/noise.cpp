// The local halves of the mini-map.

#include "common/steps/noise.hpp"
#include <algorithm>
#include "gpu_client/runtime/borrowing.hpp"
#include "kernels/api/sigma_clip.hpp"

namespace teravox {
namespace {

RawVector<CellNoise> measure_noise_cells(const StepContext& context,
                                         const MeasureNoiseCellsStep& step, VoxelStore& input) {
  const Index most_cells =
      greater<Index>(1, lesser(input.pin_voxels(), context.device.chunk_voxels() / 4) /
                            step.grid.largest_cell_voxels());
  RawVector<CellNoise> all;
  const std::vector<Box> pieces = cut_into_pieces(step.cells, most_cells);
  std::vector<Box> chunks(pieces.size());
  std::ranges::transform(pieces, chunks.begin(),
                         [&](const Box& cells) { return step.grid.voxels_of(cells); });
  auto cells = pieces.begin();
  input.for_each(chunks, context.checkpoint, [&](const Box& chunk) {
    append(all, kernel::measure_noise_cells(context.device, input.read(chunk), step.grid, *cells++,
                                            step.estimator));
  });
  return all;
}

Nothing keep(const StepContext& context, const KeepMiniMapStep& step) {
  const auto cube = context.cube(step.cube);
  context.holdings.keep(
      step.id, std::make_shared<DeviceMiniMap>(context.device, step.map, cube->stored(),
                                               step.bounds_bricks ? cube->bricks() : nullptr));
  return {};
}

const StepRegistration measure_step(
    std::type_identity<Borrowing<MeasureNoiseCellsStep, measure_noise_cells>>{}, Priority::bulk);
const StepRegistration keep_step(keep);

}  // namespace
}  // namespace teravox
