#include "gpu_client/storage/first_pass.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <bit>

#include "common/statistics/sampling.hpp"
#include "gpu_client/storage/sub_cube.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/api/statistics.hpp"

namespace teravox {
namespace {

std::shared_ptr<SubCube> reduced_part(Device& device, const Partition& partition, int client) {
  return std::make_shared<SubCube>(
      device, partition, client,
      std::make_unique<ResidentStore>(device, DeviceVoxels(device, partition.stored(client))));
}

/// A rough pass reads one slab in this many. That is at most a gigabyte, unless there would be
/// fewer than eight slabs.
Index rough_stride(Index slabs, Index cube_voxels) {
  const auto wanted =
      std::bit_ceil(static_cast<std::uint64_t>(greater<Index>(8, cube_voxels >> 28)));
  return static_cast<Index>(
      lesser(wanted, std::bit_floor(static_cast<std::uint64_t>(greater<Index>(1, slabs / 8)))));
}

}  // namespace

FirstPass::FirstPass(Device& device, SubCube& cube, int client, const FirstPassStep& step)
    : device_(device),
      voxels_(cube.voxels()),
      owned_(cube.partition().owned(client)),
      peaks_(reduced_part(device, cube.partition().coarsened(step.coarsening), client)),
      middles_(reduced_part(device, peaks_->partition(), client)),
      sample_places_(
          sample_positions(step.coarsening.fine, sample_size(step.coarsening.fine), owned_)) {
  start_empty();
  if (owned_.empty()) return;
  part_.emplace(step.coarsening, owned_);
  plan_chunks();
  if (step.cache_folder.empty()) return;
  cache_.emplace(step.cache_folder,
                 fmt::format("{} part {} of {} by {}", step.cache_key, box_text(owned_),
                             box_text(step.coarsening.fine), shape_text(step.coarsening.size)));
  if (cache_->restore(device, arrays())) {
    next_ = std::ssize(chunks_);
  } else {
    start_empty();
  }
}

void FirstPass::start_empty() {
  bricks_ = {device_, std::vector<ValueRange>(BrickGrid{voxels_.box()}.bricks().volume())};
  channels_.assign(owned_.empty() ? 0 : owned_.shape().z, {});
  sample_.assign(sample_places_.size(), blank);
}

CachedArrays FirstPass::arrays() {
  const auto floats_of = [](SubCube& cube) {
    return std::span(cube.voxels().update(cube.stored()).voxels, cube.stored().volume());
  };
  return {
      {std::as_writable_bytes(std::span(channels_)), std::as_writable_bytes(std::span(sample_))},
      {std::span(reinterpret_cast<float*>(bricks_.data()), 2 * bricks_.size()), floats_of(*peaks_),
       floats_of(*middles_)}};
}

void FirstPass::plan_chunks() {
  const Coarsening& coarsening = part_->coarsening;
  const Box places = hull(part_->coarse, peaks_->stored());
  // A CPU's chunk stays in its cache for all the kernels.
  const Index most_voxels = lesser(voxels_.pin_voxels(), device_.chunk_voxels() / 32);
  const Index most = greater<Index>(1, most_voxels / Box{{}, coarsening.size}.volume());
  const Index thickness = greater<Index>(1, most / places.strides().z);
  const Index slabs = ceil_div(places.shape().z, thickness);
  const Index first_stride = rough_stride(slabs, coarsening.fine.volume());
  for (Index stride = first_stride; stride > 0; stride /= 2) {
    const bool is_first = stride == first_stride;
    for (Index slab = is_first ? 0 : stride; slab < slabs; slab += is_first ? stride : 2 * stride) {
      const Index z = places.begin.z + slab * thickness;
      const Box layers = places.with(z_axis, {z, lesser(z + thickness, places.end.z)});
      for (const Box& some : cut_into_pieces(layers, most))
        chunks_.push_back({some, lesser(z + stride * thickness, places.end.z)});
    }
    if (is_first) rough_chunks_ = std::ssize(chunks_);
  }
}

Box FirstPass::own_voxels(const Chunk& chunk) const {
  Box box = part_->voxels_of(overlap(chunk.places, part_->coarse));
  if (box.empty()) return box;
  for (const int axis : memory_order) {
    if (box.begin[axis] == owned_.begin[axis]) box.begin[axis] = voxels_.box().begin[axis];
    if (box.end[axis] == owned_.end[axis]) box.end[axis] = voxels_.box().end[axis];
  }
  return box;
}

Box FirstPass::pinned_voxels(const Chunk& chunk) const {
  return hull(own_voxels(chunk), part_->voxels_of(chunk.places));
}

void FirstPass::advance(FirstPassStep::Extent extent, const Checkpoint& checkpoint) {
  using Extent = FirstPassStep::Extent;
  if (extent == Extent::cached) return;
  const Index end = extent == Extent::rough ? rough_chunks_ : std::ssize(chunks_);
  while (next_ < end) {
    expect_more(end);
    read(chunks_[next_]);
    ++next_;
    if (is_done() && cache_) cache_->save(device_, arrays());
    if (next_ < end) checkpoint(static_cast<double>(next_) / static_cast<double>(end));
  }
}

void FirstPass::expect_more(Index end) {
  // Small chunks suit the processor's cache, but the disk wants long runs, and early.
  constexpr Index run_voxels = Index{1} << 25;
  const Index chunk_voxels = greater<Index>(1, pinned_voxels(chunks_.front()).volume());
  while (expected_ < lesser(next_ + greater<Index>(4, 2 * run_voxels / chunk_voxels), end)) {
    const Range channels = chunks_[expected_].places.along(z_axis);
    Box run = pinned_voxels(chunks_[expected_++]);
    while (expected_ < end && run.volume() < run_voxels &&
           chunks_[expected_].places.along(z_axis) == channels)
      run = hull(run, pinned_voxels(chunks_[expected_++]));
    voxels_.expect(run);
  }
}

void FirstPass::read(const Chunk& chunk) {
  const Pin<VoxelView> view = voxels_.read(pinned_voxels(chunk));
  const Box own = own_voxels(chunk);
  const Box counted = overlap(own, owned_);
  reduce(view, chunk);
  if (counted.empty()) return;
  kernel::widen_bricks(device_, view, own, {voxels_.box()}, bricks_.data());
  take_sample(view, counted);
  // Only this must not be done twice, so it comes after all that may throw.
  Index channel = counted.begin.z - owned_.begin.z;
  for (const Summary& summary : kernel::summarize_channels(device_, view, counted))
    channels_[channel++].merge(summary);
}

void FirstPass::take_sample(const VoxelView& view, const Box& counted) {
  std::vector<Voxel> places;
  std::vector<Index> numbers;
  for (auto place = std::ranges::lower_bound(sample_places_, counted.begin.z, {}, &Voxel::z);
       place != sample_places_.end() && place->z < counted.end.z; ++place) {
    if (!counted.contains(*place)) continue;
    places.push_back(*place);
    numbers.push_back(place - sample_places_.begin());
  }
  if (places.empty()) return;
  auto number = numbers.begin();
  for (const float value : kernel::gather(device_, view, places)) sample_[*number++] = value;
}

void FirstPass::reduce(const VoxelView& view, const Chunk& chunk) {
  const Box& stored = peaks_->stored();
  if (stored.empty()) return;
  const Pin<VoxelTarget> peaks = peaks_->voxels().update(stored);
  const Pin<VoxelTarget> middles = middles_->voxels().update(stored);
  kernel::coarsen(device_, view, *part_, chunk.places, peaks, middles);
  peaks_->outdate_bricks();
  middles_->outdate_bricks();
  // A resident cube's pass is too quick for anyone to want a rough picture.
  if (voxels_.is_resident()) return;
  const Index thickness = chunk.places.shape().z;
  for (Voxel shift{0, 0, thickness}; chunk.places.begin.z + shift.z < chunk.stands_to;
       shift.z += thickness) {
    const Box later = overlap(chunk.places.moved(shift), stored);
    for (const VoxelTarget& target : {VoxelTarget(peaks), VoxelTarget(middles)})
      kernel::copy_box(device_, {target.voxels, stored.moved(shift)}, later, target);
  }
}

PartDigest FirstPass::digest() const {
  PartDigest digest{
      is_done() ? 1 : static_cast<double>(next_) / static_cast<double>(chunks_.size()),
      {owned_.begin.z, channels_},
      sample_};
  std::erase_if(digest.sample, is_blank);
  return digest;
}

}  // namespace teravox
