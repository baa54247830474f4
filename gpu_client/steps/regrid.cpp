// Puts this client's piece of a cube on a new grid.

#include "common/steps/processing.hpp"
#include "gpu_client/runtime/walking.hpp"
#include "kernels/api/processing.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {
namespace {

/// Keeps the samples of one patch of sky on the device, for all the chunks of its channels.
class Reprojector {
 public:
  Reprojector(const StepContext& context, const Regridding& regridding)
      : context_(context), regridding_(regridding) {}

  void operator()(const VoxelView& view, const Box& chunk, const VoxelTarget& target) {
    Device& device = context_.device;
    const Box pixels = chunk.with(z_axis, {0, 1});
    if (pixels != pixels_) prepare(pixels);
    if (support_.empty()) return kernel::fill_blank(device, chunk, target);
    const VoxelView samples{samples_.data(), pixels.with(z_axis, {0, sky_sample_planes})};
    const Box support = support_.with(z_axis, chunk.along(z_axis));
    const bool spreads_blanks = regridding_.sky.method == SkyMethod::interpolate;
    if (regridding_.keeps_channels) {
      const VoxelView moved{view.voxels, view.stored.moved(Voxel{} - regridding_.averaging.corner)};
      return kernel::reproject(device, moved, support, samples, spreads_blanks, chunk, target);
    }
    if (between_.size() < support.volume()) between_ = {device, support.volume()};
    kernel::average(device, view, support, regridding_.averaging, {between_.data(), support});
    kernel::reproject(device, {between_.data(), support}, support, samples, spreads_blanks, chunk,
                      target);
  }

 private:
  void prepare(const Box& pixels) {
    pixels_ = pixels;
    support_ = regridding_.sky.support(pixels);
    if (support_.empty()) return;
    const Box planes = pixels.with(z_axis, {0, sky_sample_planes});
    RawVector<float> samples(static_cast<std::size_t>(planes.volume()));
    context_.pool.for_each(pixels.shape().y, [&](Index row, int /*worker*/) {
      regridding_.sky.write_samples(pixels, pixels.begin.y + row, samples.data());
    });
    if (samples_.size() < planes.volume()) samples_ = {context_.device, planes.volume()};
    upload(context_.device, {samples.data(), planes}, {samples_.data(), planes});
  }

  const StepContext& context_;
  const Regridding& regridding_;
  Box pixels_;
  Box support_;
  DeviceBuffer<float> samples_;
  DeviceBuffer<float> between_;  ///< This holds the new channels on the old sky.
};

/// New channels that lie far apart are made one by one, so that a store which must first fetch or
/// work out its voxels is not asked for those in between.
Route route_over_channels(const Box& piece, const Needs& needs) {
  if (piece.empty()) return {Walk::by_plane, needs};
  Index needed = 0;
  for (Index z = piece.begin.z; z < piece.end.z; ++z)
    needed += needs(piece.with(z_axis, {z, z + 1})).volume();
  constexpr Index worth_a_chunk = Index{1} << 18;
  return {Walk::by_plane, needs, 2,
          needs(piece).volume() - needed >= worth_a_chunk * piece.shape().z};
}

Nothing take_strides(const StepContext& context, const StrideStep& step, VoxelStore& input) {
  const Needs sources = [&](const Box& box) { return step.map.sources_of(box); };
  walk_through(context, route_over_channels(step.piece, sources), input,
               context.cube(step.target)->voxels(), step.piece,
               [&](const VoxelView& view, const Box& chunk, const VoxelTarget& voxels) {
                 kernel::copy_mapped(context.device, view, step.map, chunk, voxels);
               });
  return {};
}

Nothing regrid(const StepContext& context, const RegridStep& step, VoxelStore& input) {
  const auto target = context.cube(step.target);
  const Regridding& regridding = step.regridding;
  const Needs support = [&](const Box& box) { return regridding.support(box); };
  if (regridding.sky.tiles.empty()) {
    walk_through(context, route_over_channels(step.piece, support), input, target->voxels(),
                 step.piece,
                 [&](const VoxelView& view, const Box& chunk, const VoxelTarget& voxels) {
                   kernel::average(context.device, view, chunk, regridding.averaging, voxels);
                 });
    return {};
  }
  // Neither the samples nor the voxels between the two kernels may take much memory.
  const Index most = clamped<Index>(step.piece.volume() / 32, Index{1} << 22, Index{1} << 26);
  const Index cost = greater<Index>(8, context.device.chunk_voxels() / most);
  Reprojector reprojector(context, regridding);
  walk_through(context, {Walk::by_plane, support, cost}, input, target->voxels(), step.piece,
               std::ref(reprojector));
  return {};
}

const StepRegistration stride_step(std::type_identity<Borrowing<StrideStep, take_strides>>{},
                                   Priority::bulk);
const StepRegistration regrid_step(std::type_identity<Borrowing<RegridStep, regrid>>{},
                                   Priority::bulk);

}  // namespace
}  // namespace teravox
