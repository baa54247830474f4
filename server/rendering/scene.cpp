#include "server/rendering/scene.hpp"

#include <algorithm>

#include "common/base/timing.hpp"
#include "common/rendering/fast_plan.hpp"
#include "common/statistics/sampling.hpp"
#include "server/analysis/quantiles.hpp"
#include "server/cubes/masks.hpp"
#include "server/image_stream.hpp"
#include "server/teams/team.hpp"

namespace teravox {
namespace {

/// Returns the correlation of a patch's neighbours along an axis, from medians, so that a source in
/// it hardly counts. Returns nothing if the patch has too little noise.
std::optional<double> correlation_in(const Box& patch, const RawVector<float>& values, int axis) {
  std::vector<double> levels;
  std::vector<double> steps;
  for (Index offset = 0; offset < patch.volume(); ++offset) {
    if (patch.voxel_at(offset)[axis] + 1 == patch.end[axis]) continue;
    const double step = double{values[offset + patch.strides()[axis]]} - values[offset];
    if (std::isnan(step)) continue;
    levels.push_back(values[offset]);
    steps.push_back(std::abs(step));
  }
  if (steps.size() < 100) return std::nullopt;
  const double center = median_of(levels);
  for (double& level : levels) level = std::abs(level - center);
  const double ratio = median_of(steps) / median_of(levels);
  return std::isfinite(ratio) ? std::optional(1 - ratio * ratio / 2) : std::nullopt;
}

Point measure_correlation(Job& job, const PlacedCube& placed) {
  constexpr Voxel reach{12, 12, 4};
  std::array<std::vector<double>, 3> found;
  for (const Voxel middle : sample_positions(placed.box, 9, placed.box)) {
    const Box patch = overlap({middle - reach, middle + reach}, placed.box);
    const RawVector<float> values = read_box(job, {placed.cube->id(), patch});
    for (const int axis : memory_order) {
      if (const auto one = correlation_in(patch, values, axis)) found.at(axis).push_back(*one);
    }
  }
  Point correlation;
  for (const int axis : memory_order) {
    if (!found.at(axis).empty())
      correlation[axis] = std::clamp(median_of(found.at(axis)), 0.0, 0.99);
  }
  return correlation;
}

FastBudget budget_for(const Job& job, const Placement& cube) {
  const Team& team = job.team();
  FastBudget budget;
  // A GPU casts some 30 times as fast as a laptop's processor.
  if (team.backend() == "cuda") budget.samples *= 32 * team.cluster.clients();
  budget.voxels = cube.storage().is_streamed() ? large_cube_voxels / 4 : budget.samples;
  return budget;
}

bool has_a_place_for_each_cell(const ClipPlan& clip, const Box& coarse) {
  return Box{{}, coarse.shape()}.contains(clip.noise.grid.cells());
}

}  // namespace

Scene::Scene(Job& job, RequestedCube requested, const wire::RenderRequest& request,
             const Camera& camera, RenderMode mode)
    : job_(job), mode_(mode) {
  const bool wants_fast = request.quality() == wire::RenderRequest::FAST;
  const Index preview = greater<Index>(1, request.preview());
  plan_ = plan_for_mode(plan_frame(camera, requested.box, wants_fast ? 1 : preview), mode);
  const auto clip =
      request.has_clip() ? std::optional(ClipPlan(job, requested, request.clip())) : std::nullopt;
  if (wants_fast && !clip) requested.want = Want::picture;
  placed_ = place_blanked(job, std::move(requested), request.cube(), true);
  drawn_ = placed_.cube.get();

  if (wants_fast && !clip && drawn_->source_tier() != Tier::device &&
      drawn_->loaded().volume() > large_cube_voxels) {
    rough_ = gather_digest(job, *drawn_, FirstPassStep::Extent::rough);
    if (rough_->fraction == 1) rough_ = nullptr;
  } else {
    prepare_bricks(job, *drawn_);
  }
  if (clip) drawn_clipping_ = clipping_ = prepare_clipping(job, placed_, *clip);
  if (wants_fast) make_fast(camera, preview, clip);
}

void Scene::make_fast(const Camera& camera, Index preview, const std::optional<ClipPlan>& clip) {
  Placement& cube = *placed_.cube;
  const std::shared_ptr<Digest> known = cube.digest.get();
  const Coarsening coarsening = known ? known->coarsening : Coarsening::of(cube.loaded());
  FastBudget budget = budget_for(job_, cube);
  if (rough_) budget.voxels = -1;
  if (clip && !has_a_place_for_each_cell(*clip, coarsening.covering(placed_.box)))
    budget.voxels = std::numeric_limits<Index>::max();
  const FastPlan fast = plan_fast_frame(camera, placed_.box, coarsening, budget, preview);
  if (fast.kind == FastPlan::Kind::exact) return;

  is_fast_ = true;
  const FramePlan exact = std::exchange(plan_, plan_for_mode(fast.frame, mode_));
  DrawnFrom from{plan_};
  if (fast.kind == FastPlan::Kind::reduced) {
    if (!rough_) gather_digest(job_, cube);
    const std::shared_ptr<Digest> digest = cube.digest.get();
    drawn_ = mode_ == RenderMode::maximum ? &digest->peaks : &digest->middles;
    from.size = coarsening.size;
    from.fraction = rough_fraction().value_or(1);
    if (clip)
      drawn_clipping_ = prepare_clipping(job_, placed_, *clip, *drawn_, plan_.lattice.bounds);
  }
  match_ = {texture(), mode_, exact, from};
  drawn_clipping_.clip.threshold = static_cast<float>(match_.to_drawn(clipping_.clip.threshold));
}

Levels Scene::levels() const {
  const auto measure = [](std::vector<float> sample, const Summary& summary) {
    return measure_levels(std::move(sample), summary.min, summary.max);
  };
  if (rough_) return measure(rough_->sample, rough_->summary());
  return placed_.remembered(
      "levels", [&] { return measure(sample_values(job_, placed_), summary_of(job_, placed_)); });
}

NoiseTexture Scene::texture() const {
  const Point correlation =
      placed_.remembered("correlation", [&] { return measure_correlation(job_, placed_); });
  if (is_clipped()) return {0, 1, correlation};
  if (rough_ || placed_.box == placed_.cube->loaded()) {
    const Levels own = levels();
    return {own.center, own.sigma, correlation};
  }
  // A crop that is being dragged must not cost a pass for each frame, so the whole cube's noise
  // serves.
  const Levels whole = placed_.cube->remembered("noise of all", false, [&] {
    const Placement& cube = *placed_.cube;
    std::vector<float> sample = cube.is_digested ? gather_digest(job_, *placed_.cube)->sample
                                                 : sample_values(job_, {cube.id(), cube.loaded()});
    return measure_levels(std::move(sample), 0, 0);
  });
  return {whole.center, whole.sigma, correlation};
}

Look Scene::default_look() const {
  return is_clipped() ? clipped_look(clipping_.clip.threshold, clipping_.peak, mode_)
                      : teravox::default_look(levels(), placed_.box.shape(), mode_);
}

}  // namespace teravox
