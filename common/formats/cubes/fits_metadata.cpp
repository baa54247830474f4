#include "common/formats/cubes/fits_metadata.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "common/astro/units.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

std::optional<double> number_after(std::string_view card, std::string_view key) {
  const auto at = card.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  return parse_number(split(trimmed(card.substr(at + key.size())), ' ').front());
}

std::optional<Beam> header_beam(const HeaderCards& header, std::vector<std::string>& warnings) {
  const Beam stated{header.number("BMAJ").value_or(0), header.number("BMIN").value_or(0),
                    header.number("BPA").value_or(0)};
  if (stated.is_valid()) return stated;
  for (const std::string& card : header.cards() | std::views::reverse) {
    if (!card.starts_with("HISTORY") || card.find("AIPS") == std::string::npos) continue;
    const Beam noted{number_after(card, "BMAJ=").value_or(0),
                     number_after(card, "BMIN=").value_or(0),
                     number_after(card, "BPA=").value_or(0)};
    if (noted.is_valid()) return noted;
  }
  if (header.number("BMAJ"))
    warnings.emplace_back("BMAJ and BMIN do not give a beam, so it is unknown");
  return std::nullopt;
}

std::vector<double> angles_deg(FitsHandle& table, const std::string& name,
                               const char* default_unit) {
  std::optional<FitsHandle::Column> column = table.column(name);
  if (!column) throw Error(fmt::format("it has no {} column", name));
  const auto unit = unit_named(column->unit.empty() ? default_unit : column->unit, UnitKind::angle);
  if (!unit) throw Error(fmt::format("'{}' is not a unit of angle", column->unit));
  for (double& value : column->values) value *= unit->in_base;
  return column->values;
}

std::vector<Beam> table_beams(const FitsFile& file, FitsHandle& table) {
  const std::vector<double> major = angles_deg(table, "BMAJ", "arcsec");
  const std::vector<double> minor = angles_deg(table, "BMIN", "arcsec");
  const std::vector<double> angle = angles_deg(table, "BPA", "deg");
  const auto channels = table.column("CHAN");
  const auto polarisations = table.column("POL");
  const auto stokes = static_cast<double>(std::ranges::max(file.axes().planes));
  const Index count = file.box().end.z;
  const bool serves_all_planes =
      polarisations && std::ranges::count(polarisations->values, 0) == std::ssize(major);

  std::vector<Beam> beams(static_cast<std::size_t>(std::min(count, std::ssize(major))));
  Index found = 0;
  for (std::size_t row = 0; row < major.size(); ++row) {
    if (polarisations && !serves_all_planes && polarisations->values[row] != stokes) continue;
    const double channel = channels ? channels->values[row] : static_cast<double>(found);
    if (channel >= 0 && channel < static_cast<double>(beams.size())) {
      beams[static_cast<std::size_t>(channel)] = {major[row], minor[row], angle[row]};
    }
    ++found;
  }
  if (found != count) throw Error(fmt::format("it has {} beams for {} channels", found, count));
  return beams;
}

/// Takes a BEAMS table, or else BMAJ and BMIN, or else the history that AIPS writes.
Beams read_beams(FitsFile& file, std::vector<std::string>& warnings) {
  Beams beams;
  FitsHandle& fits = file.fits();
  for (int hdu = file.hdu() + 1; beams.per_channel.empty() && fits.move_to(hdu); ++hdu) {
    if (upper_case(fits.keyword("EXTNAME")) != "BEAMS") continue;
    try {
      beams.per_channel = table_beams(file, fits);
    } catch (const Error& error) {
      warnings.push_back(fmt::format("the BEAMS table is ignored: {}", error.what()));
    }
  }
  beams.typical = beams.typical_of(file.box().along(z_axis));
  if (!beams.typical) return {header_beam(file.header(), warnings), {}};
  return beams;
}

/// An axis of the -TAB kind names its table and columns in PSi_0 to PSi_2.
std::optional<LookupTable> lookup_table(FitsFile& file, int axis) {
  const HeaderCards& cards = file.coordinates().cards;
  const auto named = [&](const char* suffix) { return cards.text(axis_key("PS", axis) + suffix); };
  const double version = cards.number(axis_key("PV", axis) + "_1").value_or(1);
  FitsHandle& fits = file.fits();
  if (named("_0").empty() ||
      !fits.move_to(named("_0"), static_cast<int>(clamped(version, 1.0, 1e9))))
    return std::nullopt;
  const auto coordinates = fits.array(named("_1"));
  const auto index = named("_2").empty() ? FitsHandle::Array{} : fits.array(named("_2"));
  if (!coordinates || !index) return std::nullopt;
  return LookupTable{coordinates->shape, coordinates->values, index->values};
}

}  // namespace

CubeMetadata read_metadata(FitsFile& file) {
  const auto axes = std::make_shared<WorldAxes>(WorldAxes{file.coordinates(), file.axes()});
  CubeMetadata cube;
  cube.name = file.name();
  cube.box = cube.grid = file.box();
  cube.unit = file.header().text("BUNIT");
  cube.warnings = file.warnings();
  cube.file_header = std::make_shared<HeaderCards>(file.header());
  cube.beams = read_beams(file, axes->coordinates.warnings);
  for (const char* key : {"OBJECT", "TELESCOP", "INSTRUME", "OBSERVER", "BTYPE"}) {
    if (!file.header().text(key).empty()) cube.observation.set_text(key, file.header().text(key));
  }
  for (int axis = 0; axis < std::ssize(file.axes().planes); ++axis) {
    const HeaderCards& cards = file.coordinates().cards;
    if (kind_of_axis(cards, axis) == AxisKind::stokes)
      cube.observation.set_text("STOKES", stokes_name(cards, axis, file.axes().planes[axis]));
  }
  for (int axis = 0; axis < most_axes; ++axis) {
    if (auto table = lookup_table(file, axis)) axes->tables[axis] = std::move(*table);
  }
  cube.set_coordinates(axes, {});
  return cube;
}

}  // namespace teravox
