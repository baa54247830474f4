// teravox pv

#include "common/protocol/operations/pv.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Pv final : public RequestCommand<wire::PvRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::fits}, "The .fits file to write");
  }

  void answer(const Invocation& invocation, Report& report) override {
    if (!request_.has_start() && !request_.has_slit() && request_.region().empty())
      throw usage_error(
          "--from is needed, with --to, to lay the path; or give --center, --angle and --length, "
          "or --region");
    const auto pv = fetch_image<wire::PvReply>(service_, request_, output_, invocation);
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
};

const CommandRegistration<Pv> pv_command(
    {90, "pv", "A position-velocity diagram along a path on the sky",
     "teravox pv cube.fits --from 20,35 --to 110,40 --width 3 -o pv.fits"});

}  // namespace
}  // namespace teravox
