// teravox spectrum

#include <fmt/format.h>

#include <cmath>

#include "common/base/text.hpp"
#include "viewer/cli/analysis_options.hpp"
#include "viewer/cli/image_result.hpp"
#include "viewer/files/spectrum_file.hpp"
#include "viewer/options/cube_options.hpp"
#include "viewer/options/quantities.hpp"

namespace teravox {
namespace {

using wire::SpectrumReply;
using wire::SpectrumRequest;

std::vector<TextRow> rows_of(const SpectrumReply& spectrum) {
  const DisplayUnit display = DisplayUnit::of(spectrum.frame().type(), spectrum.spectral(0));
  std::vector<TextRow> rows(static_cast<std::size_t>(spectrum.values_size()) + 1);
  for (const Column& column : spectrum_table(spectrum)) {
    const bool is_spectral = upper_case(column.name) == spectrum.frame().type();
    const std::string& unit = is_spectral ? display.name : column.unit;
    rows[0].push_back(unit.empty() ? column.name : column.name + " [" + unit + ']');
    for (std::size_t row = 0; row < column.values.size(); ++row) {
      const double value = column.values[row];
      std::string text =
          column.type == Column::Type::int64 ? fmt::format("{:.0f}", value) : number_text(value);
      rows[row + 1].push_back(is_spectral ? display.number(value) : std::move(text));
    }
  }
  return rows;
}

void add_lists(const SpectrumReply& spectrum, Report& report) {
  report.set("values", Json::list(spectrum.values()));
  report.set("spectral", Json::list(spectrum.spectral()));
  if (spectrum.points().empty()) {
    report.set("first_channel", spectrum.first_channel());
  } else {
    Json points = Json::list();
    for (int index = 0; index < spectrum.points_size(); index += 3)
      points.add(Json::list(std::span(&spectrum.points()[index], 3)));
    report.set("points", points);
  }
  if (spectrum.sum().empty()) return;
  report.set("sum", Json::list(spectrum.sum()));
  report.set("count", Json::list(spectrum.count()));
  if (!spectrum.flux_jy().empty()) report.set("flux_jy", Json::list(spectrum.flux_jy()));
}

void describe(const SpectrumReply& spectrum, Report& report) {
  report.set("unit", spectrum.unit());
  if (spectrum.pixel_size() == 2) {
    report.set("pixel", Json::list(spectrum.pixel()));
    report.line("pixel", fmt::format("{},{}", spectrum.pixel(0), spectrum.pixel(1)));
  }
  report_frame(spectrum.frame(), report);
  if (!spectrum.has_flux_jy_kms()) return;
  report.set("flux_jy_kms", spectrum.flux_jy_kms());
  report.set("flux_velocity_type", spectrum.flux_velocity_type());
  report.line("flux", fmt::format("{} ({})", quantity_text(spectrum.flux_jy_kms(), "Jy km/s"),
                                  convention_text(spectrum.flux_velocity_type(),
                                                  spectrum.frame().specsys())));
}

class Spectrum final : public Command {
 public:
  void declare(Options& options) override {
    options.value("--at", "X,Y", "The spectrum of the nearest pixel",
                  [this](const std::string& text) {
                    *place(SpectrumRequest::kAt).mutable_at() = read_position(text);
                  });
    options.value(
        "--circle", "X,Y,R", "The mean, sum and flux of the voxels whose centres lie within R",
        [this](const std::string& text) {
          wire::Position numbers = read_position(text);
          if (numbers.coordinates_size() != 3)
            throw usage_error("'" + text + "' is not a centre and a radius, as in 120,85,30arcsec");
          SpectrumRequest::Circle& circle = *place(SpectrumRequest::kCircle).mutable_circle();
          *circle.mutable_radius() = numbers.coordinates(2);
          numbers.mutable_coordinates()->RemoveLast();
          *circle.mutable_center() = numbers;
        });
    options.value(
        "--from", "X,Y,Z", "Trilinear samples along a line from here",
        [this](const std::string& text) { *line().mutable_start() = read_position(text); });
    options.value("--to", "X,Y,Z", "to here, both ends included",
                  [this](const std::string& text) { *line().mutable_end() = read_position(text); });
    options.value("--samples", "N", "Along that line (default: at most one voxel apart)",
                  [this](const std::string& text) {
                    line().set_samples(read_integer(text, 2, Index{1} << 40));
                  });
    options.value("--pick", "PX,PY",
                  "Samples along the line of sight of this pixel of a rendering, near to far",
                  [this](const std::string& text) {
                    const std::vector<double> pixel = read_numbers(text, 2);
                    place(SpectrumRequest::kPick).mutable_pick()->set_px(pixel[0]);
                    request_.mutable_pick()->set_py(pixel[1]);
                  });
    declare_spectral(options, *request_.mutable_spectral_type(), "the cube's own");
    output_.declare(options, {Format::csv, Format::fits},
                    "Save as .csv or .fits, instead of printing");
    declare_camera(options, camera_);
    declare_cube(options, *request_.mutable_cube());
    declare_mask(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    if (request_.has_line() && !(request_.line().has_start() && request_.line().has_end()))
      throw usage_error("a line needs both --from and --to");
    if (request_.has_pick()) {
      *request_.mutable_pick()->mutable_camera() = camera_;
    } else if (camera_.ByteSizeLong() > 0) {
      throw usage_error("the camera's options are for --pick");
    }
    Report& report = invocation.report;
    const auto file = output_.path.empty() ? nullptr : output_.open();
    const auto spectrum = service_.call<SpectrumReply>(request_, report);
    if (output_.format == Format::csv) write_spectrum_csv(*file, spectrum);
    if (output_.format == Format::fits)
      write_spectrum_fits(*file, spectrum, invocation.command_line);
    if (invocation.wants_json) add_lists(spectrum, report);
    if (!invocation.wants_json && !file) report.table(rows_of(spectrum));
    describe(spectrum, report);
    output_.report_written(report);
    service_.add_timing(report);
  }

 private:
  SpectrumRequest& place(SpectrumRequest::PlaceCase kind) {
    if (request_.place_case() != SpectrumRequest::PLACE_NOT_SET && request_.place_case() != kind)
      throw usage_error("give only one of --at, --circle, --pick, and --from with --to");
    return request_;
  }
  SpectrumRequest::Line& line() { return *place(SpectrumRequest::kLine).mutable_line(); }

  SpectrumRequest request_;
  wire::CameraSettings camera_;
  OutputOptions output_;
  ServiceLink service_;
};

const CommandRegistration<Spectrum> spectrum_command(
    {60, "spectrum", "A spectrum at a pixel, in an aperture or mask, or along any line",
     "teravox spectrum cube.fits --circle 12:30:00,-00:30:00,45arcsec --spectral vrad"});

}  // namespace
}  // namespace teravox
