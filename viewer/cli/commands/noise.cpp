// teravox noise

#include "common/geometry/box.hpp"
#include "common/protocol/operations/noise.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Noise final : public RequestCommand<wire::NoiseRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::fits},
                    "The map: sigma, then the extensions CENTER and COUNT");
  }

  void answer(const Invocation& invocation, Report& report) override {
    request_.set_summary_only(output_.path.empty());
    const auto noise = request_.summary_only()
                           ? service_.call<wire::NoiseReply>(request_, report)
                           : fetch_image<wire::NoiseReply>(service_, request_, output_, invocation);
    report.set("unit", noise.unit());
    report.set("grid", Json::list(noise.grid()));
    report.line("grid", shape_text({noise.grid(0), noise.grid(1), noise.grid(2)}) + " cells");
    report.count("borrowed", noise.borrowed());
    report.quantity("sigma_min", noise.sigma_min(), noise.unit());
    report.quantity("sigma_median", noise.sigma_median(), noise.unit());
    report.quantity("sigma_max", noise.sigma_max(), noise.unit());
    service_.add_timing(report);
  }
};

const CommandRegistration<Noise> noise_command(
    {70, "noise", "The mini-map: the local noise, cell by cell",
     "teravox noise cube.fits --cell 30,30,30 -o noise.fits"});

}  // namespace
}  // namespace teravox
