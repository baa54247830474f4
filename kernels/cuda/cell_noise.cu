// The noise in each cell of a mini-map, with a block to a cell.

#include "common/statistics/summary.hpp"
#include "kernels/api/sigma_clip.hpp"
#include "kernels/cuda/block_selection.cuh"

namespace teravox::gpu {
namespace {

struct CellTotals {
  Summary summary;
  Index zeros = 0;

  __device__ void merge(const CellTotals& other) {
    summary.merge(other.summary);
    zeros += other.zeros;
  }
};

__device__ __forceinline__ CellTotals totals_of(const BlockGroup& cell) {
  int count = 0;
  int zeros = 0;
  double pivot = 0;
  double sum = 0;
  double squares = 0;
  float max = -infinity;
  cell.for_each([&](float value) {
    if (count++ == 0) pivot = value;
    const double difference = value - pivot;
    sum += difference;
    squares = fma(difference, difference, squares);
    zeros += value == 0 ? 1 : 0;
    max = greater(max, value);
  });
  return merged_in_block(
      CellTotals{Summary::from_sums(count, pivot, sum, squares, max, max), zeros});
}

__device__ __forceinline__ double median_of(const BlockGroup& cell, Measure measure, int count) {
  if (count % 2 == 1) return cell.select(measure, count / 2);
  return select_pair(cell, measure, count, 0.5).median();
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    measure(const VoxelView view, const NoiseCellGrid grid, const Box cells, Estimator estimator,
            CellNoise* results) {
  const Box box = grid.voxels_of_cell(cells.voxel_at(blockIdx.x));
  const BlockGroup cell{view.at(box.begin), view.stored.strides(),
                        static_cast<unsigned>(box.shape().x), static_cast<unsigned>(box.shape().y),
                        static_cast<unsigned>(box.volume())};
  const CellTotals totals = totals_of(cell);
  const Summary& summary = totals.summary;
  CellNoise noise;
  if (summary.count > 0) {
    const auto count = static_cast<int>(summary.count);
    double center = summary.mean;
    double sigma = sqrt(summary.m2 / count);
    if (estimator == Estimator::mad) {
      center = median_of(cell, {}, count);
      sigma = mad_to_sigma * median_of(cell, Measure::deviation_from(center), count);
    }
    noise = {static_cast<float>(center), static_cast<float>(sigma), summary.max, count,
             totals.zeros};
  }
  if (threadIdx.x == 0) results[blockIdx.x] = noise;
}

RawVector<CellNoise> measure_noise_cells(Workspace& workspace, const VoxelView& view,
                                         const NoiseCellGrid& grid, const Box& cells,
                                         Estimator estimator) {
  if (cells.empty()) return {};
  static_assert(merge_bytes<Summary> <= BlockGroup::shared_bytes);
  launch(workspace, measure, {cells.volume(), BlockGroup::shared_bytes}, view, grid, cells,
         estimator, workspace.output.reserve<CellNoise>(cells.volume()));
  const std::span<const CellNoise> noise = workspace.output.download<CellNoise>(cells.volume());
  return {noise.begin(), noise.end()};
}

const KernelRegistration noise_cells_form(kernel::measure_noise_cells, measure_noise_cells);

}  // namespace
}  // namespace teravox::gpu
