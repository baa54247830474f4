// Paints the images, curves and markers that lie between the axes of a plot.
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
inline constexpr QColor outline{0x3c, 0xe8, 0x5a};
inline constexpr QColor printed_curve{0x12, 0x3c, 0x78};
inline constexpr QColor fit{0xf0, 0x4c, 0x6a};
inline constexpr QColor band{0xb4, 0xd0, 0xee};
}  // namespace ink

/// Holds values on a grid, bottom row first. `x` and `y` give its outer edges in data coordinates.
struct Raster {
  std::vector<float> values;
  Index width = 0;
  Index height = 0;
  Interval x;
  Interval y;

  /// Returns nothing for a place outside the grid.
  [[nodiscard]] std::optional<float> at(QPointF place) const;
  /// Returns an image in which blanks are transparent.
  [[nodiscard]] QImage coloured(const Palette& palette) const;
  /// Returns the range of the values, ignoring the fraction `left_out` of them at each end.
  [[nodiscard]] Scale span(double left_out) const;
};

/// Returns the colour of a raster's image at a place, or an invalid one outside it.
QColor colour_under(const Raster& raster, const QImage& image, QPointF place);

/// `image` must be the result of `raster.coloured()`.
void paint_raster(QPainter& painter, const PlotMap& map, const Raster& raster, const QImage& image);

/// Paints value i as a level line of width `step`, centred on `first + i * step`. Blanks are gaps.
void paint_steps(QPainter& painter, const PlotMap& map, std::span<const double> values,
                 double first, double step = 1);

/// Fills the space between two curves of steps, which must have the same blanks.
void paint_band(QPainter& painter, const PlotMap& map, std::span<const double> lower,
                std::span<const double> upper, double first, double step, const QColor& colour);

/// Returns a y range that includes zero and every value whose x lies within `visible`.
Interval range_to_show(std::span<const double> values, double first, Interval visible,
                       double step = 1);

/// The lines leave a gap in the middle, so that the voxel itself stays visible. They are
/// left off paper.
void paint_crosshair(QPainter& painter, const PlotMap& map, QPointF place);
void paint_upright_line(QPainter& painter, const PlotMap& map, double x, const QPen& pen);
/// Returns the beam in the lower left corner of the plot, or nothing if it does not fit the plot.
QPolygonF beam_on_screen(const PlotMap& map, const std::vector<QPointF>& outline);
void paint_beam(QPainter& painter, const PlotMap& map, const std::vector<QPointF>& outline);

}  // namespace teravox::figures
