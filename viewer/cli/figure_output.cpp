#include "viewer/cli/figure_output.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/commands/render_choices.hpp"
#include "common/commands/shared_options.hpp"
#include "common/host/identity.hpp"
#include "common/protocol/framing.hpp"
#include "viewer/cli/figure_images.hpp"
#include "viewer/cli/image_result.hpp"
#include "viewer/drawing/page.hpp"

namespace teravox {
namespace {

using wire::FigureOrder;

constexpr std::size_t most_levels = 100;

Syntax<double> number_between(const char* placeholder, double least, double most) {
  Syntax<double> number = syntax::number(placeholder);
  number.read = [=](const std::string& text) {
    const double value = read_number(text);
    if (value < least || value > most)
      throw usage_error(fmt::format("'{}' is not from {} to {}", text, least, most));
    return value;
  };
  return number;
}

OptionList colour_options() {
  Syntax<std::vector<double>> range = syntax::numbers("LO,HI", 2);
  range.read = [](const std::string& text) {
    std::vector<double> ends = read_numbers(text, 2);
    if (ends[0] >= ends[1] || !std::isfinite(ends[1] - ends[0]))
      throw usage_error("'" + text + "' is not two finite numbers, the lower first");
    return ends;
  };
  OptionTable<wire::Display> table("Figure");
  table.add("--range", TERAVOX_FIELD(range), range,
            "The values at the ends of the colour map (default: from the image's percentiles)");
  table.add("--stretch", TERAVOX_FIELD(stretch), stretch_syntax(), "Default: linear");
  table.add("--colormap", TERAVOX_FIELD(colour_map), colour_map_syntax(),
            "Default: inferno, or coolwarm for a moment's velocity field");
  return table;
}

OptionList level_options() {
  Syntax<std::vector<double>> levels = syntax::numbers("A,B,...", 0);
  levels.read = [](const std::string& text) {
    std::vector<double> values = read_numbers(text, 0);
    if (values.empty() || values.size() > most_levels)
      throw usage_error(fmt::format("give 1 to {} levels", most_levels));
    return values;
  };
  OptionTable<FigureOrder::Contours> table("Figure");
  table.add("--levels", TERAVOX_FIELD(levels), levels,
            "The values of those contours. Negative ones are dashed");
  return table;
}

}  // namespace

void FigureOutput::declare(Options& options, Kind kind) {
  OptionTable<FigureOrder> table("Figure");
  table.default_request().set_dpi(page::usual_dpi);
  table.add("--title", TERAVOX_FIELD(title), syntax::text("TEXT"),
            "Shown as it is typed (default: the header's OBJECT)");
  table.add("--figure-width", TERAVOX_FIELD(width_mm), number_between("MM", 50, 500),
            kind == Kind::rendering
                ? "In millimetres, at which the type is 8 points (default 120)"
                : "In millimetres, at which the type is 8 points (default 88, or 180 for a grid)");
  if (kind >= Kind::curve)
    table.add("--dpi", TERAVOX_FIELD(dpi), number_between("N", 50, 1200),
              "The pixels an inch of a PNG, and the most of any image (default 300)");
  if (kind >= Kind::image) table.include(TERAVOX_FIELD(display), colour_options());
  if (kind >= Kind::map) {
    table.add(
        "--contours", "OTHER", "Draw the contours of this image, lined up by its coordinates",
        [this](FigureOrder& /*order*/, const std::string& path) { contour_path = path; },
        [](const FigureOrder& /*order*/) { return std::nullopt; });
    table.include(TERAVOX_FIELD(contours), level_options());
    table.needs({"--contours"}, "--levels", "--contours needs --levels, as in --levels 1,2,4");
    table.needs({"--levels"}, "--contours", "--levels needs --contours, which names the image");
    table.add("--grid", TERAVOX_FIELD(grid), syntax::flag(), "Draw the grid of sky coordinates");
    table.add("--compass", TERAVOX_FIELD(compass), syntax::flag(), "Show north and east");
  }
  table_ = table;
  table_.declare(options, order, &given_);
}

void FigureOutput::refuse_options(const std::string& remedy) const {
  if (!given_.empty()) throw usage_error(*given_.begin() + " is for a figure; " + remedy);
}

bool FigureOutput::begin(const OutputOptions& output) {
  if (output.format != Format::png && output.format != Format::pdf &&
      output.format != Format::svg) {
    refuse_options("give -o a name that ends with .png, .pdf or .svg");
    return false;
  }
  table_.check(given_);
  file_ = output.open();
  start(output.format);
  return true;
}

void FigureOutput::start(Format format) {
  order.set_format(FigureOrder::RGB);
  if (format == Format::png) order.set_format(FigureOrder::PNG);
  if (format == Format::pdf) order.set_format(FigureOrder::PDF);
  if (format == Format::svg) order.set_format(FigureOrder::SVG);
  // Qt starts while the service works.
  drawer_.emplace(std::vector{program_beside("teravox-viewer"), "--draw=" + software_version()},
                  "cannot draw figures", "it is only in a build that has Qt 6");
}

void FigureOutput::prefer_width(double millimetres) {
  if (order.width_mm() == 0) order.set_width_mm(millimetres);
}

Index FigureOutput::pixels_across() {
  prefer_width(page::column_mm);
  const Index pixels = std::llround(order.width_mm() / page::mm_per_inch * order.dpi());
  if (pixels > page::longest_side_pixels)
    throw usage_error(fmt::format(
        "the figure would be {} pixels wide, and may be {}; lower --dpi or --figure-width", pixels,
        page::longest_side_pixels));
  return pixels;
}

void FigureOutput::read_header(ServiceLink& service, const wire::CubeRef& cube, Report& report) {
  *order.mutable_header() = fetch_header(service, cube, report);
  order.set_unit(order.header().unit());
  order.set_name(cube.path());
}

std::string FigureOutput::draw(Report& report) {
  if (!order.has_frame()) static_cast<void>(pixels_across());
  wire::DrawnFigure drawn;
  if (!drawn.ParseFromString(drawer_->ask(order.SerializeAsString())))
    throw Error("cannot draw figures: teravox-viewer sent a damaged answer");
  for (const std::string& warning : drawn.warnings()) report.warn(warning);
  if (drawn.has_failure()) throw Error(drawn.failure());
  report.set("figure_mm", Json::list(std::array{drawn.width_mm(), drawn.height_mm()}));
  if (drawn.has_display()) report_display(drawn.display(), order.unit(), report);
  return std::move(*drawn.mutable_content());
}

void FigureOutput::finish(const OutputOptions& output, Report& report) {
  file_->write(draw(report));
  file_->commit();
  output.report_written(report);
  if (order.images().empty()) return;
  const wire::BinnedImage& image = order.images(0);
  report.set("shape", Json::list(image.count()));
  report.set("unit", order.unit());
  report.set("bin", Json::list(image.bin()));
  report.line("image", fmt::format("{} x {}", image.count(0), image.count(1)) +
                           (image.bin(0) * image.bin(1) == 1
                                ? ""
                                : fmt::format(", drawn as means of {} x {} pixels", image.bin(0),
                                              image.bin(1))));
}

}  // namespace teravox
