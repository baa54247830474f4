// The local halves of isosurfaces.
#include "common/steps/surface.hpp"

#include <algorithm>
#include <cmath>

#include "gpu_client/runtime/local_step.hpp"
#include "kernels/api/statistics.hpp"
#include "kernels/api/surface.hpp"

namespace teravox {
namespace {

std::vector<BrickIndex::Piece> spanning(const StepContext& context, const CubeBox& input,
                                        float level) {
  return context.cube(input.cube)
      ->index()
      .search(std::vector{context.share_of(input)}, {std::nextafter(level, infinity), level});
}

Index count_spanning(const StepContext& context, const CountSpanningStep& step) {
  Index cells = 0;
  for (const BrickIndex::Piece& piece : spanning(context, step.input, step.level))
    cells += piece.voxels.volume();
  return cells;
}

Surface march(const StepContext& context, const MarchStep& step) {
  const auto cube = context.cube(step.input.cube);
  // In the noise, a cell costs as much as reading a hundred voxels.
  const auto batch =
      static_cast<std::size_t>(greater<Index>(1, context.device.chunk_voxels() >> 19));
  std::vector<BrickIndex::Piece> found = spanning(context, step.input, step.level);
  std::ranges::sort(found, {}, [stored = cube->stored()](const BrickIndex::Piece& piece) {
    return stored.offset_of(piece.voxels.begin);
  });
  std::vector<std::vector<Box>> batches;
  for (const BrickIndex::Piece& piece : found) {
    if (batches.empty() || batches.back().size() == batch) batches.emplace_back();
    batches.back().push_back(piece.voxels);
  }
  Surface surface;
  const bool wants_mesh = step.most_triangles > 0;
  context.for_each(batches, [&](const std::vector<Box>& pieces) {
    if (wants_mesh && surface.size.triangles > step.most_triangles) return;
    cube->voxels().for_each_group(
        pieces, [](const Box& piece) { return piece.grown(1); },
        context.checkpoint_at(static_cast<double>(&pieces - batches.data()) /
                              static_cast<double>(batches.size())),
        [&](const VoxelView& view, const std::vector<Box>& group) {
          surface.merge(
              kernel::march(context.device, view, step.input.box, group, step.level, wants_mesh));
        });
  });
  if (surface.size.triangles > step.most_triangles) return {surface.size, {}, {}};
  return surface;
}

SpanTable span_table(const StepContext& context, const SpanTableStep& step) {
  const auto cube = context.cube(step.input.cube);
  const Box cells = cube->share_of({step.input.box.begin, step.input.box.end - Voxel{1, 1, 1}});
  const Index most =
      lesser(cells.volume(), lesser<Index>(1 << 22, context.device.chunk_voxels() / 128));
  const DeviceBuffer<float> places(context.device, SpanTable::kinds * most);
  const Binning binning = make_binning(bin_edges(0, LevelScale::bins, LevelScale::bins));
  SpanTable table;
  // Chunks that are thick along z read less of a file twice.
  const std::vector<Box> chunks =
      cube->voxels().is_resident()
          ? cut_into_pieces(cells, greater<Index>(1, most))
          : cut_for_rim(cells, {1, 1, 1},
                        greater<Index>(27, lesser(most, cube->voxels().pin_voxels())));
  context.for_each(chunks, [&](const Box& chunk) {
    kernel::place_spans(context.device, cube->voxels().read(chunk.grown(1)), chunk, step.scale,
                        places.data());
    const float* plane = places.data();
    for (Counts& histogram : table.histograms) {
      histogram.merge(kernel::histogram(context.device, {plane, chunk}, chunk, binning));
      plane += chunk.volume();
    }
  });
  return table;
}

const StepRegistration count_step(count_spanning);
const StepRegistration march_step(march);
const StepRegistration table_step(span_table);

}  // namespace
}  // namespace teravox
