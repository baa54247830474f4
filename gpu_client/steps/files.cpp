// Reads this client's part of a cube straight into its store, and writes its share of a file.

#include "common/steps/files.hpp"

#include "common/base/text.hpp"
#include "gpu_client/runtime/local_step.hpp"

namespace teravox {
namespace {

/// Inode numbers need not agree between the nodes of a network file system.
void require_same_file(const LoadStep& step) {
  const auto now = identity_of(step.origin.path);
  const FileIdentity& seen = step.identity.file;
  if (!now || now->bytes != seen.bytes || now->modified_ns != seen.modified_ns) {
    throw Error(printable(step.origin.name) +
                ": the file changed while it was being read, or differs between nodes; try again "
                "when it is complete");
  }
}

Nothing load(const StepContext& context, const LoadStep& step) {
  const auto cube = std::make_shared<SubCube>(context.device, step.input.box, step.input.box,
                                              context.client, context.clients);
  VoxelStore& store = cube->voxels();
  if (!store.box().empty()) {
    const auto reader = reopen_cube(step.origin, step.identity);
    require_same_file(step);
    const std::vector<Box> chunks =
        store.chunks(store.box(), Device::max_fill_voxels, reader->order());
    context.for_each(chunks, [&](const Box& chunk) {
      const Pin<VoxelTarget> target = store.write(chunk);
      context.device.fill(target.voxels, target.stored, chunk, [&](float* first, Voxel strides) {
        reader->read(chunk, first, strides, context.pool);
      });
    });
    // The client that has read furthest into the file checks the rest of it.
    if (store.box().end == step.input.box.end) reader->verify_rest();
    require_same_file(step);
  }
  context.holdings.keep(step.input.cube, cube);
  return {};
}

Nothing write_file(const StepContext& context, const WriteFileStep& step) {
  const auto cube = context.cube(step.cube);
  const Box share = cube->share_of(step.image.box);
  if (share.empty()) return {};
  SharedImageWriter file(step.image);
  context.for_each(cut_into_pieces(share, Device::max_fill_voxels),
                   [&](const Box& piece) { file.write(piece, cube->voxels().values_in(piece)); });
  file.finish();
  return {};
}

const StepRegistration load_step(load);
const StepRegistration write_file_step(write_file);

}  // namespace
}  // namespace teravox
