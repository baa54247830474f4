// The local halves of medians and percentiles.

#include "common/steps/selection.hpp"

#include "common/statistics/sampling.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "kernels/api/statistics.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {
namespace {

struct Candidates {
  DeviceBuffer<float> values;
  Index count = 0;
};

std::vector<float> sample(const StepContext& context, const SampleStep& step) {
  const std::vector<Voxel> positions =
      sample_positions(step.input.box, step.count, context.share_of(step.input));
  RawVector<float> values = context.cube(step.input.cube)->voxels().values_at(positions);
  context.apply_mask(step.input, positions, values);
  std::erase_if(values, is_blank);
  return {values.begin(), values.end()};
}

BracketOutcome bracket(const StepContext& context, const BracketStep& step) {
  // A bracket holds about 2% of the voxels, unless they are so ordered that one client has them
  // all.
  const Index voxels = context.cube(step.input.cube)->share_of(step.input.box).volume();
  const Index room = greater(voxels / 16, lesser<Index>(voxels, 1 << 16));
  const auto kept = std::make_shared<Candidates>(DeviceBuffer<float>(context.device, room), 0);
  const auto counts =
      context.reduce<BracketCounts>(step.input, [&](const VoxelView& view, const Box& chunk) {
        const CandidateSpace space{kept->values.data() + kept->count, room - kept->count};
        const BracketCounts found =
            kernel::bracket(context.device, view, chunk, step.measure, step.bracket, space);
        kept->count = lesser(room, kept->count + found.inside);
        return found;
      });
  context.holdings.keep(step.candidates, kept);
  return {counts, counts.inside <= room};
}

Counts count_keys(const StepContext& context, const CountKeysStep& step) {
  if (step.candidates == 0) {
    return context.reduce<Counts>(step.input, [&](const VoxelView& view, const Box& chunk) {
      return kernel::count_keys(context.device, view, chunk, step.measure, step.key_range);
    });
  }
  const auto kept = context.holdings.get<Candidates>(step.candidates);
  const VoxelView list = VoxelView::of_list(kept->values.data(), kept->count);
  return kernel::count_keys(context.device, list, list.stored, Measure{}, step.key_range);
}

TorbenCounts torben(const StepContext& context, const TorbenStep& step) {
  return context.reduce<TorbenCounts>(step.input, [&](const VoxelView& view, const Box& chunk) {
    return kernel::torben(context.device, view, chunk, step.guess);
  });
}

const StepRegistration sample_step(sample, Priority::interactive);
const StepRegistration bracket_step(bracket);
const StepRegistration count_keys_step(count_keys);
const StepRegistration torben_step(torben);

}  // namespace
}  // namespace teravox
