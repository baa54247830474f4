// The ticks, labels and titles on the frame of a plot.
#pragma once

#include "viewer/figures/graticule.hpp"
#include "viewer/figures/plot_scene.hpp"

namespace teravox::figures {

class PlotFrame {
 public:
  static constexpr double tick_length = 4;
  static constexpr double gap = 3;

  PlotFrame(const PlotScene& scene, const PlotMap& map, const QFontMetricsF& metrics);

  /// These return the room that the labels and the title take beside and below the frame.
  [[nodiscard]] double left_margin() const;
  static double bottom_margin(const QFontMetricsF& metrics);

  /// Paints the frame and its ticks, without any text.
  void paint_ticks(QPainter& painter) const;
  /// Paints the labels and titles at the left and the bottom. All stay within `bounds`, and a
  /// label that would touch another is left out.
  void paint_labels(QPainter& painter, const QRectF& bounds) const;

 private:
  struct FrameTick {
    Side side;
    QPointF place;
    QPointF outward;
    QStringList fields;  ///< These make the label, if the tick has one.
  };

  void add_plain_ticks(const PlotScene& scene);
  void add_sky_ticks(const MapLayers& layers);

  PlotMap map_;
  QFontMetricsF metrics_;
  std::vector<FrameTick> ticks_;  ///< Those of one side are in the order in which they are read.
  QString x_title_;
  QString y_title_;
};

}  // namespace teravox::figures
