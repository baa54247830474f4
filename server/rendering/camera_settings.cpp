#include "server/rendering/camera_settings.hpp"

#include <fmt/format.h>

#include "server/cubes/coordinates.hpp"

namespace teravox {
namespace {

constexpr Index longest_side = 65536;
constexpr Index most_pixels = Index{8192} * 8192;

double within(double value, double least, double most, const char* field) {
  if (value >= least && value <= most) return value;
  throw field_error(field,
                    fmt::format(" must be from {:g} to {:g}, and is {:g}", least, most, value));
}

}  // namespace

Camera resolve_camera(Job& job, const wire::CameraSettings& settings,
                      const RequestedCube& requested) {
  Camera camera;
  camera.azimuth_deg = within(settings.azimuth_deg(), -1e9, 1e9, "azimuth");
  camera.elevation_deg = within(settings.elevation_deg(), -1e9, 1e9, "elevation");

  const Index width = settings.has_width() ? settings.width() : camera.width;
  const Index height = settings.has_height() ? settings.height() : camera.height;
  if (lesser(width, height) < 1 || greater(width, height) > longest_side ||
      width * height > most_pixels) {
    throw field_error(
        "size",
        fmt::format(" {}x{} is beyond the limit; a side can be 1 to {} pixels, and a picture "
                    "as large as 8192x8192",
                    width, height, longest_side));
  }
  camera.width = static_cast<int>(width);
  camera.height = static_cast<int>(height);

  const Voxel shape = requested.box.shape();
  camera.z_scale = settings.has_z_scale() ? within(settings.z_scale(), 1e-8, 1e8, "z_scale")
                                          : default_z_scale(shape);
  camera.scale = settings.has_scale()
                     ? within(settings.scale(), 1e-8, 1e5, "scale")
                     : default_scale(shape, camera.z_scale, camera.width, camera.height);
  camera.center = settings.has_center()
                      ? Coordinates(job, requested.metadata).point(settings.center(), 3, "center")
                      : middle_of(requested.box);
  for (const int axis : memory_order) within(camera.center[axis], -1e9, 1e9, "center");
  return camera;
}

}  // namespace teravox
