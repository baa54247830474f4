#include "viewer/files/spectrum_file.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include "common/base/text.hpp"
#include "viewer/files/image_file.hpp"

namespace teravox {
namespace {

std::vector<double> listed(const auto& values) { return {values.begin(), values.end()}; }

/// "m/s" becomes "_m_s".
std::string suffix_for(const std::string& text) {
  std::string suffix;
  for (const char letter : '_' + text) {
    const bool is_plain = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-';
    if (is_plain || !suffix.ends_with('_')) suffix += is_plain ? letter : '_';
  }
  if (suffix.ends_with('_')) suffix.pop_back();
  return suffix;
}

std::string spectral_name(const wire::SpectrumReply& spectrum) {
  return lower_case(spectrum.frame().type() + spectrum.frame().other_type());
}

}  // namespace

Table spectrum_table(const wire::SpectrumReply& spectrum) {
  Table table;
  if (spectrum.points().empty()) {
    table.push_back({"channel", "", listed(spectrum.values()), Column::Type::int64});
    std::iota(table[0].values.begin(), table[0].values.end(),
              static_cast<double>(spectrum.first_channel()));
  } else {
    table = {{"x", "", {}}, {"y", "", {}}, {"z", "", {}}};
    for (int index = 0; index < spectrum.points_size(); ++index)
      table[index % 3].values.push_back(spectrum.points(index));
  }
  if (!spectral_name(spectrum).empty())
    table.push_back(
        {spectral_name(spectrum), spectrum.frame().unit(), listed(spectrum.spectral())});
  table.push_back({"value", spectrum.unit(), listed(spectrum.values())});
  if (!spectrum.errors().empty())
    table.push_back({"error", spectrum.unit(), listed(spectrum.errors())});
  if (!spectrum.sum().empty()) {
    table.push_back({"sum", spectrum.unit(), listed(spectrum.sum())});
    table.push_back({"count", "", listed(spectrum.count()), Column::Type::int64});
  }
  if (!spectrum.flux_jy().empty()) table.push_back({"flux", "Jy", listed(spectrum.flux_jy())});
  if (!spectrum.flux_jy_errors().empty())
    table.push_back({"flux_error", "Jy", listed(spectrum.flux_jy_errors())});
  return table;
}

void write_spectrum_csv(OutputFile& file, const wire::SpectrumReply& spectrum) {
  Table table = spectrum_table(spectrum);
  for (Column& column : table) {
    if (column.name == spectral_name(spectrum))
      column.name += suffix_for(spectrum.frame().specsys());
    column.name += suffix_for(column.unit);
  }
  file.write(csv_text(table));
  file.commit();
}

void write_spectrum_fits(OutputFile& file, const wire::SpectrumReply& spectrum,
                         const std::string& command_line) {
  HeaderCards cards;
  if (!spectrum.frame().type().empty()) cards.set_text("SPECTYPE", spectrum.frame().type());
  if (!spectrum.frame().specsys().empty()) cards.set_text("SPECSYS", spectrum.frame().specsys());
  if (spectrum.has_flux_jy_kms())
    cards.set_number(
        "FLUXINT", spectrum.flux_jy_kms(),
        "[Jy km/s] Integrated flux" +
            (spectrum.flux_velocity_type().empty() ? "" : ", in " + spectrum.flux_velocity_type()));
  if (spectrum.has_flux_jy_kms_error() && std::isfinite(spectrum.flux_jy_kms_error()))
    cards.set_number("FLUXERR", spectrum.flux_jy_kms_error(), "[Jy km/s] Error of FLUXINT");
  FitsWriter writer(file);
  writer.begin_image({spectrum.values_size()},
                     with_history(HeaderCards(spectrum.fits_cards()), command_line));
  writer.write(std::vector<float>(spectrum.values().begin(), spectrum.values().end()));
  writer.append_extensions(fits_table(spectrum_table(spectrum), "SPECTRUM", cards));
  writer.append_extensions(spectrum.fits_extensions());
  if (!spectrum.errors().empty()) {
    HeaderCards of_errors(spectrum.fits_cards());
    of_errors.set_text("EXTNAME", "ERROR", "The standard deviation of the values");
    writer.begin_image({spectrum.errors_size()}, of_errors);
    writer.write(std::vector<float>(spectrum.errors().begin(), spectrum.errors().end()));
  }
  writer.commit();
}

}  // namespace teravox
