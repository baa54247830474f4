#include "viewer/figures/scenes.hpp"

#include <QPainter>
#include <cmath>

namespace teravox::figures {

namespace {

PlotScene raster_scene(Axis x, Axis y, const Raster& raster, const MapStyle& style,
                       const SharedFacts& facts) {
  const Scale& scale = style.scale;
  const QImage image =
      raster.coloured(Palette(ColourMap(style.colour_map), scale.stretch, scale.low, scale.high));
  const Raster extent{{}, raster.width, raster.height, raster.x, raster.y};
  PlotScene scene{std::move(x), std::move(y), [=](QPainter& painter, const PlotMap& map) {
                    paint_raster(painter, map, extent, image);
                  }};
  scene.colour_bar = ColourBar::of_map(style.colour_map, scale, shown(style.unit));
  scene.keeps_alive = facts;
  return scene;
}

Range voxels_within(Interval faces) {
  return {std::llround(faces.from + 0.5), std::llround(faces.to + 0.5)};
}

}  // namespace

PlotScene map_scene(const Raster& raster, const MapStyle& style, const SharedFacts& facts,
                    Index channel) {
  const Point corner{raster.x.from, raster.y.from, 0};
  PlotScene scene =
      raster_scene(facts->axis(x_axis, voxels_within(raster.x), corner, ""),
                   facts->axis(y_axis, voxels_within(raster.y), corner, ""), raster, style, facts);
  scene.has_square_pixels = true;
  scene.overlay([outline = facts->beam_outline(channel)](QPainter& painter, const PlotMap& map) {
    paint_beam(painter, map, outline);
  });
  return scene;
}

PlotScene moment_scene(const wire::MomentRequest& request, const wire::MomentReply& reply,
                       const Raster& raster, MapStyle style, const SharedFacts& facts,
                       Range usual_channels, Index channel) {
  using wire::MomentRequest;
  const MomentRequest::Order order = request.order();
  // Noise gives the mean and the dispersion wild values, where intensities have their signal.
  style.scale =
      raster.span(order == MomentRequest::INTEGRAL || order == MomentRequest::PEAK ? 0.001 : 0.05);
  if (order == MomentRequest::MEAN) style.colour_map = "coolwarm";
  PlotScene scene = map_scene(raster, style, facts, channel);
  scene.title = std::array{"Integrated intensity", "Weighted mean", "Dispersion", "Peak"}.at(order);
  if (const std::string& type = reply.frame().type(); !type.empty() && order != MomentRequest::PEAK)
    scene.title += ", " + CubeFacts::name_of(type).toLower();
  if (const Range channels = box_of(request.cube(), facts->box()).along(z_axis);
      channels != usual_channels)
    scene.title += QString(", channels %1–%2").arg(channels.begin).arg(channels.end - 1);
  if (request.has_clip()) scene.title += QString(", above %1σ").arg(request.clip().threshold());
  return scene;
}

PlotScene pv_scene(const wire::PvReply& reply, const Raster& raster, const MapStyle& style,
                   const SharedFacts& facts, Range channels, const std::string& spectral_type) {
  const double per_sample =
      (reply.has_length_deg() ? 3600 * reply.length_deg() : reply.length_pixels()) /
      static_cast<double>(std::max<Index>(1, raster.width - 1));
  return raster_scene(
      {reply.has_length_deg() ? "Offset along the line (arcsec)" : "Offset along the line (pixels)",
       raster.x, [per_sample](double sample) { return sample * per_sample; }},
      facts->rising_z_axis(channels, spectral_type), raster, style, facts);
}

double Curve::step() const {
  if (points.size() < 2 || points[0] == points[1]) return 1;
  return std::sqrt(dot(points[1] - points[0], points[1] - points[0]));
}

PlotScene curve_scene(const Curve& curve, const SharedFacts& facts,
                      const std::string& spectral_type) {
  const Index count = std::ssize(curve.values);
  const Axis x =
      curve.points.empty()
          ? facts->rising_z_axis({curve.first_channel, curve.first_channel + count}, spectral_type)
          : Axis{"Depth along the line of sight (voxels)",
                 {-0.5 * curve.step(), (static_cast<double>(count) - 0.5) * curve.step()}};
  const Axis y{curve.quantity + (curve.unit.empty() ? "" : " (" + shown(curve.unit) + ')'),
               range_to_show(curve.values, curve.first(), x.range, curve.step())};
  const auto paint = [curve](QPainter& painter, const PlotMap& map) {
    QColor faint = painter.pen().color();
    faint.setAlpha(70);
    painter.setPen(faint);
    painter.drawLine(map.to_screen({map.x.from, 0}), map.to_screen({map.x.to, 0}));
    painter.setPen(QPen(ink::curve, 1));
    paint_steps(painter, map, curve.values, curve.first(), curve.step());
  };
  return {
      .x = x, .y = y, .paint = paint, .title = curve.title, .zooms_y = false, .keeps_alive = facts};
}

}  // namespace teravox::figures
