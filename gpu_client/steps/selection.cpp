// The local halves of medians and percentiles.

#include "common/steps/selection.hpp"

#include "common/geometry/stencil.hpp"
#include "common/statistics/sampling.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "kernels/api/statistics.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {
namespace {

/// Holds the values inside a bracket. Those of a streamed cube overflow to a scratch file.
class Candidates {
 public:
  Candidates(const StepContext& context, const VoxelStore& cube, Index voxels)
      // A bracket holds about 2% of the voxels, unless they are so ordered that one client has them
      // all.
      : most_(greater(voxels / 16, lesser<Index>(voxels, 1 << 16))),
        values_(context.device,
                cube.is_resident()
                    ? most_
                    : lesser(most_, cube.pin_voxels() + cube.storage().spare_voxels)),
        storage_(cube.storage()) {}

  /// Returns room for the values of the next chunk, as far as there is any.
  CandidateSpace space_for(const StepContext& context, const Box& chunk) {
    if (values_.size() < most_ && count_ + chunk.volume() > values_.size() && keeps_all_)
      spill(context);
    return {values_.data() + count_, values_.size() - count_};
  }

  void add(Index found) {
    keeps_all_ =
        keeps_all_ && count_ + found <= values_.size() && spilled_ + count_ + found <= most_;
    if (keeps_all_) count_ += found;
  }

  [[nodiscard]] bool keeps_all() const { return keeps_all_; }

  [[nodiscard]] Counts count_keys(const StepContext& context, KeyRange key_range) const {
    const auto count = [&](const VoxelView& view, const Box& some) {
      return kernel::count_keys(context.device, view, some, Measure{}, key_range);
    };
    Counts counts = count(VoxelView::of_list(values_.data(), count_), list_of(count_));
    if (overflow_) {
      overflow_->for_each(
          overflow_->chunks(list_of(spilled_)), context.checkpoint,
          [&](const Box& some) { counts.merge(count(overflow_->read(some), some)); });
    }
    return counts;
  }

 private:
  void spill(const StepContext& context) {
    if (!overflow_) {
      overflow_ = std::make_unique<StreamedStore>(
          context.device, context.pins, list_of(most_), storage_,
          make_scratch_backing(list_of(most_), storage_, context.pool, false));
    }
    const VoxelView held{values_.data(), list_of(count_).moved({spilled_, 0, 0})};
    for (const Box& some : overflow_->chunks(held.stored))
      kernel::copy_box(context.device, held, some, overflow_->write(some));
    spilled_ += std::exchange(count_, 0);
  }

  Index most_;
  DeviceBuffer<float> values_;
  Storage storage_;
  Index count_ = 0;
  Index spilled_ = 0;
  bool keeps_all_ = true;
  std::unique_ptr<VoxelStore> overflow_;
};

std::vector<float> sample(const StepContext& context, const SampleStep& step) {
  std::vector<Voxel> positions =
      sample_positions(step.input.box, step.count, context.share_of(step.input));
  if (step.input.mask.stencil != 0) {
    // A streamed cube would otherwise be read all over for the sake of a small region.
    const auto stencil = context.holdings.get<Stencil>(step.input.mask.stencil);
    std::erase_if(positions, [&](Voxel voxel) { return !stencil->contains(voxel); });
  }
  RawVector<float> values =
      context.cube(step.input.cube)->voxels().values_at(positions, context.checkpoint);
  context.apply_mask(step.input, positions, values);
  std::erase_if(values, is_blank);
  return {values.begin(), values.end()};
}

BracketOutcome bracket(const StepContext& context, const BracketStep& step) {
  const auto cube = context.cube(step.input.cube);
  const auto kept = std::make_shared<Candidates>(context, cube->voxels(),
                                                 cube->share_of(step.input.box).volume());
  const auto counts =
      context.reduce<BracketCounts>(step.input, [&](const VoxelView& view, const Box& chunk) {
        const BracketCounts found = kernel::bracket(context.device, view, chunk, step.measure,
                                                    step.bracket, kept->space_for(context, chunk));
        kept->add(found.inside);
        return found;
      });
  context.holdings.keep(step.candidates, kept);
  return {counts, kept->keeps_all()};
}

Counts count_keys(const StepContext& context, const CountKeysStep& step) {
  if (step.candidates == 0) {
    return context.reduce<Counts>(step.input, [&](const VoxelView& view, const Box& chunk) {
      return kernel::count_keys(context.device, view, chunk, step.measure, step.key_range);
    });
  }
  return context.holdings.get<Candidates>(step.candidates)->count_keys(context, step.key_range);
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
