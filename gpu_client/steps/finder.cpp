// The local halves of the source finder.
#include "common/steps/finder.hpp"

#include <bit>

#include <span>
#include "gpu_client/runtime/borrowing.hpp"
#include "kernels/api/device_list.hpp"
#include "kernels/api/finder.hpp"
#include "kernels/api/smooth.hpp"
#include "kernels/api/statistics.hpp"

namespace teravox {
namespace {

/// What a client keeps beside the scaled cube.
struct Detected {
  DeviceMemory words;
  BitMask mask;
  /// For smoothed voxels. Fresh memory would cost as much as smoothing.
  DeviceMemory chunk = nullptr;
  Index chunk_room = 0;
};

std::vector<Box> chunks_of(const StepContext& context, const Box& box) {
  return cut_into_pieces(box, context.device.chunk_voxels() / 8);
}

/// Whole rows, as the words of a mask need.
std::vector<Box> rows_of(const StepContext& context, const Box& box) {
  return cut_into_pieces(box, greater(box.shape().x, context.device.chunk_voxels()));
}

Nothing begin_search(const StepContext& context, const BeginSearchStep& step) {
  const auto cube = context.cube(step.cube);
  const auto map = context.holdings.get<DeviceMiniMap>(step.mini_map);
  const auto scaled = context.cube(step.search.scaled);
  const Box stored = scaled->view().stored;
  context.for_each(chunks_of(context, stored), [&](const Box& chunk) {
    kernel::divide_by_noise(context.device, cube->view(), chunk, map->view(), scaled->target());
  });

  const Box words = BitMask{nullptr, stored}.words_of(stored);
  const auto detected = std::make_shared<Detected>(
      context.device.allocate(words.volume() * Index{sizeof(std::uint32_t)}), BitMask{});
  detected->mask = {data_of<std::uint32_t>(detected->words), stored};
  kernel::clear_box(context.device, words, {data_of<float>(detected->words), words});
  context.holdings.keep(step.search.mask, detected);
  return {};
}

/// The chunk smoothed into `room`, or the view itself if the filter would change nothing.
VoxelView smoothed(const StepContext& context, const VoxelView& view, const Box& chunk,
                   const Smoothing& smoothing, float* room) {
  if (smoothing.reach() == Voxel{}) return view;
  kernel::smooth(context.device, view, chunk, smoothing, {room, chunk}, context.cancelled);
  return {room, chunk};
}

/// The voxels of a piece to hold smoothed: whole planes, within the cube's working memory.
Index smoothed_at_once(const StepContext& context, const Box& piece) {
  const Index affordable = greater(Index{1} << 24, working_bytes(piece.volume()) / 2);
  return clamped(lesser(affordable, context.device.chunk_voxels() / 16), piece.strides().z,
                 piece.volume());
}

Counts smoothed_noise(const StepContext& context, const SmoothedNoiseStep& step,
                      const VoxelView& view) {
  const Index first = step.smoothing.bounds.begin.z + step.channel_step / 2;
  std::vector<Box> planes;
  for (Index z =
           first + step.channel_step * ceil_div(step.piece.begin.z - first, step.channel_step);
       z < step.piece.end.z; z += step.channel_step)
    planes.push_back(step.piece.with(z_axis, {z, z + 1}));
  const Index most = smoothed_at_once(context, step.piece);
  if (step.channel_step == 1) planes = cut_into_pieces(step.piece, most);

  // Planes are smoothed one after another into the same memory, so one histogram serves many.
  Index count = 0;
  for (const Box& plane : planes) count += plane.volume();
  const DeviceMemory memory = context.device.allocate(lesser(count, most) * Index{sizeof(float)});
  Counts counts;
  Index filled = 0;
  const auto count_filled = [&] {
    const VoxelView list = VoxelView::of_list(data_of<float>(memory), std::exchange(filled, 0));
    counts.merge(kernel::histogram(context.device, list, list.stored, step.binning));
  };
  context.for_each(planes, [&](const Box& plane) {
    if (filled + plane.volume() > most) count_filled();
    kernel::smooth(context.device, view, plane, step.smoothing,
                   {data_of<float>(memory) + filled, plane}, context.cancelled);
    filled += plane.volume();
  });
  if (filled > 0) count_filled();
  return counts;
}

Nothing smooth_and_clip(const StepContext& context, const SmoothAndClipStep& step,
                        const VoxelView& view) {
  const auto detected = context.holdings.get<Detected>(step.mask);
  const Index most = smoothed_at_once(context, step.piece);
  if (most > detected->chunk_room) {
    detected->chunk = context.device.allocate(most * Index{sizeof(float)});
    detected->chunk_room = most;
  }
  context.for_each(cut_into_pieces(step.piece, most), [&](const Box& chunk) {
    kernel::mark_beyond(
        context.device,
        smoothed(context, view, chunk, step.smoothing, data_of<float>(detected->chunk)), chunk,
        step.threshold, detected->mask);
  });
  return {};
}

Nothing replace_detected(const StepContext& context, const ReplaceDetectedStep& step) {
  const auto scaled = context.cube(step.search.scaled);
  const auto detected = context.holdings.get<Detected>(step.search.mask);
  context.for_each(rows_of(context, detected->mask.voxels), [&](const Box& rows) {
    kernel::replace_marked(context.device, detected->mask, rows, step.size, scaled->target());
  });
  return {};
}

/// Calls `take(columns)` for each run of set bits in a row.
template <class Take>
void for_each_run(std::span<const std::uint32_t> row, Take take) {
  Index start = 0;
  std::uint32_t carry = 0;
  for (Index word = 0; word < std::ssize(row); ++word) {
    const std::uint32_t bits = row[word];
    for (std::uint32_t changes = bits ^ (bits << 1U | carry); changes != 0;
         changes &= changes - 1) {
      const auto bit = static_cast<unsigned>(std::countr_zero(changes));
      const Index x = word * BitMask::word_bits + bit;
      if ((bits >> bit & 1U) == 0) take(Range{start, x});
      start = x;
    }
    carry = bits >> 31U;
  }
  if (carry != 0) take(Range{start, std::ssize(row) * BitMask::word_bits});
}

FoundRuns list_runs(const StepContext& context, const ListRunsStep& step) {
  const auto detected = context.holdings.get<Detected>(step.search.mask);
  const BitMask& mask = detected->mask;
  const Box owned = context.cube(step.search.scaled)->share_of(mask.voxels);
  FoundRuns found;
  context.for_each(rows_of(context, mask.voxels), [&](const Box& rows) {
    const Box words = mask.words_of(rows);
    const std::vector<std::uint32_t> copy = download_list(
        context.device, mask.words + mask.words_of(mask.voxels).offset_of(words.begin),
        words.volume());
    const Box own = overlap(rows, owned);
    for (Index z = own.begin.z; z < own.end.z; ++z) {
      for (Index y = own.begin.y; y < own.end.y; ++y) {
        for_each_run(
            std::span(copy).subspan(words.offset_of({0, y, z}), words.shape().x), [&](Range bits) {
              const Range run =
                  overlap({rows.begin.x + bits.begin, rows.begin.x + bits.end}, own.along(x_axis));
              if (run.empty()) return;
              ++found.count;
              if (!step.only_counts)
                found.runs.push_back({static_cast<int>(run.begin), static_cast<int>(run.end),
                                        static_cast<int>(y), static_cast<int>(z)});
            });
      }
    }
  });
  return found;
}

RawVector<RunSums> sum_runs(const StepContext& context, const SumRunsStep& step) {
  if (step.runs.empty()) return {};
  return kernel::sum_runs(context.device, context.cube(step.input.cube)->view(), step.input.box,
                            context.holdings.get<DeviceMiniMap>(step.mini_map)->view(),
                            step.runs);
}

Nothing paint_labels(const StepContext& context, const PaintLabelsStep& step) {
  const auto cube = context.cube(step.cube);
  context.for_each(chunks_of(context, cube->view().stored), [&](const Box& chunk) {
    kernel::clear_box(context.device, chunk, cube->target());
  });
  if (!step.runs.empty()) kernel::paint_runs(context.device, step.runs, cube->target());
  return {};
}

const StepRegistration begin_step(begin_search);
const StepRegistration noise_step(
    std::type_identity<Borrowing<SmoothedNoiseStep, smoothed_noise>>{}, Priority::bulk);
const StepRegistration clip_step(
    std::type_identity<Borrowing<SmoothAndClipStep, smooth_and_clip>>{}, Priority::bulk);
const StepRegistration replace_step(replace_detected);
const StepRegistration list_step(list_runs);
const StepRegistration sum_step(sum_runs);
const StepRegistration paint_step(paint_labels);

}  // namespace
}  // namespace teravox
