// teravox slice

#include "common/protocol/operations/slice.pb.h"
#include "viewer/cli/image_result.hpp"
#include "viewer/options/cube_options.hpp"
#include "viewer/options/quantities.hpp"

namespace teravox {
namespace {

class Slice final : public Command {
 public:
  void declare(Options& options) override {
    request_.set_axis(2);
    options.choice<unsigned>("--axis", {{"x", 0}, {"y", 1}, {"z", 2}},
                             "The axis that is held fixed (default z, for a channel map)",
                             [this](unsigned axis) { request_.set_axis(axis); });
    options.value(
        "--index", "I", "The plane, or the world coordinate nearest to it",
        [this](const std::string& text) { *request_.mutable_index() = read_quantity(text); });
    output_.declare(options, {Format::fits}, "The .fits file to write");
    declare_cube(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    if (!request_.has_index()) throw usage_error("--index is needed, to choose the plane");
    Report& report = invocation.report;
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

 private:
  wire::SliceRequest request_;
  OutputOptions output_;
  ServiceLink service_;
};

const CommandRegistration<Slice> slice_command(
    {80, "slice", "One plane of a cube",
     "teravox slice cube.fits --axis z --index 1200km/s -o channel.fits"});

}  // namespace
}  // namespace teravox
