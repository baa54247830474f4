// teravox moment

#include "common/protocol/operations/moment.pb.h"
#include "viewer/cli/correlation_report.hpp"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Moment final : public RequestCommand<wire::MomentRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::fits}, "The .fits file to write");
  }

  void answer(const Invocation& invocation, Report& report) override {
    const auto moment = fetch_image<wire::MomentReply>(service_, request_, output_, invocation);
    report.set("pixels", moment.pixels());
    report.line("pixels", count_text(moment.pixels()) + " have a value");
    report_frame(moment.frame(), report);
    if (request_.errors().wanted()) report_correlation(moment.channel_correlation(), report);
    service_.add_timing(report);
  }
};

const CommandRegistration<Moment> moment_command(
    {100, "moment", "A map of integrated intensity, velocity, dispersion or peak",
     "teravox moment cube.fits --order 1 --sigma-clip 4 -o velocity.fits"});

}  // namespace
}  // namespace teravox
