// teravox export

#include "common/protocol/operations/export.pb.h"
#include "viewer/cli/image_result.hpp"
#include "viewer/options/cube_options.hpp"

namespace teravox {
namespace {

class Export final : public Command {
 public:
  void declare(Options& options) override {
    output_.declare(options, {Format::fits}, "The .fits file to write on this machine");
    options.value(
        "--on-service", "FILE",
        "Instead, have the clients write this file in parallel, under the service's --output-root",
        store_text(*request_.mutable_service_path()));
    declare_cube(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    if (output_.path.empty() == request_.service_path().empty())
      throw usage_error("give either -o or --on-service, to name the file to write");
    Report& report = invocation.report;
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

 private:
  wire::ExportRequest request_;
  OutputOptions output_;
  ServiceLink service_;
};

const CommandRegistration<Export> export_command(
    {120, "export", "Write a cube, a box of it, or a derived cube as FITS",
     "teravox export @soft --box :,:,1100km/s~1400km/s -o part.fits --server run.url"});

}  // namespace
}  // namespace teravox
