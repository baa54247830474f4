#include "common/astro/times.hpp"

#include <erfa.h>
#include <erfam.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "common/astro/units.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

/// Reads hh:mm:ss, from which the later parts may be left out.
std::optional<double> seconds_of_the_day(std::string_view text) {
  if (text.ends_with('Z')) text.remove_suffix(1);
  double seconds = 0;
  double size = 3600;
  for (const std::string_view part : split(text, ':')) {
    const std::optional<double> number = parse_number(part);
    if (!number || *number < 0 || *number > 61 || size < 1) return std::nullopt;
    seconds += *number * std::exchange(size, size / 60);
  }
  return seconds;
}

/// Reads a date as FITS writes it, or with a space before the time.
std::optional<double> seconds_of_date(std::string_view text, const std::string& time_of_day) {
  const std::size_t end = lesser(text.size(), text.find_first_of("T "));
  const bool is_old = text.size() == 8 && text[2] == '/';
  std::vector<int> numbers;
  for (const std::string_view part : split(text.substr(0, end), is_old ? '/' : '-'))
    numbers.push_back(static_cast<int>(clamped<Index>(parse_integer(part).value_or(-1), -1, 9999)));
  if (numbers.size() != 3) return std::nullopt;
  if (is_old) numbers = {1900 + numbers[2], numbers[1], numbers[0]};
  double zero = 0;
  double mjd = 0;
  if (numbers[0] < 0 || eraCal2jd(numbers[0], numbers[1], numbers[2], &zero, &mjd) != 0)
    return std::nullopt;
  const std::string_view clock = end < text.size() ? text.substr(end + 1) : time_of_day;
  const std::optional<double> seconds = clock.empty() ? 0 : seconds_of_the_day(clock);
  return seconds ? std::optional(mjd * seconds_in_a_day + *seconds) : std::nullopt;
}

/// Returns the seconds in an axis's unit.
std::optional<double> time_unit_of(const HeaderCards& cards, int axis) {
  const std::string unit = cards.text(axis_key("CUNIT", axis));
  const std::string stated = unit.empty() ? cards.text("TIMEUNIT") : unit;
  return stated.empty() ? 1 : unit_size(stated, "s");
}

double rate_along(const HeaderCards& cards, int axis) {
  return cards.number(axis_key("CDELT", axis)).value_or(0) *
         cards.number(fmt::format("PC{0}_{0}", axis + 1)).value_or(1);
}

std::optional<double> time_on_an_axis(const WorldAxes& axes) {
  const HeaderCards& cards = axes.coordinates.cards;
  for (int axis = 0; axis < most_axes; ++axis) {
    const auto number = [&](const char* stem) { return cards.number(axis_key(stem, axis)); };
    const std::optional<double> unit = time_unit_of(cards, axis);
    if (!is_time_axis(cards, axis) || !number("CRVAL") || !unit) continue;
    const double value =
        *number("CRVAL") + (1 - number("CRPIX").value_or(1)) * number("CDELT").value_or(0);
    const double zero_mjd = cards.number("MJDREF").value_or(cards.number("MJDREFI").value_or(0) +
                                                            cards.number("MJDREFF").value_or(0));
    const std::optional<double> dated = seconds_of_date(cards.text("DATEREF"), "");
    return value * *unit + (zero_mjd == 0 && dated ? *dated : zero_mjd * seconds_in_a_day);
  }
  return std::nullopt;
}

/// Returns the values of a tabulated axis, or nothing unless the table simply lists them.
std::vector<double> tabulated_times(const WorldAxes& axes, int axis) {
  const auto table = axes.tables.find(axis);
  const bool lists_them =
      table != axes.tables.end() && std::ssize(table->second.coordinates) == axes.map.lengths[axis];
  return lists_them ? table->second.coordinates : std::vector<double>();
}

}  // namespace

std::vector<double> step_times(const WorldAxes& axes, std::vector<std::string>& warnings) {
  const HeaderCards& cards = axes.coordinates.cards;
  const int axis = series_axis(cards, axes.map);
  if (axis == AxisMap::none) return {};
  const Index steps = axes.map.lengths[axis];
  if (steps > most_steps)
    throw Error(fmt::format("it has {} steps in time, and the limit is {}", steps, most_steps));
  const std::optional<double> unit = time_unit_of(cards, axis);
  const double rate = std::abs(rate_along(cards, axis));
  const bool is_tabulated = upper_case(cards.text(axis_key("CTYPE", axis))).ends_with("-TAB");
  const std::vector<double> listed = tabulated_times(axes, axis);
  const bool is_known = unit && (is_tabulated ? !listed.empty() : rate > 0);
  if (!is_known)
    warnings.push_back(fmt::format(
        "the step or the unit of axis {} is missing or not understood, so the steps are taken to "
        "be one second apart",
        axis + 1));
  std::vector<double> times;
  for (Index step = 0; step < steps; ++step) {
    const auto number = static_cast<double>(step);
    if (!is_known) {
      times.push_back(number);
    } else {
      times.push_back(*unit * (is_tabulated ? listed[step] - listed[0] : number * rate));
    }
  }
  if (!std::isfinite(times.back()) ||
      std::ranges::adjacent_find(times, std::not_fn(std::less())) != times.end())
    throw Error(fmt::format("the times along axis {} do not rise", axis + 1));
  return times;
}

StatedTimes stated_times(const WorldAxes& axes) {
  const HeaderCards& cards = axes.coordinates.cards;
  const std::string date = cards.text("DATE-OBS");
  const std::optional<double> mjd = cards.number("MJD-OBS");
  const bool is_only_a_day = date.size() <= 10 && cards.text("TIME-OBS").empty();
  const std::optional<double> of_date =
      is_only_a_day && mjd ? std::nullopt : seconds_of_date(date, cards.text("TIME-OBS"));
  const std::optional<double> of_mjd = mjd ? std::optional(*mjd * seconds_in_a_day) : std::nullopt;
  return {time_on_an_axis(axes), of_date, of_mjd, of_date ? of_date : of_mjd};
}

void date_the_step(WorldAxes& axes) {
  const HeaderCards& cards = axes.coordinates.cards;
  const int axis = series_axis(cards, axes.map);
  const std::optional<double> unit =
      axis == AxisMap::none ? std::nullopt : time_unit_of(cards, axis);
  if (!unit) return;
  const Index plane = axes.map.planes[axis];
  const std::vector<double> listed = tabulated_times(axes, axis);
  const double rate = *unit * rate_along(cards, axis);
  const double from_first_plane =
      listed.empty() ? rate * static_cast<double>(plane) : *unit * (listed[plane] - listed[0]);
  const double first_plane_after_start =
      listed.empty() ? greater(0.0, -rate * static_cast<double>(axes.map.lengths[axis] - 1)) : 0;
  const StatedTimes stated = stated_times(axes);
  const bool has_zero =
      cards.number("MJDREF") || cards.number("MJDREFI") || !cards.text("DATEREF").empty();
  std::optional<double> first_plane = has_zero && listed.empty() ? stated.front() : std::nullopt;
  if (stated.back()) first_plane = *stated.back() + first_plane_after_start;
  if (!first_plane || (stated.back() && first_plane_after_start + from_first_plane == 0)) return;
  for (HeaderCards* own : {&axes.coordinates.cards, &axes.given}) {
    for (const char* key :
         {"TIME-OBS", "DATE-BEG", "DATE-AVG", "DATE-END", "MJD-BEG", "MJD-AVG", "MJD-END"})
      own->erase(key);
    set_observation_date(*own, (*first_plane + from_first_plane) / seconds_in_a_day);
  }
}

void set_observation_date(HeaderCards& cards, double mjd) {
  int year = 0;
  int month = 0;
  int day = 0;
  std::array<int, 4> clock{};
  // Any scale but UTC has days of one length.
  if (!(mjd > 0 && mjd < 1e6) ||
      eraD2dtf("TAI", 4, ERFA_DJM0, mjd, &year, &month, &day, clock.data()) != 0)
    return;
  cards.set_text("DATE-OBS", fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:04}", year, month,
                                         day, clock[0], clock[1], clock[2], clock[3]));
  cards.set_number("MJD-OBS", mjd);
}

}  // namespace teravox
