// Round steps of angles on the sky, and their labels.
#pragma once

#include <QStringList>

#include "viewer/figures/ticks.hpp"

namespace teravox::figures {

/// Returns the least round step of at least `least_deg`. Large steps divide the circle.
double angle_step(TickStyle style, double least_deg);

/// Returns the fields of a label, such as hours, minutes and seconds, each with its sign. There is
/// one field unless the style is sexagesimal.
QStringList angle_fields(TickStyle style, double value_deg, double step_deg);

/// Joins a label's fields, less those at the start that the label before it has too.
QString abbreviated(const QStringList& fields, const QStringList& before);

/// Returns an angle in arcseconds, arcminutes or degrees, to three digits.
QString separation_text(double degrees);

}  // namespace teravox::figures
