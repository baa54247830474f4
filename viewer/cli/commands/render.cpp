// teravox render

#include "common/protocol/operations/render.pb.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/stopwatch.hpp"
#include "common/commands/render_choices.hpp"
#include "common/protocol/compression.hpp"
#include "viewer/cli/frame_output.hpp"
#include "viewer/cli/progress_bar.hpp"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

using wire::Display;
using wire::RenderRequest;

void describe(const wire::RenderReply& frame, Report& report) {
  const wire::CameraSettings& camera = frame.camera();
  const Display& display = frame.display();
  report.set("unit", frame.unit());
  report.set("quality", quality_syntax().write(frame.quality()).value_or("unknown"));
  if (frame.has_rough_fraction()) {
    report.set("rough_fraction", frame.rough_fraction());
    report.warn(fmt::format(
        "this is a rough picture from {:.0f}% of the channels, so sources may be missing; run "
        "`teravox stats` first, on a running service or with --summary-cache",
        100 * frame.rough_fraction()));
  }
  report.set("compositor", compositor_syntax().write(frame.compositor()).value_or("unknown"));
  report.set("size", Json::list(std::array{camera.width(), camera.height()}));
  report.set("scale", camera.scale());
  report.set("z_scale", camera.z_scale());
  report.line("view", fmt::format("{}x{} pixels, scale {:.4g}, z-scale {:.4g}", camera.width(),
                                  camera.height(), camera.scale(), camera.z_scale()));
  report_display(display, frame.unit(), report);
  Json points = Json::list();
  for (const wire::ColourPoint& point : display.transfer_function()) {
    points.add(
        Json::object({{"value", point.value()},
                      {"color", Json::list(std::array{point.red(), point.green(), point.blue()})},
                      {"opacity", point.opacity()}}));
  }
  if (!display.transfer_function().empty()) report.set("tf", Json::object({{"points", points}}));
}

class Render final : public RequestCommand<RenderRequest> {
  void declare_own(Options& options) override { frames_.declare(options, output_); }

  void answer(const Invocation& invocation, Report& report) override {
    settle_mode(report);
    frames_.begin(output_, request_, service_, report);
    const int frames = frames_.count();
    const std::optional<Range>& steps = frames_.steps();
    if (steps) settle_one_look(*steps, report);
    if (!service_.connection(report).is_loopback() && !given_.contains("--encoding"))
      request_.set_encoding(RenderRequest::ZSTD);
    const double first_azimuth = request_.camera().azimuth_deg();
    std::vector<double> frame_ms;
    Json cast_ms = Json::list();
    Json composite_ms = Json::list();
    Json composited_bytes = Json::list();
    ProgressBar bar;
    for (int number = 0; number < frames; ++number) {
      if (steps) {
        request_.mutable_cube()->set_time(steps->begin + number);
      } else {
        request_.mutable_camera()->set_azimuth_deg(first_azimuth + 360.0 * number / frames);
      }
      const Stopwatch stopwatch;
      const wire::RenderReply frame = fetch_frame(report);
      frame_ms.push_back(1e3 * stopwatch.seconds());
      cast_ms.add(1e3 * frame.cast_seconds());
      composite_ms.add(1e3 * frame.composite_seconds());
      composited_bytes.add(frame.composited_bytes());
      if (number == 0) describe(frame, report);
      frames_.write(number, request_, frame, invocation);
      *request_.mutable_display() = frame.display();
      if (frames > 1) bar.show(steps ? "steps" : "orbit", (number + 1.0) / frames);
    }
    frames_.finish();
    report.set("frame_ms", Json::list(frame_ms));
    report.set("cast_ms", std::move(cast_ms));
    report.set("composite_ms", std::move(composite_ms));
    report.set("composited_bytes", std::move(composited_bytes));
    std::ranges::sort(frame_ms);
    if (frames > 1)
      report.line("frames", fmt::format("{}, with quartiles of {:.1f}, {:.1f} and {:.1f} ms",
                                        frames, frame_ms[frames / 4], frame_ms[frames / 2],
                                        frame_ms[3 * frames / 4]));
    output_.report_written(report);
    service_.add_timing(report);
  }

  void settle_mode(Report& report) {
    const bool has_function = !request_.display().transfer_function().empty();
    if (request_.mode() != RenderRequest::TRANSFER_FUNCTION) {
      if (has_function) throw usage_error("--tf does not go with --mode mip");
      if (output_.format == Format::fits) request_.set_mode(RenderRequest::MAXIMUM_VALUES);
    } else if (output_.format == Format::fits) {
      throw usage_error(
          "--mode tf makes colours, which need a .png; FITS holds the values of --mode mip");
    }
    if (has_function && (given_.contains("--range") || given_.contains("--stretch") ||
                         given_.contains("--colormap")))
      report.warn("--range, --stretch and --colormap are ignored with --tf");
  }

  /// Takes a range that spans the looks of a few steps, so that a source which brightens stays in
  /// it.
  void settle_one_look(Range steps, Report& report) {
    const Display& given = request_.display();
    if (request_.mode() == RenderRequest::MAXIMUM_VALUES || !given.range().empty() ||
        !given.transfer_function().empty())
      return;
    // These frames are only asked for their looks.
    RenderRequest probe = request_;
    probe.set_preview(1'000'000);
    probe.clear_camera();
    probe.mutable_camera()->set_width(16);
    probe.mutable_camera()->set_height(16);
    const Index probes = lesser<Index>(5, steps.size());
    Display look;
    bool is_featureless = true;
    for (Index index = 0; index < probes; ++index) {
      probe.mutable_cube()->set_time(steps.begin +
                                     index * (steps.size() - 1) / greater<Index>(1, probes - 1));
      const auto frame = service_.call<wire::RenderReply>(probe, report);
      const Display& own = frame.display();
      if (is_featureless) {
        look = own;
        is_featureless = frame.is_featureless();
      } else if (!frame.is_featureless()) {
        const double low = lesser(look.range(0), own.range(0));
        if (own.range(1) > look.range(1)) look = own;
        look.set_range(0, low);
      }
    }
    look.clear_transfer_function();
    *request_.mutable_display() = look;
  }

  wire::RenderReply fetch_frame(Report& report) {
    auto frame = service_.call<wire::RenderReply>(request_, report);
    const auto bytes =
        static_cast<std::size_t>(frame.camera().width() * frame.camera().height() *
                                 (request_.mode() == RenderRequest::MAXIMUM_VALUES ? 4 : 3));
    if (request_.encoding() == RenderRequest::ZSTD)
      frame.set_pixels(decompress(frame.pixels(), bytes));
    if (frame.pixels().size() != bytes) throw damaged_frame();
    return frame;
  }

  FrameOutput frames_;
};

const CommandRegistration<Render> render_command(
    {50, "render", "A volume rendering, from any side",
     "teravox render cube.fits --mode tf --azimuth 30 -o galaxy.png"});

}  // namespace
}  // namespace teravox
