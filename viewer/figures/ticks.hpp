// Chooses round values for the labels of an axis, and finds where they lie.
#pragma once

#include <QString>
#include <functional>
#include <vector>

namespace teravox::figures {

/// `from` is at the left or the bottom, and may be the larger.
struct Interval {
  double from = 0;
  double to = 1;

  [[nodiscard]] double low() const { return std::min(from, to); }
  [[nodiscard]] double high() const { return std::max(from, to); }
  [[nodiscard]] double length() const { return high() - low(); }
  [[nodiscard]] double fraction_at(double place) const { return (place - from) / (to - from); }
  [[nodiscard]] double at(double fraction) const { return from + fraction * (to - from); }
  friend bool operator==(const Interval&, const Interval&) = default;
};

struct Tick {
  double place;
  QString label;
};

/// A reading converts a place on an axis to the value shown there. It must be monotonic.
using Reading = std::function<double(double place)>;

enum class TickStyle : std::uint8_t {
  decimal,
  whole,
  uneven,     ///< Ticks on a stretched axis are about evenly spaced, and rounded one by one.
  hours,      ///< Labels are h:m:s. This style and the next two take readings in degrees.
  degrees,    ///< Labels are d:m:s, with a sign.
  longitude,  ///< Labels are decimal degrees from 0 to 360.
  decades,    ///< Places are logarithms, and labels are powers of ten.
};

inline constexpr QChar minus_sign{0x2212};

/// These return the least round step that is not under the given one.
double round_step(double least);
double sexagesimal_step(double least_seconds);
/// The value and the step are in seconds for the two sexagesimal styles.
QString tick_label(TickStyle style, double value, double step);

struct Axis {
  QString title;
  Interval range;
  Reading reading = [](double place) { return place; };
  TickStyle style = TickStyle::decimal;

  /// Returns up to about `most` ticks, in ascending order of place.
  [[nodiscard]] std::vector<Tick> ticks(Interval visible, int most) const;
};

}  // namespace teravox::figures
