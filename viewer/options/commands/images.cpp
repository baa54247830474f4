// The options of noise, slice, pv, moment, smooth and export.

#include "common/protocol/operations/export.pb.h"
#include "common/protocol/operations/moment.pb.h"
#include "common/protocol/operations/noise.pb.h"
#include "common/protocol/operations/pv.pb.h"
#include "common/protocol/operations/slice.pb.h"
#include "common/protocol/operations/smooth.pb.h"
#include "viewer/options/shared_options.hpp"

namespace teravox {
namespace {

void add_noise(OptionTable<wire::NoiseRequest>& table) {
  table.include(TERAVOX_FIELD(noise), noise_options());
  table.include(TERAVOX_FIELD(cube), cube_options());
}

void add_slice(OptionTable<wire::SliceRequest>& table) {
  table.default_request().set_axis(z_axis);
  table.add("--axis", TERAVOX_FIELD(axis), syntax::choice<unsigned>({{"x", 0}, {"y", 1}, {"z", 2}}),
            "The axis that is held fixed (default z, for a channel map)");
  table
      .add("--index", TERAVOX_FIELD(index), syntax::quantity("I"),
           "The plane, or the world coordinate nearest to it")
      .needed("to choose the plane");
  table.include(TERAVOX_FIELD(cube), masked_cube_options());
}

void add_pv(OptionTable<wire::PvRequest>& table) {
  table
      .add("--from", TERAVOX_FIELD(start), syntax::position("X,Y"),
           "The start of the path on the sky")
      .needed("with --to, to lay the path");
  table.add("--to", TERAVOX_FIELD(end), syntax::position("X,Y"), "Its end")
      .needed("with --from, to lay the path");
  table.add("--samples", TERAVOX_FIELD(samples), syntax::whole_number("N", 2, Index{1} << 40),
            "Along it, both ends included (default: at most one pixel apart)");
  table.add("--width", TERAVOX_FIELD(width), syntax::quantity("W"),
            "Average across this width (default: one pixel)");
  add_spectral_option(table, "the cube's own");
  table.include(TERAVOX_FIELD(cube), masked_cube_options());
}

void add_moment(OptionTable<wire::MomentRequest>& table) {
  using wire::MomentRequest;
  table
      .add("--order", TERAVOX_FIELD(order),
           syntax::choice<MomentRequest::Order>({{"0", MomentRequest::INTEGRAL},
                                                 {"1", MomentRequest::MEAN},
                                                 {"2", MomentRequest::DISPERSION},
                                                 {"peak", MomentRequest::PEAK}}),
           "The integral (default), the weighted mean, the dispersion, or the greatest value")
      .always_printed();
  table.add("--above", TERAVOX_FIELD(above), syntax::number("V"), "Only voxels greater than V");
  table.include(TERAVOX_FIELD(clip),
                clip_options("Only voxels of at least T times the local noise"));
  table.rules.push_back(
      {"--above", "--sigma-clip", false, "give --above or --sigma-clip, not both"});
  table.add("--axis-unit", TERAVOX_FIELD(axis_unit), syntax::text("UNIT"),
            "The unit of the axis in the map (default: km/s for a velocity, else the SI unit)");
  add_spectral_option(table, "vrad for a frequency with a rest frequency, else the cube's own");
  table.include(TERAVOX_FIELD(cube), masked_cube_options());
}

void add_smooth(OptionTable<wire::SmoothRequest>& table) {
  table.add("--fwhm-xy", TERAVOX_FIELD(fwhm_xy), syntax::quantity("PIXELS"),
            "The FWHM of a Gaussian on the sky. An angle works too");
  table.add("--width-z", TERAVOX_FIELD(width_z), syntax::quantity("CHANNELS"),
            "The odd width of a boxcar along z. A spectral width takes the nearest");
  table.add("--as", TERAVOX_FIELD(keep_as), syntax::cube_name(),
            "Keep the result in the service, as @NAME");
  table.include(TERAVOX_FIELD(cube), cube_options());
}

void add_export(OptionTable<wire::ExportRequest>& table) {
  table.add("--on-service", TERAVOX_FIELD(service_path), syntax::text("FILE"),
            "In place of -o, have the clients write this file in parallel, under the service's "
            "--output-root");
  table.include(TERAVOX_FIELD(cube), masked_cube_options());
}

const OptionsRegistration mini_map_options("noise", add_noise, "noise.fits");
const OptionsRegistration slice_options("slice", add_slice, "slice.fits");
const OptionsRegistration pv_options("pv", add_pv, "pv.fits");
const OptionsRegistration moment_options("moment", add_moment, "moment.fits");
const OptionsRegistration smooth_options("smooth", add_smooth);
const OptionsRegistration export_options("export", add_export, "cube.fits");

}  // namespace
}  // namespace teravox
