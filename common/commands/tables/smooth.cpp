// The options of smooth.

#include "common/base/text.hpp"
#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/smooth.pb.h"

namespace teravox {
namespace {

Syntax<wire::SmoothRequest::TargetBeam> target_beam_syntax() {
  using Target = wire::SmoothRequest::TargetBeam;
  const auto read = [](const std::string& text) {
    Target target;
    if (lower_case(text) == "common") return target;
    for (const double degrees : syntax::beam().read(text)) target.add_beam(degrees);
    return target;
  };
  return {"MAJ[,MIN,PA]|common", read, [](const Target& target) {
            return target.beam().empty()
                       ? "common"
                       : syntax::beam().write({target.beam().begin(), target.beam().end()});
          }};
}

void add_smooth(OptionTable<wire::SmoothRequest>& table) {
  table.add("--fwhm-xy", TERAVOX_FIELD(fwhm_xy), syntax::quantity("PIXELS"),
            "The FWHM of a Gaussian on the sky. An angle works too");
  table.add("--width-z", TERAVOX_FIELD(width_z), syntax::quantity("CHANNELS"),
            "The odd width of a boxcar along z. A spectral width takes the nearest");
  table.add("--hanning", TERAVOX_FIELD(hanning), syntax::flag(),
            "Weights of 1/4, 1/2 and 1/4 along z");
  table.add("--weights-z", TERAVOX_FIELD(weights_z), syntax::numbers("W,...", 0),
            "Convolve along z with this odd number of weights, divided by their sum");
  table.add("--to-beam", TERAVOX_FIELD(to_beam), target_beam_syntax(),
            "Give every channel this beam, or the smallest that encloses them all");
  table.add("--pad-zeros", TERAVOX_FIELD(pads_with_zeros), syntax::flag(),
            "Count voxels beyond the box as 0 (default: leave them out)");
  add_derived_cube_options(table);
}

const OptionsRegistration smooth_options("smooth", add_smooth);

}  // namespace
}  // namespace teravox
