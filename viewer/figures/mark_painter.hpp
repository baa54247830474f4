// Paints sources and catalogue rows, in the 3D view and on slices.
#pragma once

#include <QPainter>
#include <functional>
#include <optional>

#include "viewer/figures/marks.hpp"

namespace teravox::figures {

/// Paints sources as rectangles and catalogue rows as diamonds. `place_of` returns a mark's bounds
/// on the screen, or nothing to leave it out. Labels that would overlap are left out too.
void paint_mark_sets(QPainter& painter, const QRectF& bounds, const Marks& marks,
                     const std::function<std::optional<QRectF>(const Mark&)>& place_of);

}  // namespace teravox::figures
