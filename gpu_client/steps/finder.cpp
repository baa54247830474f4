// The local halves of the plain search, which marks voxels with one filter after another.
#include "common/steps/finder.hpp"

#include <bit>
#include <span>

#include "gpu_client/runtime/borrowing.hpp"
#include "gpu_client/storage/run_pile.hpp"
#include "gpu_client/storage/scaled_store.hpp"
#include "kernels/api/smooth.hpp"
#include "kernels/api/statistics.hpp"

namespace teravox {
namespace {

MarkStore empty_marks(const StepContext& context, const Box& box, const Storage& storage) {
  const BitMask whole{nullptr, box};
  MarkStore marks{whole, context.make_store(whole.words_of(box), storage)};
  VoxelStore& words = *marks.words;
  context.for_each(
      words.chunks(words.box(), context.device.chunk_voxels() / 8),
      [&](const Box& chunk) { kernel::clear_box(context.device, chunk, words.write(chunk)); });
  return marks;
}

Nothing begin_search(const StepContext& context, const BeginSearchStep& step) {
  const auto cube = context.cube(step.input.cube);
  const Box box = overlap(cube->stored(), step.input.box);
  auto scaled = std::make_unique<ScaledStore>(context.device, context.pins, box, cube,
                                              context.holdings.get<DeviceMiniMap>(step.mini_map),
                                              step.ignored_channels);
  if (step.has_marks) {
    scaled->marks = empty_marks(context, box, cube->voxels().storage());
    scaled->earlier_marks = empty_marks(context, box, cube->voxels().storage());
  }
  context.holdings.keep(step.scaled, std::make_shared<SubCube>(context.device, cube->partition(),
                                                               context.client, std::move(scaled)));
  return {};
}

void smooth_into(const StepContext& context, VoxelStore& input, const Smoothing& smoothing,
                 const VoxelTarget& target) {
  for (const Box& chunk : input.chunks_for_rim(target.stored, smoothing.reach())) {
    kernel::smooth(context.device, input.read(smoothing.support(chunk)), chunk, smoothing, target,
                   context.cancelled);
  }
}

Counts smoothed_noise(const StepContext& context, const SmoothedNoiseStep& step,
                      VoxelStore& input) {
  const Index first = step.smoothing.bounds.begin.z + step.channel_step / 2;
  ScaledStore& scaled = scaled_store_of(context.cube(step.loans.cube));
  const Index most = lesser(scaled.pin_voxels(), step.piece.volume());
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
  const Pin<VoxelTarget> memory = scaled.spare(list_of(lesser(count, most)));
  Counts counts;
  Index filled = 0;
  const auto count_filled = [&] {
    const VoxelView list = VoxelView::of_list(memory.voxels, std::exchange(filled, 0));
    counts.merge(kernel::histogram(context.device, list, list.stored, step.binning));
  };
  context.for_each(planes, [&](const Box& plane) {
    if (filled + plane.volume() > most) count_filled();
    smooth_into(context, input, step.smoothing, {memory.voxels + filled, plane});
    filled += plane.volume();
  });
  if (filled > 0) count_filled();
  return counts;
}

Nothing smooth_and_clip(const StepContext& context, const SmoothAndClipStep& step,
                        VoxelStore& input) {
  ScaledStore& scaled = scaled_store_of(context.cube(step.loans.cube));
  const MarkStore& marks = *scaled.marks;
  const auto mark = [&](const VoxelView& view, const Box& chunk) {
    const Pin<VoxelTarget> words = marks.words->update(marks.whole.words_of(chunk));
    kernel::mark_beyond(context.device, view, chunk, step.threshold,
                        marks.mask_in(words.voxels, words.stored));
  };
  const Voxel reach = step.smoothing.reach();
  const auto clip_chunk = [&](const Box& chunk) {
    if (reach == Voxel{}) return mark(input.read(chunk), chunk);
    const Pin<VoxelTarget> smoothed = scaled.spare(chunk);
    kernel::smooth(context.device, input.read(step.smoothing.support(chunk)), chunk, step.smoothing,
                   smoothed, context.cancelled);
    mark({smoothed.voxels, chunk}, chunk);
  };
  input.for_each(scaled.chunks_for_rim(step.piece, reach), context.checkpoint, clip_chunk, reach);
  return {};
}

Nothing replace_marked(const StepContext& context, const ReplaceMarkedStep& step) {
  ScaledStore& scaled = scaled_store_of(context.cube(step.scaled));
  VoxelStore& words = *scaled.marks->words;
  context.for_each(words.chunks(words.box(), context.device.chunk_voxels()), [&](const Box& chunk) {
    kernel::copy_box(context.device, words.read(chunk), chunk,
                     scaled.earlier_marks->words->write(chunk));
  });
  scaled.replacement = step.size;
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

Index pile_marked(const StepContext& context, const PileMarkedStep& step) {
  ScaledStore& scaled = scaled_store_of(context.cube(step.scaled));
  const MarkStore& marks = *scaled.marks;
  // The words of a mask need chunks of whole rows.
  const Index most = greater(scaled.box().shape().x, scaled.pin_voxels());
  Index count = 0;
  context.for_each(cut_into_pieces(scaled.box(), most), [&](const Box& rows) {
    const Box words = marks.whole.words_of(rows);
    const std::vector<std::uint32_t> copy =
        download(context.device,
                 reinterpret_cast<const std::uint32_t*>(marks.words->read(words).at(words.begin)),
                 words.volume());
    const Box own = context.cube(step.scaled)->share_of(rows);
    std::vector<FoundRun> runs;
    for (Index z = own.begin.z; z < own.end.z; ++z) {
      for (Index y = own.begin.y; y < own.end.y; ++y) {
        for_each_run(
            std::span(copy).subspan(words.offset_of({0, y, z}), words.shape().x), [&](Range bits) {
              const Range run =
                  overlap({rows.begin.x + bits.begin, rows.begin.x + bits.end}, own.along(x_axis));
              if (!run.empty()) runs.push_back({DetectedRun::of(run, y, z), 1});
            });
      }
    }
    count += std::ssize(runs);
    if (step.pile != 0) context.holdings.get<RunPile>(step.pile)->add(runs, own);
  });
  return count;
}

const StepRegistration begin_step(begin_search);
const StepRegistration noise_step(
    std::type_identity<Borrowing<SmoothedNoiseStep, smoothed_noise>>{}, Priority::bulk);
const StepRegistration clip_step(
    std::type_identity<Borrowing<SmoothAndClipStep, smooth_and_clip>>{}, Priority::bulk);
const StepRegistration replace_step(replace_marked);
const StepRegistration pile_marked_step(pile_marked);

}  // namespace
}  // namespace teravox
