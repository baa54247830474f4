// The local halves of a moment map, of its errors, and of a map of where the spectra peak.

#include "common/steps/moment.hpp"

#include <algorithm>

#include "gpu_client/runtime/local_step.hpp"
#include "kernels/api/collapse.hpp"
#include "kernels/api/deviations.hpp"
#include "kernels/api/finder.hpp"
#include "kernels/api/peaks.hpp"

namespace teravox {
namespace {

/// Goes through the voxels that a step chooses, and keeps alive what the choice refers to.
class ChosenVoxels {
 public:
  ChosenVoxels(const StepContext& context, const CollapseStep& step)
      : cube_(context.cube(step.input.cube)),
        choice_{.above = step.above, .grid = {cube_->stored()}} {
    if (step.clip.map != 0) {
      map_ = context.holdings.get<DeviceMiniMap>(step.clip.map);
      choice_.clip = {map_->view(), step.clip.threshold};
      choice_.bricks = map_->bricks();
    } else if (step.above > -infinity && cube_->has_quick_bricks()) {
      choice_.bricks = cube_->bricks();
    }
  }

  [[nodiscard]] const VoxelChoice& choice() const { return choice_; }
  /// Whole spectra let a pixel's sums be made in one go, but a file is read fastest in its own
  /// order.
  [[nodiscard]] AxisOrder order() const {
    return cube_->voxels().reads_a_file() ? memory_order : AxisOrder{x_axis, z_axis, y_axis};
  }

 private:
  std::shared_ptr<SubCube> cube_;
  std::shared_ptr<DeviceMiniMap> map_;
  VoxelChoice choice_;
};

/// Returns a chunk's entries of a list that has `each` for every channel of the step's box.
std::span<const double> entries_for(const Box& chunk, const CollapseStep& step,
                                    const std::vector<double>& list, Index each = 1) {
  return std::span(list).subspan((chunk.begin.z - step.input.box.begin.z) * each,
                                 chunk.shape().z * each);
}

SkySums collapse_chunk(Device& device, const CollapseStep& step, const ChosenVoxels& chosen,
                       const VoxelView& view, const Box& chunk) {
  return kernel::collapse(device, {view, chunk, chosen.choice(), step.terms,
                                   entries_for(chunk, step, step.weights, step.terms)});
}

SkySums collapse(const StepContext& context, const CollapseStep& step) {
  const ChosenVoxels chosen(context, step);
  SkySums sums = SkySums::of(context.share_of(step.input), step.terms);
  const auto add = [&](const VoxelView& view, const Box& chunk) {
    sums.merge(collapse_chunk(context.device, step, chosen, view, chunk));
  };
  context.for_each_chunk(step.input, add, chosen.order());
  return sums;
}

SkyPeaks find_peaks(const StepContext& context, const FindPeaksStep& step) {
  const ChosenVoxels chosen(context, step.voxels);
  SkyPeaks peaks = SkyPeaks::of(context.share_of(step.voxels.input));
  const auto add = [&](const VoxelView& view, const Box& chunk) {
    // This kernel is slower than that of the sums, so it pauses more often.
    for (const Box& part :
         cut_into_pieces(chunk, context.device.chunk_voxels() / 16, chosen.order())) {
      if (context.cancelled) throw cancellation();
      peaks.merge(kernel::find_peaks(context.device, view, part, chosen.choice()));
    }
  };
  context.for_each_chunk(step.voxels.input, add, chosen.order());
  return peaks;
}

/// Copies rows of `each` values to a pixel from an array over one box to an array over a larger.
template <class T>
void paste_rows(const RawVector<T>& from, const Box& part, RawVector<T>& to, const Box& whole,
                Index each = 1) {
  const Index width = part.shape().x;
  for (Index offset = 0; offset < part.volume(); offset += width)
    std::copy_n(&from[offset * each], width * each,
                &to[whole.offset_of(part.voxel_at(offset)) * each]);
}

/// Returns columns of whole spectra that each fit the working memory.
std::vector<Box> columns_of(const StepContext& context, const CollapseWithErrorsStep& step,
                            const Box& share) {
  const VoxelStore& voxels = context.cube(step.sums.input.cube)->voxels();
  Index most = lesser(context.device.chunk_voxels() / 8, voxels.pin_voxels());
  most = lesser(most, greater(Index{1} << 22, voxels.box().volume() / 32));
  if (step.noise.variance != 0)
    most = lesser(most, context.cube(step.noise.variance)->voxels().pin_voxels());
  std::vector<Box> columns =
      cut_into_pieces(share.with(z_axis, {0, 1}), greater<Index>(1, most / share.shape().z));
  for (Box& column : columns) column = column.with(z_axis, share.along(z_axis));
  return columns;
}

/// Returns a result of zeros, which has edges only where the spectra go on in another client.
SumsWithErrors unfilled_errors(const CollapseWithErrorsStep& step, const Box& share) {
  const Range own = share.along(z_axis);
  const Range all = step.sums.input.box.along(z_axis);
  const Index lags = lesser(std::ssize(step.noise.correlation), own.size());
  const auto edge = [&](Range channels, bool is_cut) {
    const Box box = is_cut && lags > 0 ? share.with(z_axis, channels) : Box{};
    return BoxValues{box, RawVector<float>(box.volume(), 0.0F)};
  };
  return {SkySums::of(share, step.sums.terms),
          RawVector<double>(share.strides().z * ColumnVariance::figures_for(step.sums.terms), 0.0),
          edge({own.begin, own.begin + lags}, own.begin > all.begin),
          edge({own.end - lags, own.end}, own.end < all.end)};
}

SumsWithErrors collapse_with_errors(const StepContext& context,
                                    const CollapseWithErrorsStep& step) {
  const CollapseStep& sums = step.sums;
  const Box share = context.share_of(sums.input);
  if (share.empty()) return {};
  const ChosenVoxels chosen(context, sums);
  const auto variance = step.noise.variance != 0 ? context.cube(step.noise.variance) : nullptr;
  SumsWithErrors result = unfilled_errors(step, share);
  const std::vector<Box> columns = columns_of(context, step, share);
  const DeviceBuffer<float> deviations(context.device,
                                       std::ranges::max(columns, {}, &Box::volume).volume());
  StepContext within = context;
  for (Index index = 0; index < std::ssize(columns); ++index) {
    within.checkpoint =
        context.checkpoint_at(static_cast<double>(index) / static_cast<double>(columns.size()));
    within.checkpoint(1);
    CubeBox input = sums.input;
    const Box column = input.box = columns[index];
    const VoxelTarget target{deviations.data(), column};
    bool has_voxels = false;
    within.for_each_chunk(input, [&](const VoxelView& view, const Box& chunk) {
      if (!std::exchange(has_voxels, true) && chunk != column)
        kernel::clear_box(context.device, column, target);
      result.sums.merge(collapse_chunk(context.device, sums, chosen, view, chunk));
      kernel::mark_deviations(context.device,
                              {view,
                               chunk,
                               chosen.choice(),
                               {},
                               entries_for(chunk, sums, step.noise.sigmas),
                               variance ? variance->voxels().read(chunk) : Pin<VoxelView>{}},
                              target);
    });
    if (!has_voxels) continue;
    const VoxelView view{deviations.data(), column};
    const ColumnWeights weights{sums.terms, entries_for(column, sums, step.weights),
                                entries_for(column, sums, step.places), step.noise.correlation};
    paste_rows(kernel::column_variances(context.device, view, weights), column.with(z_axis, {0, 1}),
               result.variances, result.sums.pixels, ColumnVariance::figures_for(sums.terms));
    for (BoxValues* const edge : {&result.first_channels, &result.last_channels}) {
      if (const Box part = overlap(edge->box, column); !part.empty())
        paste_rows(kernel::read_box(context.device, view, part), part, edge->values, edge->box);
    }
  }
  return result;
}

const StepRegistration moment_step(collapse);
const StepRegistration peaks_step(find_peaks);
const StepRegistration moment_errors_step(collapse_with_errors);

}  // namespace
}  // namespace teravox
