// Times this client's kernels and links.

#include <bit>

#include "common/base/timing.hpp"
#include "common/performance/work.hpp"
#include "common/steps/calibration.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "gpu_client/storage/casting.hpp"
#include "kernels/api/noise.hpp"
#include "kernels/image/blend.hpp"
#include "kernels/image/sample_image.hpp"
#include "kernels/image/tiles.hpp"

namespace teravox {

namespace {

Nothing noise_cube(const StepContext& context, const NoiseCubeStep& step) {
  const auto cube = context.cube(step.input.cube);
  VoxelStore& voxels = cube->voxels();
  context.for_each(
      voxels.chunks(voxels.box(), context.device.chunk_voxels() / 8), [&](const Box& chunk) {
        kernel::fill_with_noise(context.device, step.input.box, chunk, voxels.write(chunk));
      });
  if (voxels.is_resident()) static_cast<void>(cube->bricks());
  return {};
}

struct Probe {
  double azimuth_deg;
  double elevation_deg;
  double scale;
  Index preview = 1;
  Voxel divisors{1, 1, 1};  ///< Of the part's shape.
  double z_scale = 1;
};

/// Between them, these vary every term of the model apart from the others.
constexpr std::array<Probe, TimeCastStep::views> probes{{{0, 0, 0.6},
                                                         {25, 20, 0.8},
                                                         {20, 70, 0.45},
                                                         {15, 0, 1.3},
                                                         {30, 15, 1.8},
                                                         {90, 0, 0.6},
                                                         {65, 10, 0.8},
                                                         {55, 25, 0.45},
                                                         {75, 0, 1.3},
                                                         {60, 20, 1.8},
                                                         {20, 10, 0.8, 4},
                                                         {70, 0, 0.8, 3},
                                                         {70, 15, 0.8, 8},
                                                         {10, 5, 0.8, 1, {4, 1, 1}},
                                                         {10, 0, 1.3, 1, {1, 1, 16}},
                                                         {10, 5, 0.45, 1, {1, 1, 16}},
                                                         {15, 10, 0.9, 1, {1, 1, 4}, 4},
                                                         {35, 25, 0.5, 1, {1, 1, 4}, 4},
                                                         {85, 0, 0.9, 1, {1, 1, 4}, 4},
                                                         {70, 30, 0.8, 1, {1, 1, 4}, 4},
                                                         {50, 0, 0.5, 1, {1, 1, 4}, 4},
                                                         {65, 10, 1.6, 1, {2, 2, 1}, 0.4},
                                                         {10, 15, 4, 1, {1, 2, 8}},
                                                         {70, 15, 4, 1, {4, 1, 2}},
                                                         {60, 30, 2, 1, {2, 1, 4}, 4}}};

TimeCastStep::Result time_cast(const StepContext& context, const TimeCastStep& step) {
  const auto cube = context.cube(step.cube);
  const Probe& probe = probes.at(static_cast<std::size_t>(step.view));
  Box part = cube->partition().owned(context.client);
  for (const int axis : memory_order)
    part = part.with(axis, part.along(axis).share(0, probe.divisors[axis]));
  const FramePlan plan = plan_frame({probe.azimuth_deg, probe.elevation_deg, middle_of(part), 8192,
                                     8192, probe.scale, probe.z_scale},
                                    part, probe.preview);
  // So thin a fog hides nothing, and no ray ends early.
  const Shading shading =
      step.mode == RenderMode::maximum
          ? Shading{}
          : colour_shading({{-6, {0, 0, 1}, 0}, {10, {0, 1, 0}, 0.002}, {20, {1, 0, 0}, 0.004}},
                           plan.lattice.step_length);
  const RayCast cast{.view = {},
                     .bricks = cube->bricks(),
                     .part = part,
                     .lattice = plan.lattice,
                     .rows = {0, plan.lattice.rows.rays},
                     .shading = &shading,
                     .cancelled = &context.cancelled,
                     .bundle = plan.bundle(),
                     .is_finished = true};
  const Stopwatch stopwatch;
  cast_through(context.device, cube->voxels(), cast, context.pool, context.checkpoint)();
  return {cast_work(plan.lattice, part), stopwatch.seconds()};
}

ImageRates time_images(const StepContext& context, const TimeImagesStep& /*step*/) {
  const std::vector<SubFrame> images{sample_image().bundles, sample_image().bundles};
  const auto bytes = static_cast<double>(images.front().values().size_bytes());
  return {bytes / typical_seconds(9, [&] { return PartialImage{images.front()}.packed(); }),
          2 * bytes / typical_seconds(9, [&] { return blend_sub_frames(context.pool, images); }),
          bytes / typical_seconds(
                      9, [&] { return reduce_to_screen_cells(context.pool, images.front(), {}); })};
}

class TimeRing final : public LocalStep {
 public:
  using Step = TimeRingStep;

  explicit TimeRing(Step step) : step_(step) {}

  Outcome advance(const StepContext& context, std::vector<Bytes> received) override {
    constexpr std::size_t rounds = 15;
    if (!received.empty()) times_.push_back(stopwatch_.seconds());
    if (times_.size() == rounds) return pack(median_of(times_));
    Exchange exchange{{}, {(context.client + context.clients - step_.distance) % context.clients}};
    exchange.send.emplace_back((context.client + step_.distance) % context.clients,
                               received.empty()
                                   ? Bytes(static_cast<std::size_t>(step_.bytes), std::byte{1})
                                   : std::move(received.front()));
    stopwatch_.restart();
    return exchange;
  }

 private:
  Step step_;
  Stopwatch stopwatch_;
  std::vector<double> times_;
};

Bytes filler(const StepContext& /*context*/, const FillerStep& step) {
  return Bytes(static_cast<std::size_t>(step.bytes));
}

const StepRegistration noise_cube_step(noise_cube);
const StepRegistration time_cast_step(time_cast);
const StepRegistration time_images_step(time_images);
const StepRegistration time_ring_step(std::type_identity<TimeRing>{}, Priority::interactive);
const StepRegistration filler_step(filler, Priority::interactive);

}  // namespace

}  // namespace teravox
