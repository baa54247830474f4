// Moves particles with one to a thread, which keeps the voxels of its flow cell in registers.

#include <algorithm>

#include "kernels/api/tracing.hpp"
#include "kernels/cuda/lanewise.cuh"

#include "kernels/lanewise/runge_kutta.inl.hpp"

namespace teravox::gpu {
namespace {

template <bool IsUnsteady>
__device__ __forceinline__ void load_corners(const Flow& flow, Voxel place,
                                             lanewise::Corners<IsUnsteady>& corners) {
  TERAVOX_UNROLLED
  for (int component = 0; component < (IsUnsteady ? 6 : 3); ++component) {
    const Flow::Component& own = flow.components[component];
    const float* const first = own.at(place);
    TERAVOX_UNROLLED
    for (int corner = 0; corner < 8; ++corner)
      corners[8 * component + corner] =
          __ldg(first + corner % 2 * flow.reach.x + corner / 2 % 2 * flow.reach.y * own.row +
                corner / 4 * flow.reach.z * own.plane);
  }
}

template <bool IsUnsteady, bool IsFixed>
__global__ void __launch_bounds__(block_threads, IsUnsteady ? 1 : few_resident_blocks)
    move_particles(const Flow flow, const TraceRule rule, int most_steps, const Particle* before,
                   Index count, Particle* after, LinePoint* points) {
  const Index particle = thread_number();
  if (particle >= count) return;
  lanewise::Motion motion;
  TERAVOX_UNROLLED
  for (int field = 0; field < Particle::fields; ++field)
    motion[field] = before[particle].values[field];
  lanewise::Corners<IsUnsteady> corners{};
  Vec<float> held{-1, -1, -1};
  for (int taken = 0; taken < most_steps && motion[Particle::fate_code] == 0;) {
    const Vec<float> wanted{motion[Particle::sample_cell], motion[Particle::sample_cell + 1],
                            motion[Particle::sample_cell + 2]};
    if (wanted.x != held.x || wanted.y != held.y || wanted.z != held.z) {
      Voxel place{static_cast<int>(wanted.x), static_cast<int>(wanted.y),
                  static_cast<int>(wanted.z)};
      if (!flow.locate(place)) break;
      load_corners<IsUnsteady>(flow, place, corners);
      held = wanted;
    }
    if (!lanewise::take_sample<IsUnsteady, IsFixed>(motion, corners, rule)) continue;
    if (points != nullptr) points[particle * most_steps + taken] = LinePoint::from(motion.values);
    ++taken;
  }
  TERAVOX_UNROLLED
  for (int field = 0; field < Particle::fields; ++field)
    after[particle].values[field] = motion[field];
  after[particle].line = before[particle].line;
}

void advance_particles(Workspace& workspace, const Flow& flow, const TraceRule& rule,
                       Index most_steps, std::span<Particle> particles,
                       std::span<LinePoint> points) {
  const Index count = std::ssize(particles);
  if (count == 0) return;
  const bool is_fixed = rule.fixed.count > 0;
  const auto steady = is_fixed ? move_particles<false, true> : move_particles<false, false>;
  const auto unsteady = is_fixed ? move_particles<true, true> : move_particles<true, false>;
  const Particle* const before = workspace.first_input.upload<Particle>(
      count, [&](Particle* on_host) { std::copy(particles.begin(), particles.end(), on_host); });
  launch(workspace, flow.is_unsteady ? unsteady : steady, grid_of(count), flow, rule,
         static_cast<int>(most_steps), before, count, workspace.output.reserve<Particle>(count),
         points.empty() ? nullptr : workspace.scratch.zeroed<LinePoint>(std::ssize(points)));
  const auto recorded = points.empty()
                            ? std::span<const LinePoint>()
                            : workspace.scratch.start_download<LinePoint>(std::ssize(points));
  const auto moved = workspace.output.download<Particle>(count);
  std::copy(moved.begin(), moved.end(), particles.begin());
  std::copy(recorded.begin(), recorded.end(), points.begin());
}

const KernelRegistration advance_form(kernel::advance_particles, advance_particles);

}  // namespace
}  // namespace teravox::gpu
