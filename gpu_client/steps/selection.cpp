// The local halves of medians and percentiles.

#include "common/steps/selection.hpp"

#include "common/statistics/sampling.hpp"
#include "gpu_client/local_step.hpp"

namespace teravox {
namespace {

struct Candidates {
  DeviceMemory values;
  Index count = 0;
};

std::vector<float> sample(const StepContext& context, const SampleStep& step) {
  const auto cube = context.cube(step.region.cube);
  std::vector<float> values = context.device.gather(
      cube->view(), sample_positions(step.region.box, step.count, cube->share_of(step.region.box)));
  std::erase_if(values, is_blank);
  return values;
}

BracketOutcome bracket(const StepContext& context, const BracketStep& step) {
  // A bracket holds about 2% of the voxels, unless they are so ordered that one client has them
  // all.
  const Index voxels = context.cube(step.region.cube)->share_of(step.region.box).volume();
  const Index room = greater(voxels / 16, lesser<Index>(voxels, 1 << 16));
  const auto kept =
      std::make_shared<Candidates>(context.device.allocate(room * Index{sizeof(float)}), 0);
  const auto counts =
      context.reduce<BracketCounts>(step.region, [&](const VoxelView& view, const Box& slice) {
        const CandidateSpace space{data_of<float>(kept->values) + kept->count, room - kept->count};
        const BracketCounts found =
            context.device.bracket(view, slice, step.measure, step.bracket, space);
        kept->count = lesser(room, kept->count + found.inside);
        return found;
      });
  context.holdings.keep(step.candidates, kept);
  return {counts, counts.inside <= room};
}

Counts count_keys(const StepContext& context, const CountKeysStep& step) {
  if (step.candidates == 0) {
    return context.reduce<Counts>(step.region, [&](const VoxelView& view, const Box& slice) {
      return context.device.count_keys(view, slice, step.measure, step.window);
    });
  }
  const auto kept = context.holdings.get<Candidates>(step.candidates);
  const VoxelView list = VoxelView::of_list(data_of<float>(kept->values), kept->count);
  return context.device.count_keys(list, list.stored, Measure{}, step.window);
}

TorbenCounts torben(const StepContext& context, const TorbenStep& step) {
  return context.reduce<TorbenCounts>(step.region, [&](const VoxelView& view, const Box& slice) {
    return context.device.torben(view, slice, step.guess);
  });
}

const StepRegistration sample_step(sample, Priority::interactive);
const StepRegistration bracket_step(bracket);
const StepRegistration count_keys_step(count_keys);
const StepRegistration torben_step(torben);

}  // namespace
}  // namespace teravox
