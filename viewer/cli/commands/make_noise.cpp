// teravox make-noise

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/protocol/operations/make_noise.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class MakeNoise final : public RequestCommand<wire::MakeNoiseRequest> {
  [[nodiscard]] bool needs_a_running_service() const override { return true; }

  void answer(const Invocation& invocation, Report& report) override {
    request_.set_history(invocation.command_line);
    const Index bytes = service_.call<wire::MakeNoiseReply>(request_, report).bytes();
    report.set("shape", Json::list(request_.shape()));
    report.set("bytes", bytes);
    const auto& shape = request_.shape();
    report.line("shape", fmt::format("{} voxels, {}", shape_text({shape[0], shape[1], shape[2]}),
                                     size_text(static_cast<double>(bytes))));
    report_kept(request_.keep_as(), report);
    service_.add_timing(report);
  }
};

const CommandRegistration<MakeNoise> make_noise_command(
    {810, "make-noise", "Fill a running service's memory with a cube of noise, to time it",
     "teravox make-noise --shape 2400,2400,2400 --as noise --server run.url"});

}  // namespace
}  // namespace teravox
