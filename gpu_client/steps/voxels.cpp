// The local halves of fetching voxels and samples, and of making a new cube.

#include <algorithm>

#include "common/rendering/lattice.hpp"
#include "common/steps/voxels.hpp"
#include "gpu_client/runtime/borrowing.hpp"
#include "kernels/api/binning.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {
namespace {

BoxValues read_box(const StepContext& context, const ReadBoxStep& step) {
  const auto cube = context.cube(step.input.cube);
  const Box share = cube->share_of(step.input.box);
  return {share, cube->voxels().values_in(share, context.checkpoint)};
}

BinSums sum_bins(const StepContext& context, const SumBinsStep& step) {
  const auto cube = context.cube(step.input.cube);
  const Box share = cube->share_of(step.input.box);
  BinSums all{step.bins.touching(share), {}};
  VoxelStore& voxels = cube->voxels();
  voxels.for_each(voxels.chunks(share), context.checkpoint, [&](const Box& chunk) {
    RawVector<Sum> sums = kernel::sum_bins(context.device, voxels.read(chunk), chunk, step.bins);
    if (chunk == share) return all.sums.swap(sums);
    all.sums.resize(static_cast<std::size_t>(all.bins.volume()), Sum{});
    const Box bins = step.bins.touching(chunk);
    for (Index index = 0; index < bins.volume(); ++index)
      all.sums[all.bins.offset_of(bins.voxel_at(index))].merge(sums[index]);
  });
  return all;
}

RawVector<float> interpolate(const StepContext& context, const InterpolateStep& step) {
  const Index count = std::ssize(step.positions);
  RawVector<float> samples(static_cast<std::size_t>(count * step.channels));
  const auto needs = [&](Voxel position) {
    return Box{owner_of(position), owner_of(position) + Voxel{1, 1, step.channels}}.grown(1);
  };
  Index done = 0;
  const auto take = [&](const VoxelView& view, const std::vector<Voxel>& group) {
    const RawVector<float> some =
        kernel::interpolate(context.device, view, step.input.box, group, step.channels);
    for (Index z = 0; z < step.channels; ++z)
      std::copy_n(&some[z * group.size()], group.size(), &samples[z * count + done]);
    done += std::ssize(group);
  };
  context.cube(step.input.cube)
      ->voxels()
      .for_each_group(step.positions, needs, context.checkpoint, take);
  std::vector<Voxel> nearest;
  nearest.reserve(step.positions.size());
  for (const Voxel& position : step.positions) nearest.push_back(owner_of(position));
  context.apply_mask(step.input, nearest, samples);
  return samples;
}

Nothing allocate(const StepContext& context, const AllocateStep& step) {
  const Partition partition(step.whole, context.clients);
  const auto cube = std::make_shared<SubCube>(
      context.device, partition, context.client,
      context.make_store(overlap(partition.stored(context.client), step.kept), step.storage));
  context.holdings.keep(step.cube, cube);
  if (!step.starts_blank) return {};
  context.for_each(cube->voxels().chunks(cube->stored(), context.device.chunk_voxels() / 4),
                   [&](const Box& chunk) {
                     kernel::fill_blank(context.device, chunk, cube->voxels().write(chunk));
                   });
  return {};
}

Nothing store_voxels(const StepContext& context, const StoreVoxelsStep& step) {
  const auto cube = context.cube(step.target);
  const float* values = step.values.data();
  for (const Box& box : step.boxes) {
    for (const Box& chunk : cube->voxels().chunks(box)) {
      upload(context.device, {values, chunk}, cube->voxels().write(chunk));
      values += chunk.volume();
    }
  }
  return {};
}

Nothing move_voxels(const StepContext& context, const MoveVoxelsStep& step, VoxelStore& input) {
  const auto moved = context.cube(step.target);
  const Index most = lesser(input.pin_voxels(), context.device.chunk_voxels() / 4);
  context.for_each(moved->voxels().chunks(step.piece, most), [&](const Box& chunk) {
    kernel::copy_mapped(context.device, input.read(step.map.sources_of(chunk)), step.map, chunk,
                        moved->voxels().write(chunk));
  });
  return {};
}

Nothing apply_labels(const StepContext& context, const ApplyLabelsStep& step, VoxelStore& input) {
  const auto labels = context.cube(step.target);
  const Index most = lesser(input.pin_voxels(), context.device.chunk_voxels() / 4);
  context.for_each(labels->voxels().chunks(step.loans.wanted[context.client], most),
                   [&](const Box& chunk) {
                     const Pin<VoxelTarget> target = labels->voxels().update(chunk);
                     kernel::copy_masked(context.device, input.read(chunk), chunk,
                                         {target.voxels, target.stored}, step.rule, target);
                   });
  return {};
}

const StepRegistration read_box_step(read_box, Priority::interactive);
const StepRegistration sum_bins_step(sum_bins, Priority::interactive);
const StepRegistration interpolate_step(interpolate, Priority::interactive);
const StepRegistration allocate_step(allocate);
const StepRegistration store_voxels_step(store_voxels);
const StepRegistration apply_labels_step(
    std::type_identity<Borrowing<ApplyLabelsStep, apply_labels>>{}, Priority::bulk);
const StepRegistration move_step(std::type_identity<Borrowing<MoveVoxelsStep, move_voxels>>{},
                                 Priority::bulk);

}  // namespace
}  // namespace teravox
