#include "common/commands/quantities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "common/astro/angles.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"
#include "common/options/options.hpp"

namespace teravox {
namespace {

using wire::Quantity;

Quantity quantity_of(double value, Quantity::Unit unit) {
  Quantity quantity;
  quantity.set_value(value);
  quantity.set_unit(unit);
  return quantity;
}

std::optional<Quantity> measured_quantity(std::string_view text) {
  const std::optional<NumberWithUnit> typed = split_unit(text);
  if (!typed) return std::nullopt;
  if (typed->unit.empty() || unit_size(typed->unit, "pixel") == 1)
    return quantity_of(typed->number, Quantity::VOXEL);
  const std::optional<Unit> unit = parse_unit(typed->unit);
  // In an angle such as 5°30, a number after the mark is no power.
  for (const auto& [base, kind] : {std::pair("deg", Quantity::DEGREE),
                                   {"Hz", Quantity::HERTZ},
                                   {"m/s", Quantity::METRE_PER_SECOND},
                                   {"m", Quantity::METRE}}) {
    const std::optional<double> size = unit ? unit->in(base) : std::nullopt;
    if (size && std::isfinite(typed->number * *size) &&
        typed->unit.find_first_of("0123456789.") != 0 &&
        (kind != Quantity::DEGREE ||
         typed->unit.find_first_of("0123456789") == std::string_view::npos))
      return quantity_of(typed->number * *size, kind);
  }
  return std::nullopt;
}

std::optional<Quantity> quantity_in(std::string_view text) {
  if (auto measured = measured_quantity(text)) return measured;
  constexpr std::array angle_units{Quantity::VOXEL, Quantity::SEXAGESIMAL, Quantity::HOUR,
                                   Quantity::DEGREE};
  const std::optional<WrittenAngle> angle = parse_angle(lower_case(text));
  if (!angle || angle->unit == WrittenAngle::Unit::unmarked) return std::nullopt;
  return quantity_of(angle->value, angle_units.at(static_cast<std::size_t>(angle->unit)));
}

}  // namespace

Quantity read_quantity(std::string_view text) {
  std::optional<Quantity> quantity = quantity_in(as_utf8(text));
  if (!quantity)
    throw usage_error(
        fmt::format("cannot read '{}'; write a number of voxels, or a value such as 12:30:00, "
                    "187.5deg, 30arcsec, 1200km/s or 1.41GHz",
                    text));
  quantity->set_text(as_utf8(trimmed(text)));
  return *quantity;
}

wire::Position read_position(std::string_view text) {
  wire::Position position;
  for (const std::string_view part : split(text, ','))
    *position.add_coordinates() = read_quantity(part);
  return position;
}

Voxel read_counts(const std::string& text) {
  const auto parts = split(text, ',');
  if (parts.size() != 3)
    throw usage_error("'" + text + "' is not three whole numbers with commas between them");
  Voxel counts;
  for (const int axis : memory_order)
    counts[axis] = read_integer(std::string(parts[axis]), 1, Index{1} << 26);
  return counts;
}

std::array<int, 2> read_picture_size(const std::string& text, Index least, Index most) {
  const std::string upper = upper_case(text);
  const auto sides = split(upper, 'X');
  if (sides.size() > 2 || !parse_integer(sides.front()) || !parse_integer(sides.back()))
    throw usage_error("'" + text + "' is not a size such as 1920x1080");
  return {static_cast<int>(read_integer(std::string(sides.front()), least, most)),
          static_cast<int>(read_integer(std::string(sides.back()), least, most))};
}

wire::Bounds read_bounds(std::string_view text) {
  const bool in_world = text.find('~') != std::string_view::npos;
  const auto ends = split(text, in_world ? '~' : ':');
  const auto bound = [&](std::string_view end) {
    if (!in_world && !parse_integer(end))
      throw usage_error(
          fmt::format("'{}' is not a range of voxels; write world bounds as lo~hi", text));
    return read_quantity(end);
  };
  if (ends.size() != 2)
    throw usage_error(
        fmt::format("'{}' is not a range such as 10:20, 10:, : or 1200km/s~1300km/s", text));
  wire::Bounds bounds;
  if (!trimmed(ends[0]).empty()) *bounds.mutable_low() = bound(ends[0]);
  if (!trimmed(ends[1]).empty()) *bounds.mutable_high() = bound(ends[1]);
  return bounds;
}

std::string written_quantity(const Quantity& quantity) {
  const std::optional<Quantity> typed = quantity_in(quantity.text());
  if (typed && typed->value() == quantity.value() && typed->unit() == quantity.unit())
    return quantity.text();
  if (quantity.unit() < Quantity::SEXAGESIMAL) {
    constexpr std::array suffixes{"", "deg", "Hz", "m/s", "m", ""};
    return fmt::format("{}{}", quantity.value(), suffixes.at(quantity.unit()));
  }
  // The fewest decimals that give the same value again.
  std::string text;
  for (int decimals = 0;
       decimals <= 12 && (text.empty() || read_quantity(text).value() != quantity.value());
       ++decimals)
    text = (std::signbit(quantity.value()) ? "-" : "") +
           sexagesimal_text(std::abs(quantity.value()), decimals);
  if (quantity.unit() == Quantity::HOUR) text[text.find(':')] = 'h';
  return text;
}

std::string written_position(const wire::Position& position) {
  std::string text;
  for (const Quantity& one : position.coordinates())
    text += (text.empty() ? "" : ",") + written_quantity(one);
  return text;
}

std::string written_bounds(const wire::Bounds& bounds) {
  const std::string low = bounds.has_low() ? written_quantity(bounds.low()) : "";
  const std::string high = bounds.has_high() ? written_quantity(bounds.high()) : "";
  const auto is_voxel = [](const std::string& end) { return end.empty() || parse_integer(end); };
  return low + (is_voxel(low) && is_voxel(high) ? ':' : '~') + high;
}

std::string sky_text(double longitude_deg, double latitude_deg, const std::string& frame) {
  if (std::isnan(longitude_deg)) return "unknown";
  if (frame != "ICRS" && !frame.starts_with("FK"))
    return fmt::format("{:.6f}deg,{:.6f}deg", longitude_deg, latitude_deg);
  // What would be rounded to 24 hours is 0.
  const double hours = longitude_deg / 15 < 24 - 0.0005 / 3600 ? longitude_deg / 15 : 0;
  return fmt::format("{},{}{}", sexagesimal_text(hours, 3), latitude_deg < 0 ? '-' : '+',
                     sexagesimal_text(std::abs(latitude_deg), 2));
}

DisplayUnit DisplayUnit::of(const std::string& spectral_type, double typical) {
  if (spectral_type.starts_with('V')) return {"km/s", 1e3};
  if (spectral_type == "FREQ")
    return typical < 1e10 ? DisplayUnit{"MHz", 1e6} : DisplayUnit{"GHz", 1e9};
  if (spectral_type == "WAVE" || spectral_type == "AWAV") {
    // Optical spectrographs reach a little beyond a micron.
    if (typical < 1.1e-6) return {"Å", 1e-10};
    return typical < 1e-3 ? DisplayUnit{"µm", 1e-6} : DisplayUnit{"mm", 1e-3};
  }
  if (spectral_type == "ENER") return {"J"};
  return {spectral_type == "WAVN" ? "/m" : ""};
}

std::string DisplayUnit::number(double value_in_si) const {
  if (std::isnan(value_in_si)) return "unknown";
  if (in_si == 1) return fmt::format("{:.9g}", value_in_si);
  return fmt::format("{:.{}f}", value_in_si / in_si, name == "km/s" || name == "Å" ? 3 : 6);
}

std::string convention_text(const std::string& spectral_type, const std::string& specsys) {
  static const std::map<std::string, std::string> words{
      {"FREQ", "frequency"},         {"VRAD", "radio velocity"},
      {"VOPT", "optical velocity"},  {"VELO", "relativistic velocity"},
      {"WAVE", "vacuum wavelength"}, {"AWAV", "air wavelength"},
      {"ZOPT", "redshift"}};
  const auto word = words.find(spectral_type);
  return fmt::format("{}, {}", word == words.end() ? spectral_type : word->second,
                     specsys.empty() ? "frame not stated" : specsys);
}

}  // namespace teravox
