// teravox moment

#include "common/protocol/operations/moment.pb.h"
#include "viewer/cli/analysis_options.hpp"
#include "viewer/cli/image_result.hpp"
#include "viewer/options/cube_options.hpp"

namespace teravox {
namespace {

using wire::MomentRequest;

class Moment final : public Command {
 public:
  void declare(Options& options) override {
    options.choice<MomentRequest::Order>(
        "--order",
        {{"0", MomentRequest::INTEGRAL},
         {"1", MomentRequest::MEAN},
         {"2", MomentRequest::DISPERSION},
         {"peak", MomentRequest::PEAK}},
        "The integral (default), the weighted mean, the dispersion, or the greatest value",
        [this](auto order) { request_.set_order(order); });
    options.value("--above", "V", "Only voxels greater than V",
                  [this](const std::string& text) { request_.set_above(read_number(text)); });
    clip_.declare(options, "Only voxels of at least T times the local noise");
    declare_spectral(options, *request_.mutable_spectral_type(),
                     "vrad for a frequency with a rest frequency, else the cube's own");
    output_.declare(options, {Format::fits}, "The .fits file to write");
    declare_cube(options, *request_.mutable_cube());
    declare_mask(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    if (const auto clip = clip_.settings()) {
      if (request_.has_above()) throw usage_error("give --above or --sigma-clip, not both");
      *request_.mutable_clip() = *clip;
    }
    Report& report = invocation.report;
    const auto moment = fetch_image<wire::MomentReply>(service_, request_, output_, invocation);
    report.set("pixels", moment.pixels());
    report.line("pixels", count_text(moment.pixels()) + " have a value");
    report_frame(moment.frame(), report);
    service_.add_timing(report);
  }

 private:
  MomentRequest request_;
  ClipOptions clip_;
  OutputOptions output_;
  ServiceLink service_;
};

const CommandRegistration<Moment> moment_command(
    {100, "moment", "A map of integrated intensity, velocity, dispersion or peak",
     "teravox moment cube.fits --order 1 --sigma-clip 4 -o velocity.fits"});

}  // namespace
}  // namespace teravox
