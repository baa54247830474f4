#include "server/rendering/frame_cards.hpp"

#include "common/astro/wcs_cards.hpp"

namespace teravox {

HeaderCards frame_cards(const CubeMetadata& cube, Range channels, const Camera& camera) {
  HeaderCards cards = cube.wcs->cards();
  cards.append(brightness_cards(cube, channels));
  const ViewBasis view = camera.basis();
  const Point corner = camera.ray_origin(0, 0);
  if (view.forward.x == 0 && view.forward.y == 0) {
    resample_axis(cards, x_axis, corner.x, view.right.x / camera.scale);
    resample_axis(cards, y_axis, corner.y, view.up.y / camera.scale);
    cards = arrange_axes(cards, {x_axis, y_axis});
  } else {
    cards = arrange_axes(cards, {});
  }
  cards.set_number("AZIMUTH", camera.azimuth_deg, "[deg] Of the camera, about the cube's y");
  cards.set_number("ELEVATIO", camera.elevation_deg, "[deg] Of the camera");
  cards.set_number("PIXPERVX", camera.scale, "Pixels per sky voxel");
  cards.set_number("ZSTRETCH", camera.z_scale, "Sky voxels per channel");
  return cards;
}

}  // namespace teravox
