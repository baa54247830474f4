// Sets up this client's part of an on-demand cube.

#include "common/steps/on_demand.hpp"

#include "gpu_client/runtime/local_step.hpp"
#include "gpu_client/storage/on_demand_store.hpp"

namespace teravox {
namespace {

Nothing hold_input(const StepContext& context, const HoldInputStep& step) {
  std::unique_ptr<VoxelStore> store;
  if (step.box.empty() || step.origin.path.empty()) {
    store = context.make_store(step.box, step.box.empty() ? Storage{} : step.storage);
  } else {
    store = std::make_unique<StreamedStore>(
        context.device, context.pins, step.box, step.storage,
        std::make_unique<FileBacking>(step.origin, step.identity, context.pool));
  }
  context.holdings.keep(step.cube, std::make_shared<SubCube>(context.device, Partition(step.box, 1),
                                                             0, std::move(store)));
  return {};
}

Nothing define_cube(const StepContext& context, const DefineCubeStep& step) {
  const Partition partition = Partition(step.divided, context.clients).cut_to(step.box);
  std::vector<std::shared_ptr<SubCube>> inputs;
  inputs.reserve(step.input_cubes.size());
  for (const HoldingId id : step.input_cubes)
    inputs.push_back(id == 0 ? nullptr : context.cube(id));
  auto store = std::make_unique<OnDemandStore>(
      context.device, context.pins, partition.stored(context.client), step, std::move(inputs));
  context.holdings.keep(step.cube, std::make_shared<SubCube>(context.device, partition,
                                                             context.client, std::move(store)));
  return {};
}

const StepRegistration hold_input_step(hold_input);
const StepRegistration define_cube_step(define_cube, Priority::interactive);

}  // namespace
}  // namespace teravox
