#include "common/formats/cubes/fits_beams.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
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
  for (const std::string_view card : header.cards() | std::views::reverse) {
    if (!card.starts_with("HISTORY") || card.find("AIPS") == std::string::npos) continue;
    const Beam noted{number_after(card, "BMAJ=").value_or(0),
                     number_after(card, "BMIN=").value_or(0),
                     number_after(card, "BPA=").value_or(0)};
    if (noted.is_valid()) return noted;
  }
  if (header.number("BMAJ"))
    warnings.emplace_back("BMAJ and BMIN do not give a beam, so it is unknown; give --beam");
  return std::nullopt;
}

/// A stack of channel images has BMAJ1, BMAJ2 and so on. Some programs count from 0.
std::vector<Beam> numbered_beams(const HeaderCards& header, Index channels,
                                 std::vector<std::string>& warnings) {
  std::map<Index, Beam> numbered;
  for (const std::string_view card : header.cards()) {
    const std::string_view key = HeaderCards::key_of(card);
    for (const auto& [stem, member] : {std::pair(std::string_view("BMAJ"), &Beam::major_deg),
                                       {"BMIN", &Beam::minor_deg},
                                       {"BPA", &Beam::position_angle_deg}}) {
      const auto number =
          key.starts_with(stem) ? parse_integer(key.substr(stem.size())) : std::nullopt;
      if (number >= 0) numbered[*number].*member = HeaderCards(card).number(key).value_or(0);
    }
  }
  if (numbered.empty()) return {};
  const Index lowest = numbered.begin()->first;
  const Index highest = numbered.rbegin()->first;
  // Cards are left out for flagged channels, so only a full span or an end tells how they count.
  const bool spans_all = highest - lowest + 1 == channels;
  const Index first = spans_all || lowest == 0 ? lowest : 1;
  if (highest - first >= channels || 2 * std::ssize(numbered) <= channels) {
    warnings.push_back(
        fmt::format("BMAJ{} to BMAJ{} are ignored, since the cube has {} channels; "
                    "check the flux, or give --beam",
                    lowest, highest, channels));
    return {};
  }
  if (!spans_all && lowest > 0 && highest < channels)
    warnings.emplace_back(
        "the numbered beams are taken to count from BMAJ1; --beam overrides them");
  std::vector<Beam> beams(static_cast<std::size_t>(channels));
  for (const auto& [number, beam] : numbered) beams[number - first] = beam;
  return beams;
}

std::vector<double> angles_deg(FitsHandle& table, const std::string& name,
                               const char* default_unit) {
  std::optional<FitsHandle::Column> column = table.column(name);
  if (!column) throw Error(fmt::format("it has no {} column", name));
  const auto size = unit_size(column->unit.empty() ? default_unit : column->unit, "deg");
  if (!size) throw Error(fmt::format("'{}' is not a unit of angle", column->unit));
  for (double& value : column->values) value = std::isfinite(value) ? value * *size : 0;
  return column->values;
}

std::vector<Beam> table_beams(const FitsFile& file, FitsHandle& table) {
  const Index channels = file.box().end.z;
  constexpr Index most_polarisations = 16;
  const Index all_rows = parse_integer(table.keyword("NAXIS2")).value_or(0);
  if (all_rows > greater<Index>(1 << 16, most_polarisations * channels))
    throw Error(fmt::format("it has {} beams for {} channels", all_rows, channels));
  const std::vector<double> major = angles_deg(table, "BMAJ", "arcsec");
  const std::vector<double> minor = angles_deg(table, "BMIN", "arcsec");
  const std::vector<double> angle = angles_deg(table, "BPA", "deg");
  const std::vector<double> numbers = table.column("CHAN").value_or(FitsHandle::Column{}).values;
  const std::vector<double> planes = table.column("POL").value_or(FitsHandle::Column{}).values;
  const bool serves_all_planes =
      std::ranges::adjacent_find(planes, std::not_equal_to()) == planes.end();
  const auto stokes = static_cast<double>(stokes_plane_of(file.coordinates().cards, file.axes()));

  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < major.size(); ++row) {
    if (serves_all_planes || planes[row] == stokes) rows.push_back(row);
  }
  // CASA writes a single row for a beam that differs only between polarisations.
  if (rows.size() == 1 && channels < Index{1} << 24)
    rows.resize(static_cast<std::size_t>(channels), rows.front());
  if (std::ssize(rows) != channels)
    throw Error(fmt::format("it has {} beams for {} channels", rows.size(), channels));
  // The table of a cube that was cut may keep the old channel numbers, so only their order counts.
  if (!numbers.empty() && std::ranges::none_of(numbers, [](double one) { return std::isnan(one); }))
    std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return numbers[row]; });
  std::vector<Beam> beams;
  beams.reserve(rows.size());
  for (const std::size_t row : rows) beams.push_back({major[row], minor[row], angle[row]});
  return beams;
}

}  // namespace

Beams read_beams(FitsFile& file) {
  Beams beams;
  FitsHandle& fits = file.fits();
  for (int hdu = file.hdu() + 1; beams.per_channel.empty() && fits.move_to(hdu); ++hdu) {
    if (upper_case(fits.keyword("EXTNAME")) != "BEAMS") continue;
    try {
      beams.per_channel = table_beams(file, fits);
    } catch (const Error& error) {
      beams.warnings.push_back(fmt::format(
          "the BEAMS table is ignored: {}; check the flux, or give --beam", error.what()));
    }
  }
  if (beams.per_channel.empty() && !fits.damage().empty()) {
    beams.warnings.push_back(fmt::format(
        "{}, so any BEAMS table from there on is ignored; check the flux, or give --beam",
        fits.damage()));
  }
  return beams_in_header(file.described(), file.box().along(z_axis), std::move(beams));
}

Beams beams_in_header(const HeaderCards& header, Range channels, Beams beams) {
  if (!beams.typical_of(channels))
    beams.per_channel = numbered_beams(header, channels.size(), beams.warnings);
  beams.typical = beams.typical_of(channels);
  if (!beams.typical) {
    beams.per_channel.clear();
    beams.typical = header_beam(header, beams.warnings);
  }
  return beams;
}

}  // namespace teravox
