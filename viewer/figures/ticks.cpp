#include "viewer/figures/ticks.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace teravox::figures {
namespace {

int decimals_for(double step) {
  return std::max(0, static_cast<int>(-std::floor(std::log10(step) + 1e-9)));
}

QString sexagesimal_label(double seconds, double step) {
  const int decimals = decimals_for(step);
  const auto whole = static_cast<long long>(seconds + step / 1000);
  QString label = QString::asprintf("%02lld:%02lld", whole / 3600, whole / 60 % 60);
  const double rest = std::max(0.0, seconds - static_cast<double>(whole - whole % 60));
  if (step < 60)
    label += QString::asprintf(":%0*.*f", decimals > 0 ? decimals + 3 : 2, decimals, rest);
  return label;
}

QString decimal_label(double value, double step) {
  if (std::abs(value) < step / 2) return "0";
  const double size = std::abs(value);
  if (value < 0) return minus_sign + decimal_label(size, step);
  if (size >= 1e-4 && size < 1e7) return QString::number(value, 'f', decimals_for(step));
  return QString::number(value, 'g', 1 + static_cast<int>(std::log10(size / step) + 1))
      .replace("e-0", "e-")
      .replace("e+0", "e")
      .replace("e+", "e");
}

double wrapped(double value, double period, double step) {
  return value - period * std::floor((value + step / 2) / period);
}

double place_of(const Reading& reading, Interval within, double value) {
  const bool rises = reading(within.to) > reading(within.from);
  for (int halving = 0; halving < 32; ++halving) {
    const double middle = within.at(0.5);
    ((reading(middle) < value) == rises ? within.from : within.to) = middle;
  }
  return within.at(0.5);
}

std::vector<Tick> uneven_ticks(const Reading& reading, Interval visible, int most) {
  std::vector<Tick> ticks;
  for (int index = 0; index < most; ++index) {
    const auto value_at = [&](double offset) {
      return reading(visible.at((index + offset) / most));
    };
    const auto [low, high] = std::minmax({value_at(0), value_at(1)});
    if (low >= high) continue;
    // The roundest value in this stretch of the axis.
    double step = round_step(std::max(std::abs(low), std::abs(high)));
    while (std::ceil(low / step) * step > high) step = round_step(step / 2.6);
    const double value = std::clamp(std::round(value_at(0.5) / step), std::ceil(low / step),
                                    std::floor(high / step)) *
                         step;
    const double place = place_of(reading, visible, value);
    if (ticks.empty() || place - ticks.back().place > 0.6 * visible.length() / most)
      ticks.push_back({place, decimal_label(value, step)});
  }
  return ticks;
}

std::vector<Tick> decade_ticks(Interval visible, int most) {
  const int step = 1 + static_cast<int>(visible.length() / (most + 1));
  std::vector<Tick> ticks;
  for (int power = 0; power <= visible.high(); power += step) {
    QString label = "10";
    for (const QChar digit : QString::number(power))
      label += QString("⁰¹²³⁴⁵⁶⁷⁸⁹")[digit.digitValue()];
    if (power >= visible.low())
      ticks.push_back({static_cast<double>(power), power < 2 ? label.left(1 + power) : label});
  }
  return ticks;
}

}  // namespace

double round_step(double least) {
  const double decade = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * decade >= least) return factor * decade;
  }
  return 10 * decade;
}

double sexagesimal_step(double least_seconds) {
  constexpr std::array<double, 17> steps{10,   15,   20,   30,   60,    120,   300,   600,   900,
                                         1200, 1800, 3600, 7200, 10800, 21600, 54000, 108000};
  if (least_seconds <= 5) return round_step(least_seconds);
  const auto* step = std::ranges::lower_bound(steps, least_seconds);
  return step == steps.end() ? 324000 : *step;
}

QString tick_label(TickStyle style, double value, double step) {
  if (style == TickStyle::hours)
    return sexagesimal_label(std::abs(wrapped(value, 86400, step)), step);
  if (style == TickStyle::degrees)
    return (value < -step / 2 ? "-" : "+") + sexagesimal_label(std::abs(value), step);
  return decimal_label(style == TickStyle::longitude ? wrapped(value, 360, step) : value, step);
}

std::vector<Tick> Axis::ticks(Interval visible, int most) const {
  visible = {visible.low(), visible.high()};
  most = std::max(1, most);
  if (style == TickStyle::decades) return decade_ticks(visible, most);
  const bool in_seconds = style == TickStyle::hours || style == TickStyle::degrees;
  const double per_degree = style == TickStyle::hours ? 240 : 3600;
  const Reading scaled = [&](double place) {
    return reading(place) * (in_seconds ? per_degree : 1);
  };
  const Interval values{scaled(visible.from), scaled(visible.to)};
  if (!std::isfinite(values.from + values.to) || values.length() <= 1e-13 * std::abs(values.from))
    return {};
  if (style == TickStyle::uneven) return uneven_ticks(reading, visible, most);
  const auto step_for = [&](double parts) {
    return in_seconds ? sexagesimal_step(values.length() / parts)
                      : round_step(values.length() / parts);
  };
  double step = step_for(most + 0.5);
  // One label alone gives no scale.
  for (int parts = most + 1;
       parts < 8 && std::floor(values.high() / step) <= std::ceil(values.low() / step); ++parts)
    step = step_for(parts);
  if (style == TickStyle::whole) step = std::max(1.0, step);
  std::vector<Tick> ticks;
  for (auto count = std::llround(std::ceil(values.low() / step));
       static_cast<double>(count) * step <= values.high(); ++count) {
    const double value = static_cast<double>(count) * step;
    ticks.push_back({place_of(scaled, visible, value), tick_label(style, value, step)});
  }
  std::ranges::sort(ticks, {}, &Tick::place);
  return ticks;
}

}  // namespace teravox::figures
