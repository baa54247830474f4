// A position-velocity diagram: samples along and across a path on the sky, in every channel.

#include <fmt/format.h>

#include <cmath>

#include "common/astro/wcs_cards.hpp"
#include "common/protocol/operations/pv.pb.h"
#include "common/statistics/sums.hpp"
#include "server/analysis/samples.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/masks.hpp"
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

Path lay_path(Job& job, const Coordinates& coordinates, const Box& box,
              const wire::PvRequest& request) {
  Path path;
  path.start = coordinates.point_in(box, request.start(), 2, "from");
  path.end = coordinates.point_in(box, request.end(), 2, "to");
  const Point along = path.end - path.start;
  path.length = std::hypot(along.x, along.y);
  if (path.length == 0)
    throw Error("--from and --to are the same place; give two, or use `teravox spectrum --at`");
  Point normal{-along.y / path.length, along.x / path.length, 0};
  if (request.has_width()) {
    // Unless pixels are square, a right angle on the sky is none among the pixels.
    const SkyMetric metric =
        coordinates.metric_at(path.start + 0.5 * along, request.width(), "width");
    normal = {metric.yy * normal.x - metric.xy * normal.y,
              metric.xx * normal.y - metric.xy * normal.x, 0};
    normal = 1 / std::hypot(normal.x, normal.y) * normal;
    path.width = request.width().value() / metric.length(normal.x, normal.y);
  }
  const std::vector<Point> middles =
      points_between(path.start, path.end,
                     request.has_samples() ? std::optional(request.samples()) : std::nullopt);
  path.samples = std::ssize(middles);
  const double widest =
      std::floor(static_cast<double>(most_line_samples) / static_cast<double>(path.samples));
  if (path.width <= 0 || std::isnan(path.width) || path.width > widest) {
    throw field_error(
        "width", fmt::format(" must be above 0 and, with {} samples, at most {}", path.samples,
                             coordinates.length_text(x_axis, widest, request.width(), "width")));
  }
  path.across = static_cast<Index>(std::max(1.0, std::ceil(path.width - 1e-4)));
  job.charge("this path", path.samples * path.across * line_sample_bytes,
             "ask for fewer --samples, or a smaller --width");
  const auto across = static_cast<double>(path.across);
  for (const Point& middle : middles) {
    for (Index index = 0; index < path.across; ++index)
      path.points.push_back(middle + (static_cast<double>(index) - (across - 1) / 2) * path.width /
                                         across * normal);
  }
  return path;
}

/// Returns the path's length on the sky, step by step. A straight path among the pixels is seldom a
/// great circle, and its steps need not be equal.
std::optional<double> length_deg(Job& job, const Wcs& wcs, const Path& path) {
  const Index steps = clamped<Index>(std::llround(path.length), 1, 1024);
  std::vector<double> offsets{0};
  for (Index step = 0; step < steps; ++step) {
    const auto place = [&](Index at) {
      const Point point = path.start + static_cast<double>(at) / static_cast<double>(steps) *
                                           (path.end - path.start);
      return PixelPosition{point.x, point.y};
    };
    const std::optional<double> degrees = wcs.separation_deg(place(step), place(step + 1));
    if (!degrees) return std::nullopt;
    offsets.push_back(offsets.back() + *degrees);
  }
  const double length = offsets.back();
  double worst = 0;
  for (Index step = 0; step < steps; ++step)
    worst = greater(worst, std::abs(offsets[step] - length * static_cast<double>(step) /
                                                        static_cast<double>(steps)));
  if (worst > 0.1 * length / path.length)
    job.warn(fmt::format(
        "the path's samples are unevenly spaced on the sky, so an offset in the header may be "
        "wrong by {:.3g} arcsec; use a shorter path",
        3600 * worst));
  return length;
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
  const Path path = lay_path(job, Coordinates(job, requested.metadata), requested.box, request);
  const Range channels = requested.box.along(z_axis);
  requested.box = voxels_around(path.points, requested.box).with(z_axis, channels);
  requested.want = Want::glance;
  const PlacedCube placed = place_blanked(job, requested, request.cube());

  wire::PvReply reply;
  *reply.mutable_frame() = spectral.frame();
  reply.set_length_pixels(path.length);
  reply.set_width_pixels(path.width);
  const std::optional<double> degrees = length_deg(job, *requested.metadata.wcs, path);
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
