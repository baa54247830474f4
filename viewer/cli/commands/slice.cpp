// teravox slice

#include "common/protocol/operations/slice.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Slice final : public RequestCommand<wire::SliceRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::fits}, "The .fits file to write");
  }

  void answer(const Invocation& invocation, Report& report) override {
    const auto slice = fetch_image<wire::SliceReply>(service_, request_, output_, invocation);
    report.count("index", slice.index());
    if (slice.has_spectral()) {
      const DisplayUnit unit = DisplayUnit::of(slice.frame().type(), slice.spectral());
      report.set("spectral", slice.spectral());
      report.line("at", unit.number(slice.spectral()) + ' ' + unit.name);
    }
    report_frame(slice.frame(), report);
    service_.add_timing(report);
  }
};

const CommandRegistration<Slice> slice_command(
    {80, "slice", "One plane of a cube",
     "teravox slice cube.fits --axis z --index 1200km/s -o channel.fits"});

}  // namespace
}  // namespace teravox
