// One plane of the cube.

#include <algorithm>
#include <cmath>

#include "common/protocol/operations/slice.pb.h"
#include "common/steps/voxels.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/masks.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/image_stream.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

/// A plane through the sky keeps the fixed axis as a third world axis, without which the other
/// sky axis would have no coordinates.
std::vector<int> axes_of_plane(int fixed) {
  if (fixed == z_axis) return {x_axis, y_axis};
  return {fixed == x_axis ? y_axis : x_axis, z_axis, fixed};
}

Voxel bin_size(const wire::SliceRequest& request, const Box& plane) {
  if (request.bin().empty()) return {1, 1, 1};
  if (request.bin_size() != 3 || std::ranges::min(request.bin()) < 1)
    throw Error("a bin takes three sizes of 1 or more", Fault::usage);
  Voxel size;
  for (const int axis : memory_order) size[axis] = lesser(request.bin(axis), plane.shape()[axis]);
  return size;
}

Sampling sampling_of(const VoxelBins& bins, const Box& plane) {
  return {to_point(bins.corner) + 0.5 * to_point(bins.size - Voxel{1, 1, 1}), to_point(bins.size),
          bins.touching(plane).shape()};
}

void stream_means(Job& job, const CubeBox& plane, const VoxelBins& bins,
                  const ImageHeader& header) {
  ImageStream stream(job, header);
  for (const Box& piece : cut_into_pieces(bins.touching(plane.box), ImageStream::batch_values)) {
    const Box voxels =
        hull(bins.voxels_of(piece.begin), bins.voxels_of(piece.end - Voxel{1, 1, 1}));
    std::vector<Sum> sums(static_cast<std::size_t>(piece.volume()));
    for (const BinSums& part :
         job.run(SumBinsStep{{plane.cube, overlap(voxels, plane.box)}, bins})) {
      for (Index index = 0; index < part.bins.volume(); ++index)
        sums[piece.offset_of(part.bins.voxel_at(index))].merge(part.sums[index]);
    }
    std::vector<float> means(sums.size());
    std::ranges::transform(sums, means.begin(),
                           [](const Sum& sum) { return static_cast<float>(sum.mean()); });
    stream.write(means);
  }
}

wire::SliceReply slice(Job& job, const wire::SliceRequest& request) {
  if (request.axis() > z_axis) throw field_error("axis", " must be x, y or z", Fault::usage);
  const auto axis = static_cast<int>(request.axis());
  RequestedCube requested = requested_cube(job, request.cube());
  const Index index =
      Coordinates(job, requested.metadata).plane_in(requested.box, axis, request.index(), "index");
  requested.box = requested.box.with(axis, {index, index + 1});
  requested.want = Want::glance;
  const VoxelBins bins{requested.box.begin, bin_size(request, requested.box)};
  const PlacedCube placed = place_blanked(job, std::move(requested), request.cube());

  const SpectralAxis spectral(job, placed.metadata, "");
  ImageHeader header =
      header_for(placed.metadata, sampling_of(bins, placed.box), axes_of_plane(axis), 2);
  if (axis != z_axis && request.bin().empty()) warn_of_regridding(job, placed.metadata);
  wire::SliceReply reply;
  reply.set_index(index);
  *reply.mutable_frame() = spectral.frame();
  if (axis == z_axis) header.cards.set_integer("CHANNEL", index, "Of the cube, counted from 0");
  if (const double value = spectral.at(static_cast<double>(index));
      axis == z_axis && std::isfinite(value)) {
    reply.set_spectral(value);
    header.cards.set_text("SPECTYPE", spectral.type() + spectral.frame().other_type());
    header.cards.set_number("SPECVAL", value, '[' + spectral.unit() + "] Of the channel");
  }
  if (bins.size == Voxel{1, 1, 1}) {
    stream_voxels(job, placed.cube_box(), header);
  } else {
    stream_means(job, placed.cube_box(), bins, header);
  }
  return reply;
}

const OperationRegistration slice_operation(slice);

}  // namespace
}  // namespace teravox
