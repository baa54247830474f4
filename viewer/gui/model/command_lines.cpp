// The viewer's requests are all in voxels, so no quantity here has a unit.

#include "viewer/gui/model/command_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/base/text.hpp"
#include "common/protocol/colour_points.hpp"
#include "viewer/files/transfer_function_file.hpp"

namespace teravox::gui {
namespace {

std::string listed(const auto& quantities) {
  std::string text;
  for (const wire::Quantity& quantity : quantities)
    text += fmt::format("{}{}", text.empty() ? "" : ",", quantity.value());
  return text;
}

class Line {
 public:
  Line(const char* command, const wire::CubeRef& cube)
      : text_(fmt::format("teravox {} {}", command,
                          shell_word((cube.path().starts_with('-') ? "./" : "") + cube.path()))) {
    add("--hdu", cube.hdu()).add("--stokes", cube.stokes());
    if (cube.has_rest_frequency_hz()) add("--rest-freq", cube.rest_frequency_hz());
    if (cube.native_velocity() != wire::CubeRef::AS_IN_HEADER)
      add("--native-velocity", cube.native_velocity() == wire::CubeRef::RADIO ? "vrad" : "vopt");
    std::string box;
    for (const wire::Bounds& bounds : cube.box())
      box += fmt::format("{}{:.0f}:{:.0f}", box.empty() ? "" : ",", bounds.low().value(),
                         bounds.high().value());
    add("--box", box);
  }

  /// An empty value leaves the option out.
  Line& add(const char* option, const auto& value) {
    const std::string word = fmt::format("{}", value);
    if (!word.empty())
      text_ += fmt::format(" {}{}{}", option, word.starts_with('-') ? '=' : ' ', shell_word(word));
    return *this;
  }
  Line& add(const char* option, const wire::Position& position) {
    return add(option, listed(position.coordinates()));
  }
  Line& spectral(const std::string& type) {
    for (const char* name : {"freq", "vrad", "vopt", "wave"}) {
      if (upper_case(name) == type) add("--spectral", name);
    }
    return *this;
  }
  Line& noise(const wire::NoiseSettings& settings) {
    return add("--cell", listed(settings.cell()))
        .add("--estimator", settings.estimator() == wire::NoiseSettings::STD ? "std" : "");
  }
  Line& clip(const auto& request) {
    return request.has_clip()
               ? add("--sigma-clip", request.clip().threshold()).noise(request.clip().noise())
               : *this;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace

std::string command_line(const wire::RenderRequest& request) {
  const wire::CameraSettings& camera = request.camera();
  const wire::Display& display = request.display();
  Line line("render", request.cube());
  line.add("--azimuth", camera.azimuth_deg())
      .add("--elevation", camera.elevation_deg())
      .add("--center", camera.center());
  line.add("--size", fmt::format("{}x{}", camera.width(), camera.height()))
      .add("--scale", camera.scale())
      .add("--z-scale", camera.z_scale());
  line.clip(request).add("--mode",
                         request.mode() == wire::RenderRequest::TRANSFER_FUNCTION ? "tf" : "");
  if (!display.transfer_function().empty()) {
    std::string points = transfer_function_text(function_in(display));
    std::erase_if(points, [](char letter) { return letter == ' ' || letter == '\n'; });
    return line.text() + " --tf <(echo " + shell_word(points) + ") -o view.png";
  }
  if (display.range_size() == 2)
    line.add("--range", fmt::format("{},{}", display.range(0), display.range(1)));
  if (display.has_stretch()) line.add("--stretch", stretch_names.at(display.stretch()));
  return line.add("--colormap", display.colour_map()).add("-o", "view.png").text();
}

std::string command_line(const wire::SpectrumRequest& request) {
  Line line("spectrum", request.cube());
  line.add("--at", request.at());
  if (request.has_circle())
    line.add("--circle", fmt::format("{},{}", listed(request.circle().center().coordinates()),
                                     request.circle().radius().value()));
  if (request.has_line())
    line.add("--from", request.line().start())
        .add("--to", request.line().end())
        .add("--samples", request.line().samples());
  return line.spectral(request.spectral_type()).text();
}

std::string command_line(const wire::SliceRequest& request) {
  return Line("slice", request.cube())
      .add("--axis", "xyz"[request.axis()])
      .add("--index", request.index().value())
      .add("-o", "slice.fits")
      .text();
}

std::string command_line(const wire::PvRequest& request) {
  return Line("pv", request.cube())
      .add("--from", request.start())
      .add("--to", request.end())
      .add("--width", request.width().value())
      .spectral(request.spectral_type())
      .add("-o", "pv.fits")
      .text();
}

std::string command_line(const wire::MomentRequest& request) {
  return Line("moment", request.cube())
      .add("--order", std::array{"0", "1", "2", "peak"}.at(request.order()))
      .clip(request)
      .spectral(request.spectral_type())
      .add("-o", "moment.fits")
      .text();
}

std::string command_line(const wire::NoiseRequest& request) {
  return Line("noise", request.cube()).noise(request.noise()).add("-o", "noise.fits").text();
}

std::string command_line(const wire::SmoothRequest& request) {
  return Line("smooth", request.cube())
      .add("--fwhm-xy", request.fwhm_xy().value())
      .add("--width-z", request.width_z().value())
      .add("--as", request.keep_as())
      .text();
}

std::string command_line(const wire::FindRequest& request) {
  return Line("find", request.cube())
      .add("--threshold", request.threshold())
      .noise(request.noise())
      .text();
}

std::string command_line(const wire::ExportRequest& request) {
  return Line("export", request.cube()).add("-o", "cube.fits").text();
}

std::string command_line(const wire::StatsRequest& request) {
  return Line("stats", request.cube()).text();
}

std::string command_line(const wire::MedianRequest& request) {
  return Line("median", request.cube()).text() + " --mad";
}

}  // namespace teravox::gui
