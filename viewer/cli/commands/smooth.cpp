// teravox smooth

#include <fmt/format.h>

#include "common/protocol/operations/smooth.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Smooth final : public DerivedCubeCommand<wire::SmoothRequest, wire::SmoothReply> {
  void describe(const wire::SmoothReply& smoothed, Report& report) const override {
    report.set("fwhm_pixels", Json::list(smoothed.fwhm_pixels()));
    report.set("width_channels", smoothed.width_channels());
    report.set("hanning", smoothed.hanning());
    const char* const along_z = request_.weights_z().empty() ? "boxcar" : "weights";
    report.line("kernel",
                fmt::format("FWHM {:.4g} x {:.4g} pixels, {} {}", smoothed.fwhm_pixels(0),
                            smoothed.fwhm_pixels(1), smoothed.hanning() ? "Hanning" : along_z,
                            smoothed.width_channels()));
    report.set("beam", Json());
    if (smoothed.beam_size() == 3) {
      report.set("beam", Json::object({{"major", smoothed.beam(0)},
                                       {"minor", smoothed.beam(1)},
                                       {"pa", smoothed.beam(2)}}));
      report.line("beam", fmt::format("{:.4g} x {:.4g} arcsec at {:.4g} deg", smoothed.beam(0),
                                      smoothed.beam(1), smoothed.beam(2)));
    }
    report.set("gain", smoothed.gain());
    if (smoothed.gain() != 1)
      report.line("gain", number_text(smoothed.gain()) + ", the new beam's area over the old");
  }
};

const CommandRegistration<Smooth> smooth_command(
    {110, "smooth", "Smooth into a new cube, conserving flux",
     "teravox smooth cube.fits --fwhm-xy 3 --width-z 7 --as soft --server run.url"});

}  // namespace
}  // namespace teravox
