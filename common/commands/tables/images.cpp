// The options of noise, slice and export.

#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/export.pb.h"
#include "common/protocol/operations/noise.pb.h"
#include "common/protocol/operations/slice.pb.h"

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

void add_export(OptionTable<wire::ExportRequest>& table) {
  table.add("--on-service", TERAVOX_FIELD(service_path), syntax::text("FILE"),
            "In place of -o, have the clients write this file in parallel, under the service's "
            "--output-root");
  table.include(TERAVOX_FIELD(cube), region_cube_options());
}

const OptionsRegistration mini_map_options("noise", add_noise, "noise.fits");
const OptionsRegistration slice_options("slice", add_slice, "slice.fits");
const OptionsRegistration export_options("export", add_export, "cube.fits");

}  // namespace
}  // namespace teravox
