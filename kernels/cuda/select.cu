// The passes behind exact medians: bracketing and Torben's method.

#include "kernels/api/statistics.hpp"
#include "kernels/cuda/streaming.cuh"

namespace teravox::gpu {
namespace {

/// A block collects its candidates here and reserves room for them once. With one atomic for each
/// candidate, the whole card would queue at a single address.
struct CandidateStage {
  static constexpr unsigned room = 4096;

  BracketCounts for_merging[block_warps];  // NOLINT(*-avoid-c-arrays): device code
  float* target;
  unsigned asked;         ///< The slots that threads have asked for.
  unsigned refused_from;  ///< The first slot of the first thread that found too few.
  float values[room];     // NOLINT(*-avoid-c-arrays): device code
};

/// With this many segments a block, the usual bracket of 2% half fills the stage.
constexpr Index segments_per_block = 48;

__global__ void __launch_bounds__(block_threads, resident_blocks)
    bracket_values(Spans runs, Measure measure, Bracket bracket, CandidateSpace candidates,
                   Counter* used, BracketCounts* results) {
  CandidateStage& stage = *shared_memory<CandidateStage>();
  if (threadIdx.x == 0) stage.asked = stage.refused_from = 0;
  __syncthreads();
  // Null if there is no room, in which case the candidates are of no use anyway.
  const auto room_on_card = [&](unsigned count) {
    const Counter place = atomicAdd(used, Counter{count});
    return place + count <= static_cast<Counter>(candidates.room) ? candidates.values + place
                                                                  : nullptr;
  };

  // A card counts a comparison in two instructions as a float, and in three as an integer. No
  // thread has more voxels than a float counts exactly.
  const auto one_if = [](bool holds) { return holds ? 1.0F : 0.0F; };
  float valid = 0;
  float below = 0;
  float through_low = 0;
  float inside = 0;
  float above = 0;
  for_each_batch(runs, blockIdx.x, gridDim.x, [&](auto batch) {
    const auto is_inside = [&](float value) { return value > bracket.low && value < bracket.high; };
    float inside_batch = 0;
    TERAVOX_UNROLLED
    for (float& value : batch.values) {
      value = measure.of(value);
      valid += one_if(!is_blank(value));
      below += one_if(value < bracket.low);
      through_low += one_if(value <= bracket.low);
      above += one_if(value > bracket.high);
      inside_batch += one_if(is_inside(value));
    }
    if (inside_batch == 0) return;
    inside += inside_batch;
    const auto found = static_cast<unsigned>(inside_batch);
    unsigned slot = atomicAdd(&stage.asked, found);
    if (slot + found <= CandidateStage::room) {
      TERAVOX_UNROLLED
      for (const float value : batch.values) {
        if (is_inside(value)) stage.values[slot++] = value;
      }
      return;
    }
    if (slot <= CandidateStage::room) stage.refused_from = slot;
    float* target = room_on_card(found);
    TERAVOX_NOT_UNROLLED
    for (int left = batch.size; left > 0 && target != nullptr; --left) {
      if (const float value = batch.pop(); is_inside(value)) *target++ = value;
    }
  });
  __syncthreads();

  const unsigned staged = stage.asked <= CandidateStage::room ? stage.asked : stage.refused_from;
  if (threadIdx.x == 0) stage.target = room_on_card(staged);
  __syncthreads();
  for (unsigned slot = threadIdx.x; slot < staged && stage.target != nullptr; slot += block_threads)
    stage.target[slot] = stage.values[slot];
  const auto whole = [](float count) { return static_cast<int>(count); };
  store_merged(
      BracketCounts{whole(valid), whole(below), whole(through_low), whole(inside), whole(above)},
      results);
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    count_around_guess(Spans runs, TorbenGuess guess, TorbenCounts* results) {
  int valid = 0;
  int less = 0;
  int more = 0;
  ValueRange nearest;
  for_each_voxel(runs, blockIdx.x, gridDim.x, [&](float value) {
    valid += is_blank(value) ? 0 : 1;
    if (value < guess.at_or_above) {
      ++less;
      nearest.max = fmaxf(nearest.max, value);
    } else if (value > guess.at_or_below) {
      ++more;
      nearest.min = fminf(nearest.min, value);
    }
  });
  store_merged(TorbenCounts{less, more, valid - less - more, nearest.max, nearest.min}, results);
}

BracketCounts bracket(Workspace& workspace, const VoxelView& view, const Box& chunk,
                      Measure measure, Bracket bracket, CandidateSpace candidates) {
  if (chunk.empty()) return {};
  const Spans runs(view, chunk);
  const Index blocks = greater(streaming_blocks(workspace, runs),
                               chunk.volume() / (segments_per_block * segment_voxels));
  launch(workspace, bracket_values, {blocks, sizeof(CandidateStage)}, runs, measure, bracket,
         candidates, workspace.first_input.zeroed<Counter>(1),
         workspace.output.reserve<BracketCounts>(blocks));
  return merged(workspace.output.download<BracketCounts>(blocks));
}

TorbenCounts torben(Workspace& workspace, const VoxelView& view, const Box& chunk,
                    TorbenGuess guess) {
  if (chunk.empty()) return {};
  const Spans runs(view, chunk);
  const Index blocks = streaming_blocks(workspace, runs);
  launch(workspace, count_around_guess, {blocks, merge_bytes<TorbenCounts>}, runs, guess,
         workspace.output.reserve<TorbenCounts>(blocks));
  return merged(workspace.output.download<TorbenCounts>(blocks));
}

const KernelRegistration bracket_form(kernel::bracket, bracket);
const KernelRegistration torben_form(kernel::torben, torben);

}  // namespace
}  // namespace teravox::gpu
