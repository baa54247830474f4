// The local halves of piling up, linking, measuring, reading and painting runs.
#include "common/steps/runs.hpp"

#include <algorithm>

#include "gpu_client/runtime/local_step.hpp"
#include "gpu_client/storage/run_pile.hpp"
#include "kernels/api/finder.hpp"
#include "kernels/api/runs.hpp"

namespace teravox {
namespace {

Nothing begin_pile(const StepContext& context, const BeginPileStep& step) {
  context.holdings.keep(step.pile, std::make_shared<RunPile>(step));
  return {};
}

Nothing pile_levels(const StepContext& context, const PileLevelsStep& step) {
  const auto pile = context.holdings.get<RunPile>(step.pile);
  VoxelStore& voxels = context.cube(step.input.cube)->voxels();
  const Index first_channel = step.input.box.begin.z;
  // Fewer detections reach the faces of compact chunks.
  const std::vector<Box> chunks = cut_for_rim(context.share_of(step.input), {0, 1, 8},
                                              lesser(voxels.pin_voxels(), Index{1} << 23));
  voxels.for_each(chunks, context.checkpoint, [&](const Box& chunk) {
    RawVector<FoundRun> runs = kernel::find_runs(
        context.device, voxels.read(chunk), chunk, RunKind::at_or_above,
        std::span(step.lows).subspan(chunk.begin.z - first_channel, chunk.shape().z));
    for (FoundRun& found : runs)
      found.peak = found.peak >= step.highs[found.run.z - first_channel] ? 1 : 0;
    pile->add(runs, chunk);
  });
  return {};
}

Index count_pile(const StepContext& context, const CountPileStep& step) {
  return context.holdings.get<RunPile>(step.pile)->size();
}

LinkedPart link_pile(const StepContext& context, const LinkPileStep& step) {
  const auto cube = context.cube(step.cube);
  return context.holdings.get<RunPile>(step.pile)->link(cube->share_of(cube->stored()));
}

RunSet fetch_runs(const StepContext& context, const FetchRunsStep& step) {
  return context.holdings.get<RunPile>(step.pile)->labelled(step.labels);
}

RawVector<FoundRun> list_labels(const StepContext& context, const ListLabelsStep& step) {
  RawVector<FoundRun> runs;
  context.for_each_chunk(step.labels, [&](const VoxelView& view, const Box& chunk) {
    const std::vector<float> unused(static_cast<std::size_t>(chunk.shape().z));
    for (const Box& piece : cut_into_pieces(chunk, Index{1} << 23)) {
      if (std::ssize(runs) > step.most_runs) return;
      append(runs, kernel::find_runs(context.device, view, piece, RunKind::of_one_label, unused));
    }
  });
  return runs;
}

RawVector<RunSums> sum_runs(const StepContext& context, const SumRunsStep& step) {
  const auto map = context.holdings.get<DeviceMiniMap>(step.mini_map);
  RawVector<RunSums> sums;
  context.cube(step.input.cube)
      ->voxels()
      .for_each_group(
          step.runs, [](const DetectedRun& run) { return run.voxels().grown(1); },
          context.checkpoint,
          [&](const VoxelView& view, const std::vector<DetectedRun>& runs) {
            append(sums, kernel::sum_runs(context.device, view, step.input.box, map->view(), runs));
          });
  return sums;
}

RawVector<float> read_runs(const StepContext& context, const ReadRunsStep& step) {
  RawVector<float> values;
  context.cube(step.cube)->voxels().for_each_group(
      step.runs, [](const DetectedRun& run) { return run.voxels(); }, context.checkpoint,
      [&](const VoxelView& view, const std::vector<DetectedRun>& runs) {
        append(values, kernel::read_runs(context.device, view, runs));
      });
  return values;
}

Nothing paint_labels(const StepContext& context, const PaintLabelsStep& step) {
  VoxelStore& labels = context.cube(step.cube)->voxels();
  const auto channel = [](const LabelledRun& one) { return Index{one.run.z}; };
  context.for_each(
      labels.chunks(labels.box(), context.device.chunk_voxels() / 8), [&](const Box& chunk) {
        const Pin<VoxelTarget> target = labels.write(chunk);
        kernel::clear_box(context.device, chunk, target);
        const std::span runs(std::ranges::lower_bound(step.runs, chunk.begin.z, {}, channel),
                             std::ranges::lower_bound(step.runs, chunk.end.z, {}, channel));
        if (!runs.empty()) kernel::paint_runs(context.device, runs, target);
      });
  return {};
}

const StepRegistration begin_pile_step(begin_pile);
const StepRegistration pile_levels_step(pile_levels);
const StepRegistration count_pile_step(count_pile);
const StepRegistration link_pile_step(link_pile);
const StepRegistration fetch_runs_step(fetch_runs);
const StepRegistration list_labels_step(list_labels);
const StepRegistration sum_runs_step(sum_runs);
const StepRegistration read_runs_step(read_runs);
const StepRegistration paint_step(paint_labels);

}  // namespace
}  // namespace teravox
