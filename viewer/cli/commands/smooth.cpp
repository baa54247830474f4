// teravox smooth

#include <fmt/format.h>

#include "common/protocol/operations/smooth.pb.h"
#include "viewer/cli/image_result.hpp"
#include "viewer/options/cube_options.hpp"
#include "viewer/options/quantities.hpp"

namespace teravox {
namespace {

void describe(const wire::SmoothReply& smoothed, Report& report) {
  report.set("shape", Json::list(smoothed.shape()));
  report.set("unit", smoothed.unit());
  report.set("fwhm_pixels", Json::list(smoothed.fwhm_pixels()));
  report.set("width_channels", smoothed.width_channels());
  report.line("kernel",
              fmt::format("FWHM {:.4g} x {:.4g} pixels, boxcar {}", smoothed.fwhm_pixels(0),
                          smoothed.fwhm_pixels(1), smoothed.width_channels()));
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

class Smooth final : public Command {
 public:
  void declare(Options& options) override {
    options.value(
        "--fwhm-xy", "PIXELS", "The FWHM of a Gaussian on the sky. An angle works too",
        [this](const std::string& text) { *request_.mutable_fwhm_xy() = read_quantity(text); });
    options.value(
        "--width-z", "CHANNELS",
        "The odd width of a boxcar along z. A spectral width takes the nearest",
        [this](const std::string& text) { *request_.mutable_width_z() = read_quantity(text); });
    options.value("--as", "NAME", "Keep the result in the service, as @NAME",
                  [this](const std::string& text) {
                    request_.set_keep_as(text.substr(text.starts_with('@') ? 1 : 0));
                  });
    output_.declare(options, {Format::fits}, "Write the result to this .fits file");
    declare_cube(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
    const bool keeps = !request_.keep_as().empty();
    if (keeps && service_.is_private()) {
      if (output_.path.empty())
        throw usage_error(
            "--as keeps a cube in a running service; give --server, or -o to write a file");
      report.warn("--as has no use without --server, since this service ends with the command");
    }
    request_.set_overwrite(output_.overwrite);
    request_.set_send_cube(!output_.path.empty());
    request_.set_history(invocation.command_line);
    describe(request_.send_cube()
                 ? fetch_image<wire::SmoothReply>(service_, request_, output_, invocation)
                 : service_.call<wire::SmoothReply>(request_, report),
             report);
    if (keeps) {
      report.set("name", '@' + request_.keep_as());
      report.line("kept", '@' + request_.keep_as());
    }
    service_.add_timing(report);
  }

 private:
  wire::SmoothRequest request_;
  OutputOptions output_;
  ServiceLink service_;
};

const CommandRegistration<Smooth> smooth_command(
    {110, "smooth", "Smooth into a new cube, conserving flux",
     "teravox smooth cube.fits --fwhm-xy 3 --width-z 7 --as soft --server run.url"});

}  // namespace
}  // namespace teravox
