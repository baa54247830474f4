#include "viewer/cli/image_result.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/commands/quantities.hpp"
#include "common/commands/render_choices.hpp"

namespace teravox {

void report_image(const ImageFile& image, const OutputOptions& output, Report& report) {
  const std::string unit = image.cards().text("BUNIT");
  report.set("shape", Json::list(image.shape()));
  report.set("unit", unit);
  output.report_written(report);
  report.line("image", fmt::format("{}{}{}", fmt::join(image.shape(), " x "),
                                   unit.empty() ? "" : ", in ", unit));
}

void report_display(const wire::Display& display, const std::string& unit, Report& report) {
  if (display.range_size() != 2) return;
  const std::string stretch = stretch_syntax().write(display.stretch()).value_or("unknown");
  report.set("range", Json::list(display.range()));
  report.set("stretch", stretch);
  report.set("colormap", display.colour_map());
  report.line("range",
              fmt::format("{} to {}, {}, {}", number_text(display.range(0)),
                          quantity_text(display.range(1), unit), stretch, display.colour_map()));
}

void report_kept(const std::string& name, Report& report) {
  if (name.empty()) return;
  report.set("name", '@' + name);
  report.line("kept", '@' + name);
}

void report_frame(const wire::SpectralFrame& frame, Report& report) {
  report.set("spectral_type", Json::text_or_null(frame.type()));
  report.set("specsys", Json::text_or_null(frame.specsys()));
  if (!frame.type().empty())
    report.line("spectral", convention_text(frame.type(), frame.specsys()));
  if (frame.other_type().empty()) return;
  report.set("axis_type", frame.other_type());
  report.set("axis_unit", frame.unit());
  report.line("third axis", frame.other_type() + ", in " + frame.unit());
}

}  // namespace teravox
