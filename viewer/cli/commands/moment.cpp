// teravox moment

#include "common/protocol/boxes.hpp"
#include "common/protocol/operations/moment.pb.h"
#include "viewer/cli/correlation_report.hpp"
#include "viewer/cli/figure_images.hpp"
#include "viewer/cli/figure_output.hpp"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Moment final : public RequestCommand<wire::MomentRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::fits, Format::png, Format::pdf, Format::svg},
                    "The .fits file to write, or a .png, .pdf or .svg figure");
    figure_.declare(options, FigureOutput::Kind::map);
  }

  void answer(const Invocation& invocation, Report& report) override {
    const auto moment = figure_.begin(output_) ? draw(report)
                                               : fetch_image<wire::MomentReply>(
                                                     service_, request_, output_, invocation);
    report.set("pixels", moment.pixels());
    report.line("pixels", count_text(moment.pixels()) + " have a value");
    report_frame(moment.frame(), report);
    if (request_.errors().wanted()) report_correlation(moment.channel_correlation(), report);
    service_.add_timing(report);
  }

  wire::MomentReply draw(Report& report) {
    wire::FigureOrder& order = figure_.order;
    HeaderCards cards;
    auto reply = figure_.fetch<wire::MomentReply>(service_, request_, cards, report);
    wire::BinnedImage& image = *order.mutable_images(0);
    const Box box = box_in(order.header().selected());
    set_extent(image, {box.along(x_axis), box.along(y_axis)}, {reply.bin(), reply.bin()});
    order.set_unit(cards.text("BUNIT"));
    // The map has one beam, whatever its channels have.
    order.mutable_header()->clear_beams();
    for (const char* key : {"BMAJ", "BMIN", "BPA"})
      order.mutable_header()->add_beams(cards.number(key).value_or(0));
    *order.mutable_moment()->mutable_request() = request_;
    *order.mutable_moment()->mutable_reply() = reply;
    fetch_contours(service_, figure_.contour_path, request_.cube().time(), request_.longest_side(),
                   order, report);
    figure_.finish(output_, report);
    return reply;
  }

  FigureOutput figure_;
};

const CommandRegistration<Moment> moment_command(
    {100, "moment", "A map of integrated intensity, velocity, dispersion or peak",
     "teravox moment cube.fits --order 1 --sigma-clip 4 -o velocity.fits"});

}  // namespace
}  // namespace teravox
