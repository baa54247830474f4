// The local halves of the automatic search, which tries all its filters on one chunk after another.
#include "common/steps/finder.hpp"
#include "gpu_client/runtime/borrowing.hpp"
#include "gpu_client/storage/run_pile.hpp"
#include "gpu_client/storage/scaled_store.hpp"
#include "kernels/api/runs.hpp"
#include "kernels/api/smooth.hpp"
#include "kernels/api/statistics.hpp"

namespace teravox {
namespace {

/// Goes through a piece in chunks. For each, it calls `take(filter, view, chunk, results)` with the
/// voxels after each filter's Gaussian, and then `finish(results)`.
template <class Step, class Take, class Finish>
void for_each_sky_filter(const StepContext& context, const Step& step, VoxelStore& input, Take take,
                         Finish finish) {
  ScaledStore& scaled = scaled_store_of(context.cube(step.loans.cube));
  const Voxel reach = reach_of(step.filters);
  const auto filter_chunk = [&](const Box& chunk) {
    const Box support =
        overlap({chunk.begin - reach, chunk.end + reach}, step.loans.wanted[context.client]);
    const Pin<VoxelView> voxels = input.read(support);
    const Pin<VoxelTarget> smoothed = scaled.spare(chunk.with(z_axis, support.along(z_axis)));
    const Pin<VoxelTarget> results = scaled.spare(chunk);
    for (const SkyFilter& filter : step.filters) {
      if (filter.smoothing.reach() == Voxel{}) {
        take(filter, voxels, chunk, results);
        continue;
      }
      kernel::smooth(context.device, voxels, smoothed.stored, filter.smoothing, smoothed,
                     context.cancelled);
      take(filter, VoxelView{smoothed.voxels, smoothed.stored}, chunk, results);
    }
    finish(VoxelView{results.voxels, chunk});
  };
  input.for_each(scaled.chunks_for_rim(step.piece, reach), context.checkpoint, filter_chunk, reach);
}

std::vector<Counts> filter_noise(const StepContext& context, const FilterNoiseStep& step,
                                 VoxelStore& input) {
  std::vector<Counts> all;
  std::size_t next = 0;
  const auto count = [&](const SkyFilter& filter, const VoxelView& view, const Box& chunk,
                         const VoxelTarget& results) {
    for (const Boxcar& boxcar : filter.boxcars.list) {
      kernel::strongest_boxcar(context.device, view, chunk,
                               {filter.boxcars.channels, filter.boxcars.limit, {boxcar}}, false,
                               results);
      if (next == all.size()) all.emplace_back();
      all[next++].merge(
          kernel::histogram(context.device, {results.voxels, chunk}, chunk, step.binning));
    }
  };
  for_each_sky_filter(context, step, input, count, [&](const VoxelView& /*results*/) { next = 0; });
  return all;
}

Nothing pile_filtered(const StepContext& context, const PileFilteredStep& step, VoxelStore& input) {
  const auto pile = context.holdings.get<RunPile>(step.pile);
  const auto compete = [&](const SkyFilter& filter, const VoxelView& view, const Box& chunk,
                           const VoxelTarget& results) {
    kernel::strongest_boxcar(context.device, view, chunk, filter.boxcars,
                             &filter != &step.filters.front(), results);
  };
  for_each_sky_filter(context, step, input, compete, [&](const VoxelView& results) {
    const Box& chunk = results.stored;
    const std::vector levels(static_cast<std::size_t>(chunk.shape().z), step.threshold);
    pile->add(kernel::find_runs(context.device, results, chunk, RunKind::beyond, levels), chunk);
  });
  return {};
}

const StepRegistration filter_noise_step(
    std::type_identity<Borrowing<FilterNoiseStep, filter_noise>>{}, Priority::bulk);
const StepRegistration pile_filtered_step(
    std::type_identity<Borrowing<PileFilteredStep, pile_filtered>>{}, Priority::bulk);

}  // namespace
}  // namespace teravox
