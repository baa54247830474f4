// A position-velocity diagram: samples along and across a path on the sky, in every channel.

#include "common/astro/wcs_cards.hpp"
#include "common/protocol/operations/pv.pb.h"
#include "common/statistics/sums.hpp"
#include "server/analysis/binned_stream.hpp"
#include "server/analysis/pv_path.hpp"
#include "server/analysis/samples.hpp"
#include "server/cubes/masks.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/image_stream.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

std::vector<float> averaged(const std::vector<float>& samples, Index across) {
  std::vector<float> means;
  for (Index first = 0; first < std::ssize(samples); first += across) {
    Sum sum;
    for (Index index = first; index < first + across; ++index) {
      if (!is_blank(samples[index])) sum.merge({samples[index], 1});
    }
    means.push_back(static_cast<float>(sum.mean()));
  }
  return means;
}

wire::PvReply pv(Job& job, const wire::PvRequest& request) {
  RequestedCube requested = requested_cube(job, request.cube(), request.spectral_type());
  const SpectralAxis spectral(job, requested.metadata, request.spectral_type());
  const PvPath path = lay_pv_path(job, requested, request);
  const Range channels = requested.box.along(z_axis);
  requested.box = voxels_around(path.points, requested.box).with(z_axis, channels);
  requested.want = Want::glance;
  const PlacedCube placed = place_blanked(job, requested, request.cube());

  wire::PvReply reply;
  *reply.mutable_frame() = spectral.frame();
  reply.set_length_pixels(path.length_pixels);
  reply.set_width_pixels(path.width_pixels);
  const std::optional<double>& degrees = path.length_deg;
  if (degrees) reply.set_length_deg(*degrees);
  ImageHeader header = header_for(requested.metadata, Sampling::of(requested.box),
                                  {no_axis, z_axis}, 2, request.spectral_type());
  header.shape.front() = path.samples;
  set_offset_axis(header.cards, 0,
                  degrees.value_or(path.length_pixels) / static_cast<double>(path.samples - 1),
                  degrees ? "deg" : "pixel");
  if (path.is_centred) header.cards.set_number("CRPIX1", static_cast<double>(path.samples + 1) / 2);

  const std::array bin{bin_within(path.samples, request.longest_side()),
                       bin_within(channels.size(), request.longest_side())};
  if (request.longest_side() > 0) {
    reply.set_samples(path.samples);
    reply.set_samples_per_bin(bin[0]);
    reply.set_channels_per_bin(bin[1]);
  }
  BinnedStream stream(job, header, bin);
  const Index batches = ceil_div(
      channels.size(), greater<Index>(1, 4 * ImageStream::batch_values / std::ssize(path.points)));
  for (Index batch = 0; batch < batches; ++batch) {
    job.begin("sampling", batch, batches);
    stream.write(averaged(sample_channels(job, placed, path.points, channels.share(batch, batches)),
                          path.across));
  }
  return reply;
}

const OperationRegistration pv_operation(pv);

}  // namespace
}  // namespace teravox
