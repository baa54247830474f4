// teravox render

#include "common/protocol/operations/render.pb.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/stopwatch.hpp"
#include "common/formats/images/fits_writer.hpp"
#include "common/formats/images/png_writer.hpp"
#include "common/protocol/colour_points.hpp"
#include "common/protocol/compression.hpp"
#include "common/rendering/colour_map.hpp"
#include "viewer/cli/analysis_options.hpp"
#include "viewer/cli/frame_names.hpp"
#include "viewer/cli/output_options.hpp"
#include "viewer/cli/progress_bar.hpp"
#include "viewer/cli/service_link.hpp"
#include "viewer/files/image_file.hpp"
#include "viewer/options/cube_options.hpp"
#include "viewer/files/transfer_function_file.hpp"

namespace teravox {
namespace {

using wire::Display;
using wire::RenderRequest;

const Options::Choices<Display::Stretch> stretches{{"linear", Display::LINEAR},
                                                   {"sqrt", Display::SQRT},
                                                   {"log", Display::LOG},
                                                   {"asinh", Display::ASINH}};
const Options::Choices<RenderRequest::Compositor> compositors{
    {"auto", RenderRequest::AUTO},
    {"server", RenderRequest::SERVER},
    {"direct-send", RenderRequest::DIRECT_SEND},
    {"binary-swap", RenderRequest::BINARY_SWAP},
    {"smc-bs", RenderRequest::SMC_BS},
    {"bs-bt", RenderRequest::BS_BT}};

template <class T>
std::string name_of(const Options::Choices<T>& choices, T value) {
  const auto found = std::ranges::find(choices, value, &std::pair<std::string, T>::second);
  return found == choices.end() ? "unknown" : found->first;
}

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
  report.set("compositor", name_of(compositors, frame.compositor()));
  report.set("size", Json::list(std::array{camera.width(), camera.height()}));
  report.set("scale", camera.scale());
  report.set("z_scale", camera.z_scale());
  report.line("view", fmt::format("{}x{} pixels, scale {:.4g}, z-scale {:.4g}", camera.width(),
                                  camera.height(), camera.scale(), camera.z_scale()));
  if (display.range_size() == 2) {
    report.set("range", Json::list(display.range()));
    report.set("stretch", name_of(stretches, display.stretch()));
    report.set("colormap", display.colour_map());
    report.line("range", fmt::format("{} to {}, {}, {}", number_text(display.range(0)),
                                     quantity_text(display.range(1), frame.unit()),
                                     name_of(stretches, display.stretch()), display.colour_map()));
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

class Render final : public Command {
 public:
  void declare(Options& options) override {
    Display& display = *request_.mutable_display();
    output_.declare(options, {Format::png, Format::fits},
                    "A .png picture, or for mip a .fits of the values");
    options.choice<bool>("--mode", {{"mip", false}, {"tf", true}},
                         "Maximum intensity (default), or emission and absorption",
                         [this](bool by_function) { by_function_ = by_function; });
    options.value("--tf", "FILE", "A transfer function, as JSON (default: from the noise)",
                  store_text(function_file_));
    options.value("--range", "LO,HI",
                  "The values at the ends of the colour map (default: from the noise)",
                  [&display](const std::string& text) {
                    for (const double end : read_numbers(text, 2)) display.add_range(end);
                  });
    options.choice<Display::Stretch>("--stretch", stretches,
                                     "Default: from the noise, or linear with --range",
                                     [&display](auto stretch) { display.set_stretch(stretch); });
    Options::Choices<std::string> maps;
    for (const std::string& name : ColourMap::names()) maps.emplace_back(name, name);
    options.choice<std::string>("--colormap", maps, "Default: inferno",
                                store_text(*display.mutable_colour_map()));
    options.value("--orbit", "N",
                  "N frames around y. -o f%03d.png keeps them; without -o they are only timed",
                  [this](const std::string& text) {
                    orbit_ = static_cast<int>(read_integer(text, 1, 1'000'000));
                  });
    options.value(
        "--preview", "K", "Every K-th row and channel only: fast, and may miss a compact source",
        [this](const std::string& text) {
          request_.set_preview(static_cast<std::uint32_t>(read_integer(text, 1, 1'000'000)));
        });
    options.choice<RenderRequest::Compositor>(
        "--compositor", compositors, "How the clients' sub-frames merge. The picture is the same",
        [this](auto compositor) { request_.set_compositor(compositor); });
    options.choice<RenderRequest::Encoding>(
        "--encoding", {{"raw", RenderRequest::RAW}, {"zstd", RenderRequest::ZSTD}},
        "Of frames on the network; both are lossless (default: raw on loopback)",
        [this](auto encoding) { encoding_ = encoding; });
    clip_.declare(options, "Show (value - centre) / sigma of the local noise, and nothing below T");
    declare_camera(options, *request_.mutable_camera());
    declare_cube(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
    settle_mode(report);
    if (const auto clip = clip_.settings()) *request_.mutable_clip() = *clip;
    const int frames = std::max(1, orbit_);
    // Trying every name first means that a file in the way stops the orbit before it starts.
    for (int number = 0; number < frames && !output_.path.empty(); ++number) open_frame(number);
    request_.set_encoding(encoding_.value_or(
        service_.connection(report).is_loopback() ? RenderRequest::RAW : RenderRequest::ZSTD));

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

 private:
  void settle_mode(Report& report) {
    if (output_.path.empty() && orbit_ == 0)
      throw usage_error("-o is needed, to name the picture; or use --orbit to time frames only");
    if (orbit_ > 1 && !output_.path.empty() && !frame_name(output_.path, 0))
      throw usage_error("-o needs a place for the frame's number, as in f%03d.png");
    if (!function_file_.empty() && by_function_ == false)
      throw usage_error("--tf does not go with --mode mip");
    if (!by_function_.value_or(!function_file_.empty())) {
      request_.set_mode(output_.format == Format::fits ? RenderRequest::MAXIMUM_VALUES
                                                       : RenderRequest::MAXIMUM_COLOURED);
      return;
    }
    if (output_.format == Format::fits)
      throw usage_error(
          "--mode tf makes colours, which need a .png; FITS holds the values of --mode mip");
    request_.set_mode(RenderRequest::TRANSFER_FUNCTION);
    if (function_file_.empty()) return;
    Display& display = *request_.mutable_display();
    if (display.ByteSizeLong() > 0)
      report.warn("--range, --stretch and --colormap are ignored with --tf");
    display.Clear();
    set_transfer_function(display, read_transfer_function(function_file_));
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

  RenderRequest request_;
  ClipOptions clip_;
  OutputOptions output_;
  std::optional<bool> by_function_;
  std::string function_file_;
  int orbit_ = 0;
  std::optional<RenderRequest::Encoding> encoding_;
  ServiceLink service_;
};

const CommandRegistration<Render> render_command(
    {50, "render", "A volume rendering, from any side",
     "teravox render cube.fits --mode tf --azimuth 30 -o galaxy.png"});

}  // namespace
}  // namespace teravox
