// Reads this client's part of a cube, halo included, straight into its device's memory.

#include "common/steps/load.hpp"

#include "common/formats/cubes/fits_voxels.hpp"
#include "gpu_client/runtime/local_step.hpp"

namespace teravox {
namespace {

/// Inode numbers need not agree between the nodes of a network file system.
void require_same_file(const LoadStep& step, const FitsFile& file) {
  const auto now = identity_of(step.choice.path);
  if (!now || now->bytes != step.identity.bytes || now->modified_ns != step.identity.modified_ns) {
    throw Error(file.name() +
                ": the file changed while it was being read, or differs between nodes; try again "
                "when it is complete");
  }
}

Nothing load(const StepContext& context, const LoadStep& step) {
  const auto cube = std::make_shared<SubCube>(context.device, step.input.box, step.input.box,
                                              context.client, context.clients);
  const Box stored = cube->stored();
  if (!stored.empty()) {
    FitsFile file(step.choice, step.hdu);
    require_same_file(step, file);
    FitsVoxels reader(file, context.pool);
    context.for_each(reader.chunks(stored, Device::max_fill_voxels), [&](const Box& chunk) {
      context.device.fill(cube->target().voxels, stored, chunk,
                          [&](float* first, Voxel strides) { reader.read(chunk, first, strides); });
    });
    // The client that has read furthest into the file checks the rest of it.
    if (stored.end == step.input.box.end) file.source().verify_to_end();
    require_same_file(step, file);
  }
  context.holdings.keep(step.input.cube, cube);
  return {};
}

const StepRegistration load_step(load);

}  // namespace
}  // namespace teravox
