// teravox make-noise

#include <fmt/core.h>

#include "common/base/text.hpp"
#include "common/protocol/operations/make_noise.pb.h"
#include "viewer/cli/command.hpp"
#include "viewer/cli/service_link.hpp"
#include "viewer/options/quantities.hpp"

namespace teravox {
namespace {

class MakeNoise final : public Command {
 public:
  void declare(Options& options) override {
    options.value("--shape", "X,Y,Z", "Default 256,256,256",
                  [this](const std::string& text) { shape_ = read_counts(text); });
    options.value(
        "--as", "NAME", "Keep the cube in the service, as @NAME (default: noise)",
        [this](const std::string& text) { name_ = text.substr(text.starts_with('@') ? 1 : 0); });
    options.flag("--overwrite", overwrite_, "Replace a cube of that name");
    service_.declare_running_only(options);
  }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
    wire::MakeNoiseRequest request;
    for (const int axis : memory_order) request.add_shape(shape_[axis]);
    request.set_keep_as(name_);
    request.set_overwrite(overwrite_);
    request.set_history(invocation.command_line);
    const Index bytes = service_.call<wire::MakeNoiseReply>(request, report).bytes();
    report.set("shape", Json::list(request.shape()));
    report.set("bytes", bytes);
    report.set("name", '@' + name_);
    report.line("shape", fmt::format("{} voxels, {}", shape_text(shape_),
                                     size_text(static_cast<double>(bytes))));
    report.line("kept", '@' + name_);
    service_.add_timing(report);
  }

 private:
  Voxel shape_{256, 256, 256};
  std::string name_ = "noise";
  bool overwrite_ = false;
  ServiceLink service_;
};

const CommandRegistration<MakeNoise> make_noise_command(
    {810, "make-noise", "Fill a running service's memory with a cube of noise, to time it",
     "teravox make-noise --shape 2400,2400,2400 --as noise --server run.url"});

}  // namespace
}  // namespace teravox
