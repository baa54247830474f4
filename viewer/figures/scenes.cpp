#include "viewer/figures/scenes.hpp"

#include <QPainter>
#include <cmath>

namespace teravox::figures {
namespace {

using wire::MomentRequest;

Range voxels_within(Interval faces) {
  return {std::llround(faces.from + 0.5), std::llround(faces.to + 0.5)};
}

}  // namespace

PlotScene raster_scene(Axis x, Axis y, const Raster& raster, const MapStyle& style,
                       const SharedFacts& facts) {
  const Scale& scale = style.scale;
  const QImage image =
      raster.coloured(Palette(ColourMap(style.colour_map), scale.stretch, scale.low, scale.high));
  const Raster extent{{}, raster.width, raster.height, raster.x, raster.y};
  PlotScene scene{std::move(x), std::move(y), [=](QPainter& painter, const PlotMap& map) {
                    paint_raster(painter, map, extent, image);
                  }};
  scene.layers.colour_at = [=](QPointF place) { return colour_under(extent, image, place); };
  scene.colour_bar = ColourBar::of_map(style.colour_map, scale, shown(style.unit));
  scene.keeps_alive = facts;
  return scene;
}

PlotScene map_scene(const Raster& raster, const MapStyle& style, const SharedFacts& facts,
                    Index channel) {
  const Point corner{raster.x.from, raster.y.from, 0};
  PlotScene scene =
      raster_scene(facts->axis(x_axis, voxels_within(raster.x), corner, ""),
                   facts->axis(y_axis, voxels_within(raster.y), corner, ""), raster, style, facts);
  scene.has_square_pixels = facts->has_square_pixels();
  if (facts->wcs()->has_sky()) scene.layers.sky = facts->wcs();
  scene.layers.beam = facts->beam_outline(channel);
  return scene;
}

MapStyle moment_style(MomentRequest::Order order, const Raster& raster, MapStyle style) {
  // Noise gives the mean and the dispersion wild values, where intensities have their signal.
  style.scale =
      raster.span(order == MomentRequest::INTEGRAL || order == MomentRequest::PEAK ? 0.001 : 0.05);
  if (order == MomentRequest::MEAN || order == MomentRequest::PEAK_AT)
    style.colour_map = "coolwarm";
  // The service spells an integral's unit for programs.
  if (order == MomentRequest::INTEGRAL)
    style.unit = QString::fromStdString(style.unit).replace(" beam-1 ", " beam⁻¹ ").toStdString();
  return style;
}

QString moment_title(const MomentRequest& request, const wire::MomentReply& reply,
                     std::optional<Range> channels) {
  const MomentRequest::Order order = request.order();
  QString title =
      std::array{"Integrated intensity", "Weighted mean", "Dispersion", "Peak", "Place of the peak"}
          .at(order);
  if (const std::string& type = reply.frame().type(); !type.empty() && order != MomentRequest::PEAK)
    title += ", " + CubeFacts::name_of(type).toLower();
  if (channels) title += QString(", channels %1–%2").arg(channels->begin).arg(channels->end - 1);
  if (request.has_above()) title += QString(", above %1").arg(request.above());
  if (request.has_clip()) title += QString(", above %1σ").arg(request.clip().threshold());
  return title;
}

PlotScene pv_scene(const wire::PvReply& reply, const Raster& raster, const MapStyle& style,
                   const SharedFacts& facts, Range channels, const std::string& spectral_type,
                   double origin) {
  const Index samples = reply.samples() > 0 ? reply.samples() : raster.width;
  const double per_sample = (reply.has_length_deg() ? reply.length_deg() : reply.length_pixels()) /
                            static_cast<double>(std::max<Index>(1, samples - 1));
  const Reading offset = [=](double sample) { return (sample - origin) * per_sample; };
  const Interval range = faces_of({0, samples});
  return raster_scene(reply.has_length_deg()
                          ? offset_axis("Offset along the line", range, offset)
                          : Axis{"Offset along the line (pixels)", range, offset},
                      facts->rising_z_axis(channels, spectral_type), raster, style, facts);
}

}  // namespace teravox::figures
