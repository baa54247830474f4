#include "common/astro/beam.hpp"

#include <fmt/core.h>
#include <wcsunits.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <ranges>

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
  std::array<char, 72> unit{};
  (column->unit.empty() ? std::string(default_unit) : column->unit).copy(unit.data(), 32);
  wcsutrn(0, unit.data());
  double scale = 0;
  double offset = 0;
  double power = 0;
  if (wcsunits(unit.data(), "deg", &scale, &offset, &power) != 0)
    throw Error(fmt::format("'{}' is not a unit of angle", column->unit));
  for (double& value : column->values) value *= scale;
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

}  // namespace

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

std::optional<Beam> Beams::typical_of(Range channels) const {
  if (per_channel.empty()) return typical;
  std::vector<Beam> valid;
  std::copy_if(per_channel.begin() + channels.begin, per_channel.begin() + channels.end,
               std::back_inserter(valid), std::mem_fn(&Beam::is_valid));
  if (valid.empty()) return std::nullopt;
  std::ranges::stable_sort(valid, {}, &Beam::area_square_deg);
  return valid[valid.size() / 2];
}

double Beam::area_square_deg() const {
  return std::numbers::pi * major_deg * minor_deg / (4 * std::numbers::ln2);
}

Beam Beam::blurred(const std::array<SkyPosition, 2>& blur) const {
  // Convolving Gaussians adds their covariances.
  const double east = std::sin(position_angle_deg * radians_per_degree);
  const double north = std::cos(position_angle_deg * radians_per_degree);
  double east_east = 0;
  double east_north = 0;
  double north_north = 0;
  for (const SkyPosition axis :
       {SkyPosition{major_deg * east, major_deg * north},
        SkyPosition{minor_deg * north, -minor_deg * east}, blur[0], blur[1]}) {
    east_east += axis.longitude_deg * axis.longitude_deg;
    east_north += axis.longitude_deg * axis.latitude_deg;
    north_north += axis.latitude_deg * axis.latitude_deg;
  }
  const double mean = (east_east + north_north) / 2;
  const double difference = std::hypot((north_north - east_east) / 2, east_north);
  const double angle = std::atan2(2 * east_north, north_north - east_east) / 2 / radians_per_degree;
  // Of the two names of one direction, take the one nearer to the old.
  const double turn =
      difference > 1e-12 * mean ? std::remainder(angle - position_angle_deg, 180) : 0;
  return {std::sqrt(mean + difference), std::sqrt(mean - difference), position_angle_deg + turn};
}

}  // namespace teravox
