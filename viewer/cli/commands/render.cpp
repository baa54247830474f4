// teravox render

#include "common/protocol/operations/render.pb.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/stopwatch.hpp"
#include "common/commands/render_choices.hpp"
#include "common/formats/images/fits_writer.hpp"
#include "common/formats/images/png_writer.hpp"
#include "common/protocol/compression.hpp"
#include "viewer/cli/frame_names.hpp"
#include "viewer/cli/progress_bar.hpp"
#include "viewer/cli/request_command.hpp"
#include "viewer/files/image_file.hpp"

namespace teravox {
namespace {

using wire::Display;
using wire::RenderRequest;

void write_frame(OutputFile& file, Format format, const wire::RenderReply& frame,
                 const Invocation& invocation) {
  const Index width = frame.camera().width();
  const Index height = frame.camera().height();
  if (format == Format::png) {
    file.write(encode_png(frame.pixels(), static_cast<int>(width), static_cast<int>(height)));
    file.commit();
    return;
  }
  FitsWriter fits(file);
  fits.begin_image({width, height},
                   with_history(HeaderCards(frame.fits_cards()), invocation.command_line));
  fits.write_native(frame.pixels());
  fits.commit();
}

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
  if (display.range_size() == 2) {
    report.set("range", Json::list(display.range()));
    report.set("stretch", stretch_syntax().write(display.stretch()).value_or("unknown"));
    report.set("colormap", display.colour_map());
    report.line("range", fmt::format("{} to {}, {}, {}", number_text(display.range(0)),
                                     quantity_text(display.range(1), frame.unit()),
                                     stretch_syntax().write(display.stretch()).value_or("unknown"),
                                     display.colour_map()));
  }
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
  void declare_own(Options& options) override {
    options.value("--orbit", "N",
                  "N frames around y. -o f%03d.png keeps them; without -o they are only timed",
                  [this](const std::string& text) {
                    orbit_ = static_cast<int>(read_integer(text, 1, 1'000'000));
                  });
    output_.declare(options, {Format::png, Format::fits},
                    "A .png picture, or for mip a .fits of the values");
  }

  void answer(const Invocation& invocation, Report& report) override {
    settle_mode(report);
    const int frames = std::max(1, orbit_);
    // Trying every name first means that a file in the way stops the orbit before it starts.
    for (int number = 0; number < frames && !output_.path.empty(); ++number) open_frame(number);
    if (!service_.connection(report).is_loopback() && !given_.contains("--encoding"))
      request_.set_encoding(RenderRequest::ZSTD);
    const double first_azimuth = request_.camera().azimuth_deg();
    std::vector<double> frame_ms;
    Json cast_ms = Json::list();
    Json composite_ms = Json::list();
    Json composited_bytes = Json::list();
    ProgressBar bar;
    for (int number = 0; number < frames; ++number) {
      request_.mutable_camera()->set_azimuth_deg(first_azimuth + 360.0 * number / frames);
      const Stopwatch stopwatch;
      const wire::RenderReply frame = fetch_frame(report);
      frame_ms.push_back(1e3 * stopwatch.seconds());
      cast_ms.add(1e3 * frame.cast_seconds());
      composite_ms.add(1e3 * frame.composite_seconds());
      composited_bytes.add(frame.composited_bytes());
      if (!output_.path.empty())
        write_frame(*open_frame(number), output_.format, frame, invocation);
      if (number == 0) describe(frame, report);
      *request_.mutable_display() = frame.display();
      if (frames > 1) bar.show("orbit", (number + 1.0) / frames);
    }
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
    if (output_.path.empty() && orbit_ == 0)
      throw usage_error("-o is needed, to name the picture; or use --orbit to time frames only");
    if (orbit_ > 1 && !output_.path.empty() && !frame_name(output_.path, 0))
      throw usage_error("-o needs a place for the frame's number, as in f%03d.png");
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

  std::unique_ptr<OutputFile> open_frame(int number) const {
    const std::string path =
        orbit_ > 0 ? frame_name(output_.path, number).value_or(output_.path) : output_.path;
    return std::make_unique<OutputFile>(path, output_.overwrite);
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

  int orbit_ = 0;
};

const CommandRegistration<Render> render_command(
    {50, "render", "A volume rendering, from any side",
     "teravox render cube.fits --mode tf --azimuth 30 -o galaxy.png"});

}  // namespace
}  // namespace teravox
