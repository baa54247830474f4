// teravox slice

#include "common/protocol/boxes.hpp"
#include "common/protocol/operations/slice.pb.h"
#include "viewer/cli/figure_images.hpp"
#include "viewer/cli/figure_output.hpp"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Slice final : public RequestCommand<wire::SliceRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::fits, Format::png, Format::pdf, Format::svg},
                    "The .fits file to write, or a .png, .pdf or .svg figure");
    figure_.declare(options, FigureOutput::Kind::map);
  }

  void answer(const Invocation& invocation, Report& report) override {
    const auto slice = figure_.begin(output_)
                           ? draw(report)
                           : fetch_image<wire::SliceReply>(service_, request_, output_, invocation);
    report.count("index", slice.index());
    if (slice.has_spectral()) {
      const DisplayUnit unit = DisplayUnit::of(slice.frame().type(), slice.spectral());
      report.set("spectral", slice.spectral());
      report.line("at", unit.number(slice.spectral()) + ' ' + unit.name);
    }
    report_frame(slice.frame(), report);
    service_.add_timing(report);
  }

  wire::SliceReply draw(Report& report) {
    wire::FigureOrder& order = figure_.order;
    if (request_.axis() != z_axis && (order.has_contours() || order.grid() || order.compass()))
      throw usage_error("--contours, --grid and --compass are for a map of the sky, with --axis z");
    const Index longest = figure_.pixels_across();
    figure_.read_header(service_, request_.cube(), report);
    order.mutable_slices()->set_axis(request_.axis());
    auto reply = fetch_slice(service_, request_, box_in(order.header().selected()), longest,
                             *order.add_images(), report);
    fetch_contours(service_, figure_.contour_path, request_.cube().time(), longest, order, report);
    figure_.finish(output_, report);
    return reply;
  }

  FigureOutput figure_;
};

const CommandRegistration<Slice> slice_command(
    {80, "slice", "One plane of a cube",
     "teravox slice cube.fits --axis z --index 1200km/s -o channel.fits"});

}  // namespace
}  // namespace teravox
