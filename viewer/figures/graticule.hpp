// The grid of sky coordinates in any window of an image: its steps, lines, and ticks on the frame.
#pragma once

#include <QLineF>
#include <QStringList>
#include <array>

#include "common/astro/wcs.hpp"
#include "viewer/figures/plot_map.hpp"

namespace teravox::figures {

enum class Side : std::uint8_t { bottom, left, top, right };
inline constexpr std::array all_sides{Side::bottom, Side::left, Side::top, Side::right};

/// Returns a side of an area. It runs to the right or downward, as labels are read.
QLineF edge_of(const QRectF& area, Side side);
QPointF outward_of(Side side);

class Graticule {
 public:
  /// Arrays below have the longitude first, and the latitude second.
  enum Coordinate : std::uint8_t { longitude, latitude };

  /// A place on the screen that lies on a line of the grid.
  struct Crossing {
    double value_deg;
    QPointF place;
    QPointF outward = {};  ///< On the frame, this is the line's direction, and has a length of 1.
  };

  /// The steps suit labels whose lines of text are `line_height` apart. `wcs` must outlive this.
  Graticule(const Wcs& wcs, const PlotMap& map, double line_height);

  /// Returns the coordinate that changes most along a side, and so labels it.
  [[nodiscard]] Coordinate along(Side side) const;
  [[nodiscard]] std::vector<Crossing> crossings(Coordinate coordinate, Side side) const;
  [[nodiscard]] QStringList label(Coordinate coordinate, double value_deg) const;
  /// Returns the lines in data coordinates. They may reach beyond the window.
  [[nodiscard]] std::vector<Polyline> lines(Coordinate coordinate) const;
  /// Returns places for labels inside the frame. There are none if the frame's labels give the
  /// scale, which they do not on a map of the whole sky or around a pole.
  [[nodiscard]] std::vector<Crossing> inner_labels(Coordinate coordinate) const;

 private:
  using Angles = std::array<double, 2>;
  static constexpr int edge_steps = 48;

  [[nodiscard]] std::optional<Angles> angles_at(QPointF screen) const;
  [[nodiscard]] std::optional<QPointF> place_of(Coordinate coordinate, double own,
                                                double other) const;
  [[nodiscard]] QPointF point_on(Side side, double fraction) const;
  [[nodiscard]] Crossing crossing_at(Coordinate coordinate, double value, Side side,
                                     Interval within, bool rises) const;
  [[nodiscard]] Side labelled_side(Coordinate coordinate) const;
  /// Returns how far a coordinate moves along a side. `on_sphere` shortens longitudes near a pole.
  [[nodiscard]] double change(Coordinate coordinate, Side side, bool on_sphere) const;
  [[nodiscard]] std::size_t values_on_frame(Coordinate coordinate) const;
  [[nodiscard]] std::vector<double> values(Coordinate coordinate) const;
  void find_extent();
  void choose_step(Coordinate coordinate, double line_height);

  const Wcs& wcs_;
  PlotMap map_;
  std::array<std::array<std::optional<Angles>, edge_steps + 1>, 4> edges_;
  std::array<TickStyle, 2> styles_;
  std::array<Interval, 2> extents_{};  ///< That of the longitude may pass 360.
  Angles steps_{};                     ///< These are 0 if the window shows no sky.
  bool has_pole_ = false;
  bool is_longitude_below_ = true;
};

}  // namespace teravox::figures
