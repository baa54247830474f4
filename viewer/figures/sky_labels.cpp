#include "viewer/figures/sky_labels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace teravox::figures {

double angle_step(TickStyle style, double least_deg) {
  const auto first_of = [least_deg](std::initializer_list<double> steps) {
    const auto* step = std::ranges::lower_bound(steps, least_deg);
    return step == steps.end() ? 90 : *step;
  };
  if (style == TickStyle::hours)
    return least_deg > 7.5 ? first_of({15, 30, 45, 60}) : sexagesimal_step(240 * least_deg) / 240;
  if (least_deg > 2) return first_of({5, 10, 15, 20, 30, 45, 60});
  return style == TickStyle::degrees ? sexagesimal_step(3600 * least_deg) / 3600
                                     : round_step(least_deg);
}

QStringList angle_fields(TickStyle style, double value_deg, double step_deg) {
  if (style != TickStyle::hours && style != TickStyle::degrees)
    return {tick_label(style, value_deg, step_deg)};
  const double per_degree = style == TickStyle::hours ? 240 : 3600;
  // Rounding must not put a step of a whole minute just under one.
  const double step = step_deg * per_degree * (1 + 1e-12);
  QStringList fields = tick_label(style, value_deg * per_degree, step).split(':');
  if (step >= 3600) fields.resize(1);
  fields[0].replace('-', minus_sign);
  const QString signs = style == TickStyle::hours ? "ʰᵐˢ" : "°′″";
  for (qsizetype index = 0; index < fields.size(); ++index) fields[index] += signs[index];
  return fields;
}

QString abbreviated(const QStringList& fields, const QStringList& before) {
  qsizetype shared = 0;
  while (shared + 1 < std::min(fields.size(), before.size()) && fields[shared] == before[shared])
    ++shared;
  return fields.mid(shared).join("");
}

QString separation_text(double degrees) {
  if (degrees >= 2) return QString::number(degrees, 'g', 3) + "°";
  if (60 * degrees >= 2) return QString::number(60 * degrees, 'g', 3) + "′";
  return QString::number(3600 * degrees, 'g', 3) + "″";
}

}  // namespace teravox::figures
