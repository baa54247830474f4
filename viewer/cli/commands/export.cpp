// teravox export

#include "common/protocol/operations/export.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Export final : public RequestCommand<wire::ExportRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::fits}, "The .fits file to write on this machine");
  }

  void answer(const Invocation& invocation, Report& report) override {
    if (output_.path.empty() == request_.service_path().empty())
      throw usage_error("give either -o or --on-service, to name the file to write");
    if (request_.service_path().empty()) {
      fetch_image<wire::ExportReply>(service_, request_, output_, invocation);
    } else {
      request_.set_overwrite(output_.overwrite);
      request_.set_history(invocation.command_line);
      const auto written = service_.call<wire::ExportReply>(request_, report);
      report.set("shape", Json::list(written.shape()));
      report.set("unit", written.unit());
      report.set("output", written.service_path());
      report.line("wrote", written.service_path() + ", on the service's side");
    }
    service_.add_timing(report);
  }
};

const CommandRegistration<Export> export_command(
    {120, "export", "Write a cube, a box of it, or a derived cube as FITS",
     "teravox export @soft --box :,:,1100km/s~1400km/s -o part.fits --server run.url"});

}  // namespace
}  // namespace teravox
