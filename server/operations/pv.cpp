// A position-velocity diagram: samples along and across a path on the sky, in every channel.

#include <fmt/format.h>

#include <cmath>

#include "common/astro/wcs_cards.hpp"
#include "common/protocol/operations/pv.pb.h"
#include "common/statistics/sums.hpp"
#include "server/analysis/samples.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/image_stream.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

struct Path {
  Point start;
  Point end;
  double length = 0;  ///< In pixels, as is the width.
  double width = 1;
  Index samples = 0;
  Index across = 1;
  std::vector<Point> points;  ///< Those across the path follow each other.
};

Path lay_path(const Coordinates& coordinates, const Box& box, const wire::PvRequest& request) {
  Path path;
  path.start = coordinates.point_in(box, request.start(), 2, "from");
  path.end = coordinates.point_in(box, request.end(), 2, "to");
  const Point along = path.end - path.start;
  path.length = std::hypot(along.x, along.y);
  if (path.length == 0)
    throw Error("--from and --to are the same place; give two, or use `teravox spectrum --at`");
  const Point normal{-along.y / path.length, along.x / path.length, 0};
  if (request.has_width()) {
    path.width = request.width().value() /
                 coordinates.metric_at(path.start + 0.5 * along, request.width(), "width")
                     .length(normal.x, normal.y);
  }
  const std::vector<Point> middles =
      points_between(path.start, path.end,
                     request.has_samples() ? std::optional(request.samples()) : std::nullopt);
  path.samples = std::ssize(middles);
  const double widest =
      std::floor(static_cast<double>(most_line_samples) / static_cast<double>(path.samples));
  if (path.width <= 0 || std::isnan(path.width) || path.width > widest) {
    throw field_error("width",
                      fmt::format(" must be above 0 and, with {} samples, at most {} pixels",
                                  path.samples, widest));
  }
  path.across = static_cast<Index>(std::max(1.0, std::ceil(path.width - 1e-4)));
  const auto across = static_cast<double>(path.across);
  for (const Point& middle : middles) {
    for (Index index = 0; index < path.across; ++index)
      path.points.push_back(middle + (static_cast<double>(index) - (across - 1) / 2) * path.width /
                                         across * normal);
  }
  return path;
}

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
  const Path path = lay_path(Coordinates(job, requested.metadata), requested.box, request);
  const Range channels = requested.box.along(z_axis);
  requested.box = voxels_around(path.points, requested.box).with(z_axis, channels);
  const PlacedCube placed = place(job, requested);

  wire::PvReply reply;
  *reply.mutable_frame() = spectral.frame();
  reply.set_length_pixels(path.length);
  reply.set_width_pixels(path.width);
  const auto degrees = requested.metadata.wcs->separation_deg({path.start.x, path.start.y},
                                                              {path.end.x, path.end.y});
  if (degrees) reply.set_length_deg(*degrees);
  ImageHeader header = header_for(requested.metadata, Sampling::of(requested.box),
                                  {no_axis, z_axis}, 2, request.spectral_type());
  header.shape.front() = path.samples;
  set_offset_axis(header.cards, 0,
                  degrees.value_or(path.length) / static_cast<double>(path.samples - 1),
                  degrees ? "deg" : "pixel");

  ImageStream stream(job, header);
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
