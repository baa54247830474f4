// teravox pv

#include "common/protocol/boxes.hpp"
#include "common/protocol/operations/pv.pb.h"
#include "viewer/cli/figure_images.hpp"
#include "viewer/cli/figure_output.hpp"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Pv final : public RequestCommand<wire::PvRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::fits, Format::png, Format::pdf, Format::svg},
                    "The .fits file to write, or a .png, .pdf or .svg figure");
    figure_.declare(options, FigureOutput::Kind::image);
  }

  void answer(const Invocation& invocation, Report& report) override {
    if (!request_.has_start() && !request_.has_slit() && request_.region().empty())
      throw usage_error(
          "--from is needed, with --to, to lay the path; or give --center, --angle and --length, "
          "or --region");
    const auto pv = figure_.begin(output_)
                        ? draw(report)
                        : fetch_image<wire::PvReply>(service_, request_, output_, invocation);
    report.set("length_pixels", pv.length_pixels());
    report.set("length_arcsec", pv.has_length_deg() ? Json(3600 * pv.length_deg()) : Json());
    report.set("width_pixels", pv.width_pixels());
    report.line(
        "length",
        quantity_text(pv.length_pixels(), "pixels") +
            (pv.has_length_deg() ? ", " + quantity_text(3600 * pv.length_deg(), "arcsec") : ""));
    report.line("width", quantity_text(pv.width_pixels(), "pixels"));
    report_frame(pv.frame(), report);
    service_.add_timing(report);
  }

  wire::PvReply draw(Report& report) {
    wire::FigureOrder& order = figure_.order;
    HeaderCards cards;
    auto reply = figure_.fetch<wire::PvReply>(service_, request_, cards, report);
    wire::BinnedImage& image = *order.mutable_images(0);
    if (reply.samples() == 0) throw Error("the service is too old to make this figure");
    set_extent(image, {Range{0, reply.samples()}, box_in(order.header().selected()).along(z_axis)},
               {reply.samples_per_bin(), reply.channels_per_bin()});
    // The reference pixel is that of the binned image, and FITS counts from 1.
    order.mutable_pv()->set_origin(
        (cards.number("CRPIX1").value_or(1) - 0.5) * static_cast<double>(image.bin(0)) - 0.5);
    *order.mutable_pv()->mutable_reply() = reply;
    figure_.finish(output_, report);
    return reply;
  }

  FigureOutput figure_;
};

const CommandRegistration<Pv> pv_command(
    {90, "pv", "A position-velocity diagram along a path on the sky",
     "teravox pv cube.fits --from 20,35 --to 110,40 --width 3 -o pv.fits"});

}  // namespace
}  // namespace teravox
