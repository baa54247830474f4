// Writes a figure as PNG, PDF or SVG.
#pragma once

#include <QPainter>
#include <functional>
#include <string>

#include "viewer/drawing/order.pb.h"

namespace teravox::figures {

using Painting = std::function<void(QPainter&, const QRectF& bounds)>;

struct Figure {
  QSizeF size;  ///< This is in the units of viewer/drawing/page.hpp, and is that of the bounds.
  Painting paint;

  /// Returns the size in pixels at a resolution.
  [[nodiscard]] QSize pixels(double dpi) const;
};

/// Throws a usage Error unless the name ends in .png, .pdf or .svg.
void check_figure_name(const std::string& path);

/// Returns the bytes of a figure's file. Any thread may call this and the next.
std::string encoded(const Figure& figure, wire::FigureOrder::Format format, QSize pixels);
void write_figure(const std::string& path, bool overwrite, const Figure& figure, QSize pixels);

}  // namespace teravox::figures
