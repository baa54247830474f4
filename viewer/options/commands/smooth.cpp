// The options of smooth.

#include "common/protocol/operations/smooth.pb.h"
#include "viewer/options/shared_options.hpp"

namespace teravox {
namespace {

void add_smooth(OptionTable<wire::SmoothRequest>& table) {
  table.add("--fwhm-xy", TERAVOX_FIELD(fwhm_xy), syntax::quantity("PIXELS"),
            "The FWHM of a Gaussian on the sky. An angle works too");
  table.add("--width-z", TERAVOX_FIELD(width_z), syntax::quantity("CHANNELS"),
            "The odd width of a boxcar along z. A spectral width takes the nearest");
  table.add("--as", TERAVOX_FIELD(keep_as), syntax::cube_name(),
            "Keep the result in the service, as @NAME");
  table.include(TERAVOX_FIELD(cube), cube_options());
}

const OptionsRegistration smooth_options("smooth", add_smooth);

}  // namespace
}  // namespace teravox
