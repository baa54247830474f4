#include "server/analysis/new_sky.hpp"

#include <fmt/format.h>

#include "common/geometry/camera.hpp"

namespace teravox {
namespace {

FrameChange change_between(const CubeMetadata& from, const CubeMetadata& to) {
  for (const CubeMetadata* cube : {&from, &to}) {
    if (!cube->wcs->has_sky())
      throw field_error(
          "like", fmt::format(": {} has no sky coordinates; give --axes spectral", cube->name));
  }
  const std::optional<SkyFrame> first = from.wcs->known_frame();
  const std::optional<SkyFrame> second = to.wcs->known_frame();
  if (first && second) return {*first, *second};
  if (from.wcs->frame_text() == to.wcs->frame_text()) return {};
  throw field_error("like",
                    fmt::format(": positions cannot be converted between the frames {} and {}",
                                from.wcs->frame_text(), to.wcs->frame_text()));
}

/// Returns the position angle, in a new frame, of the old frame's north.
double turn_at(SkyPosition place, const FrameChange& change) {
  if (change.changes_nothing()) return 0;
  constexpr double step_deg = 1e-4;
  const double sign = place.latitude_deg > 0 ? -1 : 1;
  const SkyPosition from = change(place);
  const SkyPosition to = change({place.longitude_deg, place.latitude_deg + sign * step_deg});
  const double east = std::remainder(to.longitude_deg - from.longitude_deg, 360) *
                      std::cos(from.latitude_deg * radians_per_degree);
  return std::atan2(sign * east, sign * (to.latitude_deg - from.latitude_deg)) / radians_per_degree;
}

}  // namespace

NewSky sky_like(Job& job, const RequestedCube& old, const RequestedCube& other, SkyMethod method,
                bool keeps_sums) {
  const FrameChange to_old = change_between(other.metadata, old.metadata);
  const Wcs& wcs = *old.metadata.wcs;
  const Point corner = to_point(other.box.begin);
  const SkyMap::Locate locate = [&](Index x, Index y) {
    const std::optional<SkyPosition> place = other.metadata.wcs->sky_at(
        {corner.x + static_cast<double>(x), corner.y + static_cast<double>(y)});
    const auto pixel = place ? wcs.pixel_at(to_old(*place)) : std::nullopt;
    return pixel ? SkyMap::Place{pixel->x, pixel->y} : SkyMap::Place{blank, blank};
  };
  const Box pixels{{}, {other.box.shape().x, other.box.shape().y, 1}};
  NewSky sky{{old.box, method, keeps_sums, SkyMap::tiles_over(pixels)}};
  const Voxel tiles = sky.map.tile_box.shape();
  const std::string remedy = "take a smaller grid";
  job.charge("the new grid", tiles.x * tiles.y * Index{sizeof(SkyMap::Tile)}, remedy);
  for (Index row = 0; row < tiles.y; ++row) {
    if (job.caller().cancelled.stop_requested()) throw cancellation();
    job.begin("laying out the grid", row, tiles.y);
    const Index before = std::ssize(sky.map.knots);
    for (Index column = 0; column < tiles.x; ++column) sky.map.add_tile(locate);
    // The steps carry a copy.
    job.charge("the new grid",
               2 * (std::ssize(sky.map.knots) - before) * Index{sizeof(SkyMap::Place)}, remedy);
  }
  const Box shared = sky.map.support(pixels);
  if (shared.empty())
    throw field_error("like", fmt::format(": {} and {} have no part of the sky in common",
                                          old.metadata.name, other.metadata.name));
  if (const auto middle = wcs.sky_at({middle_of(shared).x, middle_of(shared).y}))
    sky.turn_deg = turn_at(*middle, change_between(old.metadata, other.metadata));
  return sky;
}

}  // namespace teravox
