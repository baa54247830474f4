// teravox spectrum

#include <fmt/format.h>

#include <cmath>

#include "common/base/text.hpp"
#include "viewer/cli/correlation_report.hpp"
#include "viewer/cli/figure_output.hpp"
#include "viewer/cli/request_command.hpp"
#include "viewer/files/spectrum_file.hpp"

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
  if (!spectrum.errors().empty()) report.set("errors", Json::list(spectrum.errors()));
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
  if (!spectrum.flux_jy_errors().empty())
    report.set("flux_jy_errors", Json::list(spectrum.flux_jy_errors()));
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
  const std::string& type = spectrum.flux_velocity_type();
  report.set("flux_velocity_type", Json::text_or_null(type));
  report.line(
      "flux",
      quantity_text(spectrum.flux_jy_kms(), "Jy km/s") +
          (type.empty() ? "" : " (" + convention_text(type, spectrum.frame().specsys()) + ')'));
  if (!spectrum.has_flux_jy_kms_error()) return;
  report.set("flux_jy_kms_error", spectrum.flux_jy_kms_error());
  report.line("flux error", quantity_text(spectrum.flux_jy_kms_error(), "Jy km/s"));
  report_correlation(spectrum.channel_correlation(), report);
}

class Spectrum final : public RequestCommand<SpectrumRequest> {
  void declare_own(Options& options) override {
    output_.declare(
        options, {Format::csv, Format::fits, Format::png, Format::pdf, Format::svg},
        "Save as .csv or .fits, or as a .png, .pdf or .svg figure, instead of printing");
    figure_.declare(options, FigureOutput::Kind::curve);
  }

  void answer(const Invocation& invocation, Report& report) override {
    const bool is_figure = figure_.begin(output_);
    const auto file = output_.path.empty() || is_figure ? nullptr : output_.open();
    if (is_figure) figure_.read_header(service_, request_.cube(), report);
    const auto spectrum = service_.call<SpectrumReply>(request_, report);
    if (output_.format == Format::csv) write_spectrum_csv(*file, spectrum);
    if (output_.format == Format::fits)
      write_spectrum_fits(*file, spectrum, invocation.command_line);
    if (invocation.wants_json) add_lists(spectrum, report);
    if (!invocation.wants_json && output_.path.empty()) report.table(rows_of(spectrum));
    describe(spectrum, report);
    if (is_figure) {
      *figure_.order.mutable_spectrum()->mutable_request() = request_;
      *figure_.order.mutable_spectrum()->mutable_reply() = spectrum;
      figure_.finish(output_, report);
    } else {
      output_.report_written(report);
    }
    service_.add_timing(report);
  }

  FigureOutput figure_;
};

const CommandRegistration<Spectrum> spectrum_command(
    {60, "spectrum", "A spectrum at a pixel, in an aperture or mask, or along any line",
     "teravox spectrum cube.fits --circle 12:30:00,-00:30:00,45arcsec --spectral vrad"});

}  // namespace
}  // namespace teravox
