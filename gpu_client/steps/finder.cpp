// The local halves of the source finder.
#include "common/steps/finder.hpp"

#include <bit>

#include <span>
#include "gpu_client/runtime/borrowing.hpp"
#include "kernels/api/device_buffer.hpp"
#include "kernels/api/finder.hpp"
#include "kernels/api/smooth.hpp"
#include "kernels/api/statistics.hpp"

namespace teravox {
namespace {

/// What a client keeps beside the scaled cube.
struct Detected {
  BitMask whole;                      ///< This has no words. It only says where they lie.
  std::unique_ptr<VoxelStore> words;  ///< A store holds words as it would hold floats.
  /// This is kept for smoothed voxels, since fresh memory would cost as much as smoothing.
  DeviceBuffer<float> smoothed = {};

  /// Returns the mask whose words a pin holds.
  [[nodiscard]] BitMask mask_in(const VoxelTarget& pin) const {
    const Range columns{whole.first_x(pin.stored.begin),
                        lesser(whole.first_x(pin.stored.end), whole.voxels.end.x)};
    return {reinterpret_cast<std::uint32_t*>(pin.voxels), pin.stored.with(x_axis, columns)};
  }

  void mark_beyond(Device& device, const VoxelView& view, const Box& chunk, float threshold) const {
    const Pin<VoxelTarget> pin = words->update(whole.words_of(chunk));
    kernel::mark_beyond(device, view, chunk, threshold, mask_in(pin));
  }
};

void clear(const StepContext& context, VoxelStore& store) {
  context.for_each(
      store.chunks(store.box(), context.device.chunk_voxels() / 8),
      [&](const Box& chunk) { kernel::clear_box(context.device, chunk, store.write(chunk)); });
}

/// Returns chunks of whole rows, as the words of a mask need.
std::vector<Box> rows_of(const StepContext& context, const VoxelStore& store) {
  const Index most = lesser(store.pin_voxels(), context.device.chunk_voxels());
  return cut_into_pieces(store.box(), greater(store.box().shape().x, most));
}

Nothing begin_search(const StepContext& context, const BeginSearchStep& step) {
  const auto cube = context.cube(step.cube);
  const auto map = context.holdings.get<DeviceMiniMap>(step.mini_map);
  const auto scaled = context.cube(step.search.scaled);
  const Index most = lesser(cube->voxels().pin_voxels(), context.device.chunk_voxels() / 8);
  cube->voxels().for_each(
      scaled->voxels().chunks(scaled->stored(), most), context.checkpoint, [&](const Box& chunk) {
        kernel::divide_by_noise(context.device, cube->voxels().read(chunk), chunk, map->view(),
                                scaled->voxels().write(chunk));
      });
  const BitMask whole{nullptr, scaled->stored()};
  const auto detected = std::make_shared<Detected>(
      whole, context.make_store(whole.words_of(whole.voxels), scaled->voxels().storage()));
  clear(context, *detected->words);
  context.holdings.keep(step.search.mask, detected);
  return {};
}

void smooth_into(const StepContext& context, VoxelStore& input, const Smoothing& smoothing,
                 const VoxelTarget& target) {
  for (const Box& chunk : input.chunks_for_rim(target.stored, smoothing.reach())) {
    kernel::smooth(context.device, input.read(smoothing.support(chunk)), chunk, smoothing, target,
                   context.cancelled);
  }
}

/// The voxels of a piece to hold smoothed: whole planes, within the cube's working memory.
Index smoothed_at_once(const StepContext& context, const VoxelStore& input, const Box& piece) {
  if (!input.is_resident()) return lesser(input.pin_voxels(), piece.volume());
  const Index affordable = greater(Index{1} << 24, working_bytes(piece.volume()) / 2);
  return clamped(lesser(affordable, context.device.chunk_voxels() / 16), piece.strides().z,
                 piece.volume());
}

Counts smoothed_noise(const StepContext& context, const SmoothedNoiseStep& step,
                      VoxelStore& input) {
  const Index first = step.smoothing.bounds.begin.z + step.channel_step / 2;
  const Index most = smoothed_at_once(context, input, step.piece);
  std::vector<Box> planes;
  for (Index z =
           first + step.channel_step * ceil_div(step.piece.begin.z - first, step.channel_step);
       z < step.piece.end.z; z += step.channel_step)
    std::ranges::copy(cut_into_pieces(step.piece.with(z_axis, {z, z + 1}), most),
                      std::back_inserter(planes));
  if (step.channel_step == 1) planes = cut_into_pieces(step.piece, most);

  // Planes are smoothed one after another into the same memory, so one histogram serves many.
  Index count = 0;
  for (const Box& plane : planes) count += plane.volume();
  const DeviceBuffer<float> memory(context.device, lesser(count, most));
  Counts counts;
  Index filled = 0;
  const auto count_filled = [&] {
    const VoxelView list = VoxelView::of_list(memory.data(), std::exchange(filled, 0));
    counts.merge(kernel::histogram(context.device, list, list.stored, step.binning));
  };
  context.for_each(planes, [&](const Box& plane) {
    if (filled + plane.volume() > most) count_filled();
    smooth_into(context, input, step.smoothing, {memory.data() + filled, plane});
    filled += plane.volume();
  });
  if (filled > 0) count_filled();
  return counts;
}

Nothing smooth_and_clip(const StepContext& context, const SmoothAndClipStep& step,
                        VoxelStore& input) {
  const auto detected = context.holdings.get<Detected>(step.mask);
  const Index most = smoothed_at_once(context, input, step.piece);
  const Voxel reach = step.smoothing.reach();
  if (reach == Voxel{}) {
    input.for_each(input.chunks(step.piece, most), context.checkpoint, [&](const Box& chunk) {
      detected->mark_beyond(context.device, input.read(chunk), chunk, step.threshold);
    });
    return {};
  }
  const auto clip_chunk = [&](const Box& chunk) {
    DeviceBuffer<float>& smoothed = detected->smoothed;
    if (chunk.volume() > smoothed.size())
      smoothed = {context.device, greater(most, chunk.volume())};
    smooth_into(context, input, step.smoothing, {smoothed.data(), chunk});
    detected->mark_beyond(context.device, {smoothed.data(), chunk}, chunk, step.threshold);
  };
  input.for_each(input.chunks_for_rim(step.piece, reach, most), context.checkpoint, clip_chunk,
                 reach);
  return {};
}

Nothing replace_detected(const StepContext& context, const ReplaceDetectedStep& step) {
  const auto scaled = context.cube(step.search.scaled);
  const auto detected = context.holdings.get<Detected>(step.search.mask);
  VoxelStore& voxels = scaled->voxels();
  voxels.for_each(rows_of(context, voxels), context.checkpoint, [&](const Box& rows) {
    const Pin<VoxelTarget> words = detected->words->update(detected->whole.words_of(rows));
    kernel::replace_marked(context.device, detected->mask_in(words), rows, step.size,
                           voxels.update(rows));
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
  const auto scaled = context.cube(step.search.scaled);
  FoundRuns found;
  context.for_each(rows_of(context, scaled->voxels()), [&](const Box& rows) {
    const Box words = detected->whole.words_of(rows);
    const std::vector<std::uint32_t> copy = download(
        context.device,
        reinterpret_cast<const std::uint32_t*>(detected->words->read(words).at(words.begin)),
        words.volume());
    const Box own = scaled->share_of(rows);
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

Nothing paint_labels(const StepContext& context, const PaintLabelsStep& step) {
  const auto cube = context.cube(step.cube);
  VoxelStore& labels = cube->voxels();
  clear(context, labels);
  context.for_each(labels.chunks(step.runs.empty() ? Box{} : labels.box()), [&](const Box& chunk) {
    kernel::paint_runs(context.device, step.runs, labels.update(chunk));
  });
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
