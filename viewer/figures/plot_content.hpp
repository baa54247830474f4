// What is painted between the axes of a plot.
#pragma once

#include <QImage>
#include <span>

#include "viewer/figures/plot_scene.hpp"

namespace teravox::figures {

/// Colours that stand out from every colour map, and in both themes.
namespace ink {
inline constexpr QColor crosshair{0x2e, 0xd5, 0xb0};
inline constexpr QColor path{0x5a, 0xb4, 0xff};
inline constexpr QColor curve{0x3d, 0x8f, 0xe0};
inline constexpr QColor source{0x7c, 0xf0, 0x3c};
inline constexpr QColor catalogue{0x40, 0xe8, 0xff};
inline constexpr QColor surface{0x8c, 0xd2, 0xff};
inline constexpr QColor noise{0xe8, 0x8a, 0x2a};
}  // namespace ink

/// Values on a grid, bottom row first, and the places that its outer edges have in a plot.
struct Raster {
  std::vector<float> values;
  Index width = 0;
  Index height = 0;
  Interval x;
  Interval y;

  /// Nothing outside it.
  [[nodiscard]] std::optional<float> at(QPointF place) const;
  /// Blanks are transparent.
  [[nodiscard]] QImage coloured(const Palette& palette) const;
  /// From the lowest to the highest value, less a fraction of them at each end.
  [[nodiscard]] Scale span(double left_out) const;
};

/// `image` is the raster, coloured.
void paint_raster(QPainter& painter, const PlotMap& map, const Raster& raster, const QImage& image);

/// Value i is a step from `first` + (i - 1/2) `step` to `first` + (i + 1/2) `step`. Blanks leave
/// gaps.
void paint_steps(QPainter& painter, const PlotMap& map, std::span<const double> values,
                 double first, double step = 1);

/// A range that shows zero and those of these values that lie within `visible`.
Interval range_to_show(std::span<const double> values, double first, Interval visible,
                       double step = 1);

/// With a gap, so that the voxel itself stays in sight.
void paint_crosshair(QPainter& painter, const PlotMap& map, QPointF place);
void paint_upright_line(QPainter& painter, const PlotMap& map, double x, const QPen& pen);
/// In the lower left corner.
void paint_beam(QPainter& painter, const PlotMap& map, const std::vector<QPointF>& outline);

}  // namespace teravox::figures
