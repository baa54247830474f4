// Paints sources and catalogue rows, in the 3D view and on slices.
#pragma once

#include <QPainter>

#include "viewer/figures/lettering.hpp"
#include "viewer/figures/marks.hpp"

namespace teravox::figures {

/// Paints sources as the corners of rectangles, and catalogue rows as diamonds. `place_of` returns
/// a mark's bounds on the screen, or nothing to leave it out. A crowd is thinned and loses its
/// labels, and a note says so. A chosen mark is always drawn. Labels take only what `room` has
/// free.
void paint_mark_sets(QPainter& painter, const QRectF& bounds, const Marks& marks, LabelRoom& room,
                     const std::function<std::optional<QRectF>(const Mark&)>& place_of);

}  // namespace teravox::figures
