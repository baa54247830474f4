// The noise in each cell of a mini-map, with a block to a cell. Medians come from radix selection
// in shared memory, eight bits a pass, while the cell stays in the card's cache.

#include "common/statistics/selection.hpp"
#include "common/statistics/summary.hpp"
#include "kernels/api/sigma_clip.hpp"
#include "kernels/cuda/streaming.cuh"

namespace teravox::gpu {
namespace {

constexpr int digits = block_threads;
constexpr unsigned digit_bits = 8;
static_assert(digits == 1 << digit_bits);

/// A cell has fewer than 2^31 voxels, so that its loops can divide in 32 bits.
struct NoiseCell {
  const float* first;
  Voxel strides;
  unsigned width;
  unsigned height;
  unsigned voxels;

  /// Calls `visit(value)` for this thread's share of the values that are not blank.
  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    for (unsigned index = threadIdx.x; index < voxels; index += block_threads) {
      const unsigned row = index / width;
      const float value =
          __ldg(first + index % width + row % height * strides.y + row / height * strides.z);
      if (!is_blank(value)) visit(value);
    }
  }
};

struct CellTotals {
  Summary summary;
  Index zeros = 0;

  __device__ void merge(const CellTotals& other) {
    summary.merge(other.summary);
    zeros += other.zeros;
  }
};

/// The values at or below a level, and the least above it.
struct Split {
  int through = 0;
  float next = infinity;

  __device__ void merge(const Split& other) {
    through += other.through;
    next = lesser(next, other.next);
  }
};

__device__ __forceinline__ CellTotals totals_of(const NoiseCell& cell) {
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

__device__ __forceinline__ float select(const NoiseCell& cell, Measure measure, unsigned rank) {
  auto* const counts = shared_memory<unsigned>();
  std::uint32_t key = 0;
  std::uint32_t known = 0;
  for (unsigned shift = 32; shift > 0;) {
    shift -= digit_bits;
    counts[threadIdx.x] = 0;
    __syncthreads();
    cell.for_each([&](float value) {
      const std::uint32_t own = order_key(measure.of(value));
      if ((own & known) == key) atomicAdd(&counts[own >> shift & (digits - 1U)], 1U);
    });
    __syncthreads();
    // Every thread walks the same counts, which shared memory broadcasts.
    unsigned digit = 0;
    for (; rank >= counts[digit]; ++digit) rank -= counts[digit];
    key |= digit << shift;
    known |= (digits - 1U) << shift;
    __syncthreads();
  }
  return value_of_key(key);
}

__device__ __forceinline__ double median_of(const NoiseCell& cell, Measure measure, int count) {
  const int rank = (count - 1) / 2;
  const float lower = select(cell, measure, rank);
  if (count % 2 == 1) return lower;
  Split split;
  cell.for_each([&](float value) {
    const float own = measure.of(value);
    split.merge(own <= lower ? Split{1, infinity} : Split{0, own});
  });
  split = merged_in_block(split);
  return split.through > rank + 1 ? lower : (double{lower} + split.next) / 2;
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    measure(const VoxelView view, const NoiseCellGrid grid, const Box cells, Estimator estimator,
            CellNoise* results) {
  const Box box = grid.voxels_of_cell(cells.voxel_at(blockIdx.x));
  const NoiseCell cell{view.at(box.begin), view.stored.strides(),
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
  static_assert(merge_bytes<Summary> <= digits * sizeof(unsigned));
  launch(workspace, measure, {cells.volume(), digits * sizeof(unsigned)}, view, grid, cells,
         estimator, workspace.output.reserve<CellNoise>(cells.volume()));
  const std::span<const CellNoise> noise = workspace.output.download<CellNoise>(cells.volume());
  return {noise.begin(), noise.end()};
}

const KernelRegistration noise_cells_form(kernel::measure_noise_cells, measure_noise_cells);

}  // namespace
}  // namespace teravox::gpu
