// teravox noise

#include "common/geometry/box.hpp"
#include "common/protocol/operations/noise.pb.h"
#include "viewer/cli/analysis_options.hpp"
#include "viewer/cli/image_result.hpp"
#include "viewer/options/cube_options.hpp"

namespace teravox {
namespace {

class Noise final : public Command {
 public:
  void declare(Options& options) override {
    declare_noise(options, *request_.mutable_noise());
    output_.declare(options, {Format::fits},
                    "The map: sigma, then the extensions CENTER and COUNT");
    declare_cube(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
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

 private:
  wire::NoiseRequest request_;
  OutputOptions output_;
  ServiceLink service_;
};

const CommandRegistration<Noise> noise_command(
    {70, "noise", "The mini-map: the local noise, cell by cell",
     "teravox noise cube.fits --cell 30,30,30 -o noise.fits"});

}  // namespace
}  // namespace teravox
