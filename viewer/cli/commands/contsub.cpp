// teravox contsub

#include <fmt/format.h>

#include "common/protocol/operations/contsub.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Contsub final : public DerivedCubeCommand<wire::ContsubRequest, wire::ContsubReply> {
  void declare_own(Options& options) override {
    DerivedCubeCommand::declare_own(options);
    options.value("--continuum-out", "FILE", "Write the polynomials to this .fits file",
                  store_text(continuum_path_));
  }

  void answer(const Invocation& invocation, Report& report) override {
    if (continuum_path_.empty()) return DerivedCubeCommand::answer(invocation, report);
    if (!output_.path.empty() && is_same_file(output_.path, continuum_path_))
      throw usage_error("-o and --continuum-out name the same file");
    // The subtracted cube may replace the input, so the continuum comes first. Its file gets its
    // name only once the rest has worked.
    if (!output_.path.empty()) static_cast<void>(output_.open());
    ImageFile continuum(std::make_unique<OutputFile>(continuum_path_, output_.overwrite),
                        invocation.command_line);
    wire::ContsubRequest request = request_;
    request.clear_keep_as();
    request.set_gives_continuum(true);
    request.set_send_cube(true);
    const auto fitted = service_.call<wire::ContsubReply>(
        request, report, [&](const std::string& part) { continuum.take(part); });
    if (output_.path.empty() && request_.keep_as().empty()) {
      describe(fitted, report);
      service_.add_timing(report);
    } else {
      DerivedCubeCommand::answer(invocation, report);
    }
    continuum.commit();
    report.set("continuum_output", continuum_path_);
    report.line("continuum", continuum_path_);
  }

  void describe(const wire::ContsubReply& fitted, Report& report) const override {
    report.set("order", fitted.order());
    report.set("fitted_channels",
               fitted.has_fitted_channels() ? Json(fitted.fitted_channels()) : Json());
    report.line("fit", fmt::format("order {}, {}", fitted.order(),
                                   fitted.has_fitted_channels()
                                       ? "to " + count_text(fitted.fitted_channels()) + " channels"
                                       : "without each spectrum's lines"));
  }

  std::string continuum_path_;
};

const CommandRegistration<Contsub> contsub_command(
    {105, "contsub", "Subtract a polynomial continuum from each spectrum",
     "teravox contsub cube.fits --order 1 --exclude 900km/s~1300km/s -o line.fits"});

}  // namespace
}  // namespace teravox
