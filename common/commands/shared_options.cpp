#include "common/commands/shared_options.hpp"

#include <fmt/format.h>

#include <climits>
#include <cstdlib>

#include "common/base/text.hpp"
#include "common/formats/settings/text_file.hpp"
#include "common/protocol/camera.pb.h"
#include "common/protocol/noise_settings.pb.h"

namespace teravox {
namespace {

Syntax<std::vector<wire::Bounds>> box_syntax() {
  Syntax<std::vector<wire::Bounds>> box = ranges_syntax("X0:X1,Y0:Y1,Z0:Z1");
  box.read = [read = box.read](const std::string& text) {
    if (split(text, ',').size() != 3)
      throw usage_error("'" + text + "' is not three ranges, as in 10:50,:,100:");
    return read(text);
  };
  return box;
}

void read_rest_value(wire::CubeRef& cube, const std::string& text) {
  const wire::Quantity value = read_quantity(text);
  if (value.unit() == wire::Quantity::METRE) return cube.set_rest_wavelength_m(value.value());
  if (value.unit() != wire::Quantity::HERTZ && value.unit() != wire::Quantity::VOXEL)
    throw usage_error("'" + text + "' is not a frequency or a wavelength");
  cube.set_rest_frequency_hz(value.value());
}

std::optional<std::string> written_rest_value(const wire::CubeRef& cube) {
  if (cube.has_rest_wavelength_m()) return fmt::format("{}m", cube.rest_wavelength_m());
  return cube.has_rest_frequency_hz() ? std::optional(fmt::format("{}", cube.rest_frequency_hz()))
                                      : std::nullopt;
}

void add_choice_options(OptionTable<wire::CubeRef>& table) {
  table.heading = "Cube";
  table.add("--hdu", TERAVOX_FIELD(hdu), syntax::text("N|NAME"),
            "Or an HDF5 dataset's path. Default: the first image with 3 or more axes, else the "
            "first image");
  table.add("--stokes", TERAVOX_FIELD(stokes), syntax::text("I|Q|U|V|N"),
            "Default: the first plane");
  table.add("--time", TERAVOX_FIELD(time), syntax::whole_number("N", 0, INT_MAX),
            "The step of a series, from 0 (default)");
  table.add("--box", TERAVOX_FIELD(box), box_syntax(),
            "Work on this part. Ends are left out, bounds may be, and lo~hi takes world units");
  table.add("--rest-freq", "HZ",
            "Overrides the header's rest frequency. It may have a unit, or be a wavelength",
            read_rest_value, written_rest_value);
  table.add("--native-velocity", TERAVOX_FIELD(native_velocity),
            syntax::choice<wire::CubeRef::Velocity>(
                {{"vrad", wire::CubeRef::RADIO}, {"vopt", wire::CubeRef::OPTICAL}}),
            "Overrides the convention of the header's velocities");
  table.add("--beam", TERAVOX_FIELD(beam), syntax::beam(),
            "Overrides the header's beam, as in 30arcsec,20arcsec,45deg");
  table.add("--unit", TERAVOX_FIELD(unit), syntax::text("UNIT"),
            "Overrides the unit of the values");
  table.add("--spectral-unit", TERAVOX_FIELD(spectral_unit), syntax::text("UNIT"),
            "Overrides the unit of the header's third axis");
}

OptionTable<wire::CubeRef> whole_cube_table() {
  OptionTable<wire::CubeRef> table;
  table
      .add("cube", TERAVOX_FIELD(path), syntax::text("CUBE"),
           "A FITS, CASA, MIRIAD or HDF5 image on the service's machine, a quoted pattern of them, "
           "or @NAME for a derived cube")
      .always_printed();
  add_choice_options(table);
  table.add("--sky-frame", TERAVOX_FIELD(sky_frame),
            syntax::choice<std::string>(
                {{"icrs", "ICRS"}, {"fk5", "FK5"}, {"fk4", "FK4"}, {"galactic", "GALACTIC"}}),
            "The frame of the positions that you type (default: the cube's)");
  table.add("--no-cache", TERAVOX_FIELD(no_cache), syntax::flag(),
            "Compute from the voxels again, ignoring remembered results");
  return table;
}

OptionTable<wire::CubeRef> masked_cube_table() {
  OptionTable<wire::CubeRef> table = whole_cube_table();
  const auto read_name = [](const std::string& text) {
    if (text.empty()) throw usage_error("the name is empty");
    return text;
  };
  table.add("--mask", TERAVOX_FIELD(mask),
            Syntax<std::string>{"FILE|@NAME", read_name, std::identity()},
            "Only voxels where this cube or image is not 0");
  table.add("--mask-by", TERAVOX_FIELD(mask_by),
            syntax::choice<wire::CubeRef::MaskBy>(
                {{"coordinates", wire::CubeRef::COORDINATES}, {"index", wire::CubeRef::INDEX}}),
            "Line the mask up by its coordinates (default), or by position in the array");
  table.needs({"--mask-by"}, "--mask", "--mask-by needs a --mask");
  table.add("--source", TERAVOX_FIELD(source), syntax::whole_number("ID", INT_MIN, INT_MAX),
            "Only voxels where the mask equals ID");
  return table;
}

}  // namespace

OptionList cube_choice_options() {
  OptionTable<wire::CubeRef> table;
  add_choice_options(table);
  return table;
}

OptionList cube_options() { return whole_cube_table(); }

OptionList masked_cube_options() { return masked_cube_table(); }

OptionList region_cube_options() {
  OptionTable<wire::CubeRef> table = masked_cube_table();
  add_region_option(
      table, "Only voxels inside this DS9 or CRTF region, as in 'icrs; circle(187.5,-0.5,0.01)'");
  return table;
}

Syntax<std::string> region_syntax() { return {"FILE|TEXT", decoded_text, std::identity()}; }

Syntax<std::vector<wire::Bounds>> ranges_syntax(const char* placeholder) {
  const auto read = [](const std::string& text) {
    std::vector<wire::Bounds> ranges;
    for (const std::string_view range : split(text, ',')) ranges.push_back(read_bounds(range));
    return ranges;
  };
  return {placeholder, read, [](const std::vector<wire::Bounds>& ranges) {
            std::string text;
            for (const wire::Bounds& bounds : ranges)
              text += (text.empty() ? "" : ",") + written_bounds(bounds);
            return text.empty() ? std::nullopt : std::optional(text);
          }};
}

OptionList camera_options() {
  OptionTable<wire::CameraSettings> table("Camera");
  table.add("--azimuth", TERAVOX_FIELD(azimuth_deg), syntax::number("DEGREES"),
            "Turn about y (default 0: x right, y up, channel 0 nearest)");
  table.add("--elevation", TERAVOX_FIELD(elevation_deg), syntax::number("DEGREES"),
            "Look from above (default 0)");
  table.add("--center", TERAVOX_FIELD(center), syntax::position("X,Y,Z"),
            "The point looked at (default: the middle)");
  table.add(
      "--size", "WxH", "In pixels (default 1000x1000)",
      [](wire::CameraSettings& camera, const std::string& text) {
        // The service knows its own limits.
        const auto [width, height] = read_picture_size(text, INT_MIN, INT_MAX);
        camera.set_width(width);
        camera.set_height(height);
      },
      [](const wire::CameraSettings& camera) {
        return fmt::format("{}x{}", camera.width(), camera.height());
      });
  table.add("--scale", TERAVOX_FIELD(scale), syntax::number("S"),
            "Pixels per voxel (default: the diagonal fills the shorter side)");
  table.add("--z-scale", TERAVOX_FIELD(z_scale), syntax::number("F"),
            "Stretch z (default: to the length of the longer sky axis)");
  return table;
}

OptionList noise_options() {
  using wire::NoiseSettings;
  OptionTable<NoiseSettings> table;
  table.add("--cell", TERAVOX_FIELD(cell), syntax::quantities("CX,CY,CZ"),
            "Measure the local noise over this many voxels (default 30,30,30)");
  table.add("--estimator", TERAVOX_FIELD(estimator),
            syntax::choice<NoiseSettings::Estimator>(
                {{"mad", NoiseSettings::MAD}, {"std", NoiseSettings::STD}}),
            "Median and 1.4826 x MAD (default), or mean and standard deviation");
  return table;
}

OptionList clip_options(const char* help) {
  OptionTable<wire::ClipSettings> table;
  table.add("--sigma-clip", TERAVOX_FIELD(threshold), syntax::number("T"), help).always_printed();
  table.include(TERAVOX_FIELD(noise), noise_options());
  table.needs({"--cell", "--estimator"}, "--sigma-clip",
              "--cell and --estimator are for --sigma-clip; add it, as in --sigma-clip 4");
  return table;
}

void declare_server(Options& options, std::string& server) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
  if (const char* named = std::getenv("TERAVOX_SERVER")) server = named;
  options.heading("Service");
  options.value("--server", "URL_OR_FILE", "A running service (default: TERAVOX_SERVER)",
                store_text(server));
}

}  // namespace teravox
