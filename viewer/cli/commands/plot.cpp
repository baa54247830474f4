// teravox plot

#include <fmt/format.h>

#include <cmath>

#include "common/commands/shared_options.hpp"
#include "common/protocol/boxes.hpp"
#include "viewer/cli/figure_images.hpp"
#include "viewer/cli/figure_output.hpp"
#include "viewer/cli/progress_bar.hpp"
#include "viewer/drawing/page.hpp"

namespace teravox {
namespace {

constexpr Index most_panels = 144;

/// Returns the columns that make a grid about 4 by 3, and leave few places empty.
Index columns_for(Index panels, Voxel shape) {
  const double aspect =
      std::clamp(static_cast<double>(shape.x) / static_cast<double>(shape.y), 0.1, 10.0);
  const auto cost = [&](Index columns) {
    const auto rows = static_cast<double>(ceil_div(panels, columns));
    const auto places = rows * static_cast<double>(columns);
    return std::abs(std::log(aspect * static_cast<double>(columns) / rows / 1.3)) +
           4 * (1 - static_cast<double>(panels) / places);
  };
  Index best = 1;
  for (Index columns = 2; columns <= lesser<Index>(panels, 12); ++columns) {
    if (cost(columns) < cost(best)) best = columns;
  }
  return best;
}

class PlotCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.heading("Options");
    options.value("--channels", "A:B[:STEP]",
                  "A map of each of these channels, without B. LO~HI takes world units",
                  [this](const std::string& text) { read_channels(text); });
    OptionTable<wire::FigureOrder> table;
    table.add("--columns", TERAVOX_FIELD(columns), syntax::whole_number("N", 1, 12),
              "Of the grid of channel maps");
    add_spectral_option(table, "vrad for a frequency with a rest frequency, else the cube's own");
    add_region_option(table, "Outline the shapes of this DS9 or CRTF region");
    table.declare(options, figure_.order);
    output_.declare(options, {Format::png, Format::pdf, Format::svg},
                    "The .png, .pdf or .svg figure to write");
    figure_.declare(options, FigureOutput::Kind::map);
    cube_options_.declare(options, *request_.mutable_cube(), &given_);
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
    wire::FigureOrder& order = figure_.order;
    cube_options_.check(given_);
    if (output_.path.empty()) throw usage_error("-o is needed, to name the figure");
    if (order.columns() > 0 && !channels_) throw usage_error("--columns is for --channels");
    figure_.begin(output_);
    figure_.read_header(service_, request_.cube(), report);
    order.set_region_frame(request_.cube().sky_frame());
    order.mutable_slices()->set_axis(z_axis);
    order.mutable_slices()->set_names_channel(channels_.has_value());
    request_.set_axis(z_axis);
    const Box box = box_in(order.header().selected());
    const std::vector<Index> channels = chosen_channels(box, report);
    if (channels.size() > 1) figure_.prefer_width(page::text_mm);
    if (order.columns() == 0) order.set_columns(columns_for(std::ssize(channels), box.shape()));
    order.set_columns(lesser(order.columns(), std::ssize(channels)));
    const Index longest = figure_.pixels_across() / order.columns();
    {
      ProgressBar bar;
      for (const Index channel : channels) {
        request_.mutable_index()->set_value(static_cast<double>(channel));
        fetch_slice(service_, request_, box, longest, *order.add_images(), report);
        bar.show("channels", order.images_size() / static_cast<double>(channels.size()));
      }
    }
    fetch_contours(service_, figure_.contour_path, request_.cube().time(), longest, order, report);
    figure_.finish(output_, report);
    report.set("channels", Json::list(channels));
    service_.add_timing(report);
  }

 private:
  void read_channels(std::string text) {
    const auto tilde = text.find('~');
    const auto first = tilde != std::string::npos ? tilde : text.find(':');
    if (const auto last = text.rfind(':'); last != std::string::npos && last > first) {
      step_ = read_integer(text.substr(last + 1), 1, Index{1} << 40);
      text.resize(last);
    }
    channels_ = read_bounds(text);
  }

  std::vector<Index> chosen_channels(const Box& box, Report& report) {
    Range range = box.along(z_axis);
    if (!channels_ && range.size() > 1)
      throw Error(fmt::format(
          "{} has {} channels; choose some, as in --channels {}:{}, or plot a moment of it",
          request_.cube().path(), range.size(), range.begin, lesser(range.end, range.begin + 12)));
    if (channels_) range = overlap(range, range_of_channels(report));
    if (range.empty()) throw field_error("channels", ": none of them lies in the --box");
    if (ceil_div(range.size(), step_) > most_panels)
      throw field_error(
          "channels", fmt::format(": that is {} maps, and a figure may have {}; give a step of {}",
                                  ceil_div(range.size(), step_), most_panels,
                                  ceil_div(range.size(), most_panels)));
    std::vector<Index> channels;
    for (Index channel = range.begin; channel < range.end; channel += step_)
      channels.push_back(channel);
    return channels;
  }

  /// The service reads the bounds as it does those of --box.
  Range range_of_channels(Report& report) {
    wire::CubeRef cube = request_.cube();
    cube.clear_box();
    cube.add_box();
    cube.add_box();
    wire::Bounds& bounds = *cube.add_box() = *channels_;
    const Index end = box_in(figure_.order.header().box()).end.z;
    if (const auto last = static_cast<double>(end); bounds.high().unit() == wire::Quantity::VOXEL &&
                                                    bounds.high().value() > last &&
                                                    bounds.low().value() < last) {
      report.warn(fmt::format("--channels reaches beyond the cube, and is cut at {}", end));
      bounds.clear_high();
    }
    try {
      return box_in(fetch_header(service_, cube, report).selected()).along(z_axis);
    } catch (const Error& error) {
      if (error.field() != "box") throw;
      throw Error(error.calling_field("--channels"), error.fault(), "channels");
    }
  }

  OptionList cube_options_ = masked_cube_options();
  GivenOptions given_;
  wire::SliceRequest request_;
  std::optional<wire::Bounds> channels_;
  Index step_ = 1;
  OutputOptions output_;
  FigureOutput figure_;
  ServiceLink service_;
};

const CommandRegistration<PlotCommand> plot_command(
    {105, "plot", "A figure of an image, with contours and regions, or of channel maps",
     "teravox plot velocity.fits --contours moment0.fits --levels 1,2,4 -o galaxy.pdf"});

}  // namespace
}  // namespace teravox
