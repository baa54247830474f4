// Writes a figure as PNG, PDF or SVG.
#pragma once

#include <QPainter>
#include <functional>
#include <string>

namespace teravox::figures {

/// Throws a usage Error unless the name ends in .png, .pdf or .svg.
void check_figure_name(const std::string& path);

/// `paint` draws in bounds of the `layout` size, which are scaled to fill the figure. Any thread
/// may call this.
void write_figure(const std::string& path, bool overwrite, QSize pixels, QSizeF layout,
                  const std::function<void(QPainter&, const QRectF&)>& paint);

}  // namespace teravox::figures
