// The options of moment.

#include "common/commands/error_options.hpp"
#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/moment.pb.h"

namespace teravox {
namespace {

void add_moment(OptionTable<wire::MomentRequest>& table) {
  using wire::MomentRequest;
  table
      .add("--order", TERAVOX_FIELD(order),
           syntax::choice<MomentRequest::Order>({{"0", MomentRequest::INTEGRAL},
                                                 {"1", MomentRequest::MEAN},
                                                 {"2", MomentRequest::DISPERSION},
                                                 {"peak", MomentRequest::PEAK},
                                                 {"peak-at", MomentRequest::PEAK_AT}}),
           "The integral (default), the weighted mean, the dispersion, the greatest value, or "
           "the spectral value at which that lies")
      .always_printed();
  table.add("--above", TERAVOX_FIELD(above), syntax::number("V"), "Only voxels greater than V");
  table.include(TERAVOX_FIELD(clip),
                clip_options("Only voxels of at least T times the local noise"));
  table.rules.push_back(
      {"--above", "--sigma-clip", false, "give --above or --sigma-clip, not both"});
  table.add("--axis-unit", TERAVOX_FIELD(axis_unit), syntax::text("UNIT"),
            "The unit of the axis in the map (default: km/s for a velocity, else the SI unit)");
  add_spectral_option(table, "vrad for a frequency with a rest frequency, else the cube's own");
  table.include(TERAVOX_FIELD(errors),
                error_options("Add the map's errors, as the extension ERROR"));
  table.include(TERAVOX_FIELD(cube), region_cube_options());
}

const OptionsRegistration moment_options("moment", add_moment, "moment.fits");

}  // namespace
}  // namespace teravox
