// Opens or loads this client's part of a cube, makes its first pass, and writes its share of a
// file.

#include "common/steps/files.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/geometry/stencil.hpp"
#include "common/host/memory.hpp"
#include "gpu_client/runtime/local_step.hpp"

namespace teravox {
namespace {

/// Cuts a box at the faces of the file's tiles, so that each of those is read only once.
std::vector<Box> chunks_to_read(const VoxelReader& reader, const Box& box, Index most_voxels) {
  const Voxel tile = reader.tile_shape();
  std::vector<Box> chunks;
  for (const Box& tiles : cut_at_tiles(
           box, tile, greater<Index>(1, most_voxels / Box{{}, tile}.volume()), reader.order()))
    std::ranges::copy(cut_into_pieces(tiles, most_voxels, reader.order()),
                      std::back_inserter(chunks));
  return chunks;
}

void copy_into(const StepContext& context, FileBacking& file, VoxelStore& store, bool is_last) {
  const std::vector<Box> chunks = chunks_to_read(
      file.reader(), store.box(), lesser(Device::max_fill_voxels, store.pin_voxels()));
  constexpr std::size_t chunks_ahead = 4;
  std::size_t next = 0;
  context.for_each(chunks, [&](const Box& chunk) {
    if (next + chunks_ahead < chunks.size()) file.expect(chunks[next + chunks_ahead]);
    ++next;
    const Pin<VoxelTarget> target = store.write(chunk);
    context.device.fill(target.voxels, target.stored, chunk,
                        [&](float* first, Voxel strides) { file.read(chunk, first, strides); });
  });
  // The client that has read furthest into the file checks the rest of it.
  if (is_last) file.reader().verify_rest();
}

std::unique_ptr<VoxelStore> store_of_file(const StepContext& context, const LoadStep& step,
                                          const Box& box) {
  if (box.empty()) return context.make_store(box, {});
  auto file = std::make_unique<FileBacking>(step.origin, step.identity, context.pool);
  if (step.is_left_in_its_file)
    return std::make_unique<StreamedStore>(context.device, context.pins, box, step.storage,
                                           std::move(file));
  std::unique_ptr<VoxelStore> store = context.make_store(box, step.storage);
  copy_into(context, *file, *store, box.end == step.input.box.end);
  return store;
}

Nothing load(const StepContext& context, const LoadStep& step) {
  const Partition partition(step.input.box, context.clients);
  context.holdings.keep(
      step.input.cube,
      std::make_shared<SubCube>(context.device, partition, context.client,
                                store_of_file(context, step, partition.stored(context.client))));
  return {};
}

Nothing read_ahead(const StepContext& context, const ReadAheadStep& step) {
  const Box box = Partition(step.input.box, context.clients).stored(context.client);
  if (box.empty()) return {};
  // The reader's own threads do the work, for as long as it is kept.
  const std::shared_ptr<VoxelReader> reader = reopen_cube(step.origin, step.identity);
  const Index most_voxels = lesser(available_memory() / 4 / context.clients, Index{2} << 30) / 4;
  reader->expect(cut_into_pieces(box, greater<Index>(1, most_voxels)).front());
  context.holdings.keep(step.input.cube, reader);
  return {};
}

PartDigest first_pass(const StepContext& context, const FirstPassStep& step) {
  const auto cube = context.cube(step.cube);
  if (!cube->first_pass)
    cube->first_pass = std::make_unique<FirstPass>(context.device, *cube, context.client, step);
  context.holdings.keep(step.reduced.peaks, cube->first_pass->peaks());
  context.holdings.keep(step.reduced.middles, cube->first_pass->middles());
  cube->first_pass->advance(step.extent, context.checkpoint);
  return cube->first_pass->digest();
}

Nothing write_file(const StepContext& context, const WriteFileStep& step) {
  const auto cube = context.cube(step.cube);
  const Box share = cube->share_of(step.image.box);
  if (share.empty()) return {};
  const auto stencil = step.stencil == 0 ? nullptr : context.holdings.get<Stencil>(step.stencil);
  SharedImageWriter file(step.image);
  VoxelStore& voxels = cube->voxels();
  voxels.for_each(
      voxels.chunks(share, Device::max_fill_voxels), context.checkpoint, [&](const Box& piece) {
        RawVector<float> values = kernel::read_box(context.device, voxels.read(piece), piece);
        if (stencil) stencil->blank_outside(piece, values);
        file.write(piece, std::move(values));
      });
  file.finish();
  return {};
}

const StepRegistration load_step(load);
const StepRegistration read_ahead_step(read_ahead);
const StepRegistration first_pass_step(first_pass);
const StepRegistration write_file_step(write_file);

}  // namespace
}  // namespace teravox
