// teravox fit

#include <fmt/format.h>

#include "common/protocol/operations/fit.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Fit final : public RequestCommand<wire::FitRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::fits}, "The .fits file to write");
  }

  void answer(const Invocation& invocation, Report& report) override {
    ImageFile maps(output_.open(), invocation.command_line);
    const auto fit = service_.call<wire::FitReply>(
        request_, report, [&](const std::string& part) { maps.take(part); });
    maps.commit();
    report.set("shape", Json::list(fit.shape()));
    report.set("components", fit.components());
    report.set("fitted", fit.fitted());
    report.line("fitted", fmt::format("{} of {} spectra", count_text(fit.fitted()),
                                      count_text(fit.shape(0) * fit.shape(1))));
    report.quantity("sigma", fit.sigma(), maps.cards().text("BUNIT"));
    report_frame(fit.frame(), report);
    output_.report_written(report);
    service_.add_timing(report);
  }
};

const CommandRegistration<Fit> fit_command(
    {102, "fit", "Fit Gaussians to each spectrum",
     "teravox fit cube.fits --components 2 --min-snr 8 -o fit.fits"});

}  // namespace
}  // namespace teravox
