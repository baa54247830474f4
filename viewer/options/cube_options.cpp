#include "viewer/options/cube_options.hpp"

#include <climits>
#include <cstdlib>
#include "common/base/text.hpp"
#include "viewer/options/quantities.hpp"

namespace teravox {

void declare_cube(Options& options, wire::CubeRef& cube) {
  options.value("cube", "CUBE", "A FITS file on the service's machine, or @NAME for a derived cube",
                store_text(*cube.mutable_path()));
  declare_cube_choice(options, cube);
  options.flag(
      "--no-cache", [&cube] { cube.set_no_cache(true); },
      "Compute from the voxels again, ignoring remembered results");
}

void declare_cube_choice(Options& options, wire::CubeRef& cube) {
  options.heading("Cube");
  options.value("--hdu", "N|NAME",
                "Default: the first image with 3 or more axes, else the first image",
                store_text(*cube.mutable_hdu()));
  options.value("--stokes", "I|Q|U|V|N", "Default: the first plane",
                store_text(*cube.mutable_stokes()));
  options.value("--box", "X0:X1,Y0:Y1,Z0:Z1",
                "Work on this part. Ends are left out, bounds may be, and lo~hi takes world units",
                [&cube](const std::string& text) {
                  const auto ranges = split(text, ',');
                  if (ranges.size() != 3)
                    throw usage_error("'" + text + "' is not three ranges, as in 10:50,:,100:");
                  for (const std::string_view range : ranges) *cube.add_box() = read_bounds(range);
                });
  options.value(
      "--rest-freq", "HZ", "Overrides the header's rest frequency. A unit may follow",
      [&cube](const std::string& text) {
        const wire::Quantity frequency = read_quantity(text);
        if (frequency.unit() != wire::Quantity::HERTZ && frequency.unit() != wire::Quantity::VOXEL)
          throw usage_error("'" + text + "' is not a frequency");
        cube.set_rest_frequency_hz(frequency.value());
      });
  options.choice<wire::CubeRef::Velocity>(
      "--native-velocity", {{"vrad", wire::CubeRef::RADIO}, {"vopt", wire::CubeRef::OPTICAL}},
      "Overrides the convention of the header's velocities",
      [&cube](auto velocity) { cube.set_native_velocity(velocity); });
}

void declare_camera(Options& options, wire::CameraSettings& camera) {
  options.heading("Camera");
  options.value("--azimuth", "DEGREES",
                "Turn about y (default 0: x right, y up, channel 0 nearest)",
                [&camera](const std::string& text) { camera.set_azimuth_deg(read_number(text)); });
  options.value(
      "--elevation", "DEGREES", "Look from above (default 0)",
      [&camera](const std::string& text) { camera.set_elevation_deg(read_number(text)); });
  options.value(
      "--center", "X,Y,Z", "The point looked at (default: the middle)",
      [&camera](const std::string& text) { *camera.mutable_center() = read_position(text); });
  options.value("--size", "WxH", "In pixels (default 1000x1000)",
                [&camera](const std::string& text) {
                  // The service knows its own limits.
                  const auto [width, height] = read_picture_size(text, INT_MIN, INT_MAX);
                  camera.set_width(width);
                  camera.set_height(height);
                });
  options.value("--scale", "S", "Pixels per voxel (default: the diagonal fills the shorter side)",
                [&camera](const std::string& text) { camera.set_scale(read_number(text)); });
  options.value("--z-scale", "F", "Stretch z (default: to the length of the longer sky axis)",
                [&camera](const std::string& text) { camera.set_z_scale(read_number(text)); });
}

void declare_server(Options& options, std::string& server) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
  if (const char* named = std::getenv("TERAVOX_SERVER")) server = named;
  options.heading("Service");
  options.value("--server", "URL_OR_FILE", "A running service (default: TERAVOX_SERVER)",
                store_text(server));
}

}  // namespace teravox
