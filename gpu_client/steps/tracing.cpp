// Moves particles through this client's part of a flow, until they leave it or their turn is over.

#include "common/steps/tracing.hpp"

#include <algorithm>

#include "common/base/stopwatch.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "gpu_client/storage/flow_brick_cache.hpp"

namespace teravox {
namespace {

/// After this long the particles go back to the server, so that idle clients get those that are
/// theirs.
constexpr double longest_turn_s = 0.25;
constexpr Index most_points_in_a_turn = Index{1} << 20;

/// The client's part of the flow, resident or streamed.
class HeldFlow {
 public:
  HeldFlow(const StepContext& context, const TraceStep& step) {
    Index spare_voxels = 0;
    for (const HoldingId id : step.components) {
      VoxelStore& store = cubes_.emplace_back(context.cube(id))->voxels();
      stores_.push_back(&store);
      if (!store.is_resident())
        spare_voxels = greater(store.storage().spare_voxels, store.pin_voxels());
    }
    flow_.is_unsteady = stores_.size() > 3;
    flow_.cells = flow_cells_of(stores_.front()->box(), step.box);
    for (const int axis : memory_order) flow_.reach[axis] = step.box.shape()[axis] > 1 ? 1 : 0;
    if (std::ranges::all_of(stores_, &VoxelStore::is_resident)) {
      for (std::size_t index = 0; index < stores_.size(); ++index)
        flow_.components[index] = Flow::Component::of(stores_[index]->read(step.box));
      return;
    }
    if (!context.holdings.has(step.bricks))
      context.holdings.keep(step.bricks,
                            std::make_shared<FlowBrickCache>(context.device, flow_, spare_voxels));
    bricks_ = context.holdings.get<FlowBrickCache>(step.bricks);
  }

  [[nodiscard]] bool can_move(const Particle& particle) const {
    return particle.fate() == Fate::moving && flow_.cells.contains(particle.wanted_cell());
  }
  const Flow& ready_for(std::span<const Particle> particles, const Checkpoint& checkpoint) {
    if (bricks_) bricks_->serve(particles, stores_, checkpoint, flow_);
    return flow_;
  }

 private:
  std::vector<std::shared_ptr<SubCube>> cubes_;
  std::vector<VoxelStore*> stores_;
  Flow flow_;
  std::shared_ptr<FlowBrickCache> bricks_;
};

void move_and_record(const StepContext& context, const Flow& flow, const TraceRule& rule,
                     Index most_steps, std::span<Particle> particles, TraceStep::Result& result) {
  const std::vector<Particle> before(particles.begin(), particles.end());
  RawVector<LinePoint> points(particles.size() * static_cast<std::size_t>(most_steps));
  kernel::advance_particles(context.device, flow, rule, most_steps, particles, points);
  for (Index index = 0; index < std::ssize(particles); ++index) {
    const Index taken = particles[index].steps_taken() - before[index].steps_taken();
    if (taken == 0) continue;
    result.runs.push_back({particles[index].line, static_cast<std::int32_t>(taken)});
    const auto first = points.begin() + index * most_steps;
    result.points.insert(result.points.end(), first, first + taken);
  }
}

TraceStep::Result trace(const StepContext& context, const TraceStep& step) {
  TraceStep::Result result{step.particles, {}, {}};
  if (step.particles.empty()) return result;
  HeldFlow held(context, step);
  // A step costs about as much as streaming 32 voxels does.
  const Index steps_in_a_call =
      step.records_points ? most_points_in_a_turn / 2 : context.device.chunk_voxels() / 32;
  const Checkpoint checkpoint = context.checkpoint_at(0);
  const Stopwatch turn;
  std::span<Particle> moving = result.particles;
  while (!moving.empty() && turn.seconds() < longest_turn_s &&
         std::ssize(result.points) < most_points_in_a_turn) {
    const std::span<Particle> some =
        moving.first(lesser<std::size_t>(moving.size(), greater<Index>(64, steps_in_a_call / 64)));
    const Index most_steps = clamped<Index>(steps_in_a_call / std::ssize(some), 16, 4096);
    const Flow& flow = held.ready_for(some, checkpoint);
    if (step.records_points) {
      move_and_record(context, flow, step.rule, most_steps, some, result);
    } else {
      kernel::advance_particles(context.device, flow, step.rule, most_steps, some, {});
    }
    const auto left = std::ranges::partition(
        some, [&](const Particle& particle) { return !held.can_move(particle); });
    moving = moving.subspan(some.size() - left.size());
    checkpoint(0.5);
  }
  return result;
}

const StepRegistration trace_step(trace);

}  // namespace
}  // namespace teravox
