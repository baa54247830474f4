// teravox pv

#include "common/protocol/operations/pv.pb.h"
#include "viewer/cli/analysis_options.hpp"
#include "viewer/cli/image_result.hpp"
#include "viewer/options/cube_options.hpp"
#include "viewer/options/quantities.hpp"

namespace teravox {
namespace {

class Pv final : public Command {
 public:
  void declare(Options& options) override {
    options.value(
        "--from", "X,Y", "The start of the path on the sky",
        [this](const std::string& text) { *request_.mutable_start() = read_position(text); });
    options.value("--to", "X,Y", "Its end", [this](const std::string& text) {
      *request_.mutable_end() = read_position(text);
    });
    options.value("--samples", "N",
                  "Along it, both ends included (default: at most one pixel apart)",
                  [this](const std::string& text) {
                    request_.set_samples(read_integer(text, 2, Index{1} << 40));
                  });
    options.value(
        "--width", "W", "Average across this width (default: one pixel)",
        [this](const std::string& text) { *request_.mutable_width() = read_quantity(text); });
    declare_spectral(options, *request_.mutable_spectral_type(), "the cube's own");
    output_.declare(options, {Format::fits}, "The .fits file to write");
    declare_cube(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    if (!request_.has_start() || !request_.has_end())
      throw usage_error("--from and --to are needed, to lay the path");
    Report& report = invocation.report;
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

 private:
  wire::PvRequest request_;
  OutputOptions output_;
  ServiceLink service_;
};

const CommandRegistration<Pv> pv_command(
    {90, "pv", "A position-velocity diagram along a line on the sky",
     "teravox pv cube.fits --from 20,35 --to 110,40 --width 3 -o pv.fits"});

}  // namespace
}  // namespace teravox
