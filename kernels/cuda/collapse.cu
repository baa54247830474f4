// Sums along the spectral axis with one thread a pixel, so that a warp reads neighbours in a row.

#include "kernels/api/collapse.hpp"
#include "kernels/cuda/launch.cuh"

namespace teravox::gpu {
namespace {

struct Above {
  float level;

  [[nodiscard]] __device__ bool skips(ValueRange range) const { return range.max <= level; }
  [[nodiscard]] __device__ bool counts(float value, Voxel /*voxel*/) const { return value > level; }
};

struct Significant {
  SigmaClip clip;

  [[nodiscard]] __device__ bool skips(ValueRange range) const { return range.max < clip.threshold; }
  [[nodiscard]] __device__ bool counts(float value, Voxel voxel) const {
    const MiniMapView& map = clip.map;
    return map.significance(value, map.cells_at(x_axis, voxel.x), map.cells_at(y_axis, voxel.y),
                            map.cells_at(z_axis, voxel.z)) >= clip.threshold;
  }
};

struct Columns {
  VoxelView view;
  Box chunk;
  BrickGrid grid;
  const ValueRange* bricks;
  int terms;
  const double* weights;
};

template <class Rule>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    sum_columns(const Columns columns, const Rule rule, float* peaks, double* sums) {
  const Box& chunk = columns.chunk;
  const Index pixels = chunk.strides().z;
  const Index pixel = Index{blockIdx.x} * block_threads + threadIdx.x;
  if (pixel >= pixels) return;
  const Voxel first = chunk.voxel_at(pixel);
  const BrickGrid& grid = columns.grid;
  const Range layers = grid.bricks_of(z_axis, chunk.along(z_axis));
  float peak = -infinity;
  Vec<double> sum;
  for (Index layer = layers.begin; layer < layers.end; ++layer) {
    const Voxel brick{grid.brick_of(x_axis, first.x), grid.brick_of(y_axis, first.y), layer};
    if (columns.bricks != nullptr && rule.skips(columns.bricks[grid.bricks().offset_of(brick)]))
      continue;
    const Range channels = overlap(grid.voxels_of(z_axis, {layer, layer + 1}), chunk.along(z_axis));
    for (Index z = channels.begin; z < channels.end; ++z) {
      const float value = __ldg(columns.view.at({first.x, first.y, z}));
      if (!rule.counts(value, {first.x, first.y, z})) continue;
      peak = greater(peak, value);
      const double wide = value;
      const double* const weights = columns.weights + (z - chunk.begin.z) * columns.terms;
      if (columns.terms > 0) sum.x = fma(wide, weights[0], sum.x);
      if (columns.terms > 1) sum.y = fma(wide, weights[1], sum.y);
      if (columns.terms > 2) sum.z = fma(wide, weights[2], sum.z);
    }
  }
  peaks[pixel] = peak;
  if (columns.terms > 0) sums[pixel] = sum.x;
  if (columns.terms > 1) sums[pixels + pixel] = sum.y;
  if (columns.terms > 2) sums[2 * pixels + pixel] = sum.z;
}

SkySums collapse(Workspace& workspace, const Collapse& request) {
  SkySums result = SkySums::of(request.chunk, request.terms);
  const Index pixels = result.pixels.volume();
  if (pixels == 0) return result;
  const VoxelChoice& choice = request.choice;
  const double* const weights = workspace.first_input.upload<double>(
      std::ssize(request.weights),
      [&](double* pinned) { std::copy(request.weights.begin(), request.weights.end(), pinned); });
  const Columns columns{request.view,  request.chunk, choice.grid,
                        choice.bricks, request.terms, weights};
  auto* const peaks = workspace.scratch.reserve<float>(pixels);
  auto* const sums = workspace.output.reserve<double>(pixels * request.terms);
  const Grid grid{ceil_div(pixels, block_threads)};
  if (choice.clip) {
    launch(workspace, sum_columns<Significant>, grid, columns, Significant{*choice.clip}, peaks,
           sums);
  } else {
    launch(workspace, sum_columns<Above>, grid, columns, Above{choice.above}, peaks, sums);
  }
  std::copy_n(workspace.scratch.download<float>(pixels).data(), pixels, result.peaks.data());
  std::copy_n(workspace.output.download<double>(pixels * request.terms).data(),
              pixels * request.terms, result.sums.data());
  return result;
}

const KernelRegistration collapse_form(kernel::collapse, collapse);

}  // namespace
}  // namespace teravox::gpu
