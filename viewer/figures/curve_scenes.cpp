#include "viewer/figures/curve_scenes.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "common/commands/quantities.hpp"

namespace teravox::figures {
namespace {

QString aperture_title(const wire::SpectrumRequest& request) {
  if (!request.has_circle()) {
    if (!request.cube().region().empty()) return "In the region";
    if (request.cube().has_source()) return QString("Source %1").arg(request.cube().source());
    return request.cube().mask().empty() ? "All pixels" : "In the mask";
  }
  const wire::Quantity& radius = request.circle().radius();
  return "Within " + shown(written_quantity(radius)) +
         (radius.unit() == wire::Quantity::VOXEL ? " pixels of " : " of ") +
         shown(written_position(request.circle().center()));
}

/// Returns the values that lie one error below a curve, or one above it.
std::vector<double> beside(const Curve& curve, double sign) {
  std::vector<double> edge = curve.values;
  for (std::size_t index = 0; index < std::min(edge.size(), curve.errors.size()); ++index) {
    if (std::isfinite(curve.errors[index])) edge[index] += sign * curve.errors[index];
  }
  return edge;
}

void paint_curve(QPainter& painter, const PlotMap& map, const Curve& curve) {
  if (!curve.errors.empty())
    paint_band(painter, map, beside(curve, -1), beside(curve, 1), curve.first(), curve.step(),
               ink::band);
  QColor faint = map.theme.text;
  faint.setAlpha(map.theme.is_paper ? 110 : 70);
  painter.setPen(QPen(faint, map.theme.is_paper ? 0.6 : 1));
  painter.drawLine(map.to_screen({map.x.from, 0}), map.to_screen({map.x.to, 0}));
  // Many channels need a finer line, or they would merge.
  const bool is_dense = map.x.length() / curve.step() > map.area.width();
  painter.setPen(map.theme.is_paper ? QPen(ink::printed_curve, is_dense ? 0.6 : 1.1, Qt::SolidLine,
                                           Qt::FlatCap, Qt::RoundJoin)
                                    : QPen(ink::curve, 1));
  paint_steps(painter, map, curve.values, curve.first(), curve.step());
}

}  // namespace

double Curve::step() const {
  if (points.size() < 2 || points[0] == points[1]) return 1;
  return std::sqrt(dot(points[1] - points[0], points[1] - points[0]));
}

Curve spectrum_curve(const wire::SpectrumRequest& request, const wire::SpectrumReply& reply,
                     const CubeFacts& facts) {
  const bool has_flux = !reply.flux_jy().empty();
  const auto& values = has_flux ? reply.flux_jy() : reply.values();
  const auto& errors = has_flux ? reply.flux_jy_errors() : reply.errors();
  Curve curve{{values.begin(), values.end()}, "Value", reply.unit(), "", reply.first_channel()};
  curve.errors.assign(errors.begin(), errors.end());
  for (int index = 0; index + 2 < reply.points_size(); index += 3)
    curve.points.push_back({reply.points(index), reply.points(index + 1), reply.points(index + 2)});
  if (request.has_pick()) curve.title = "Line of sight, from near to far";
  if (!curve.points.empty()) return curve;
  if (reply.pixel_size() == 2) {
    const Voxel pixel{reply.pixel(0), reply.pixel(1), 0};
    curve.title =
        QString("Pixel %1,%2   ").arg(pixel.x).arg(pixel.y) + facts.sky_text(to_point(pixel));
    return curve;
  }
  curve.quantity = has_flux ? "Flux" : "Mean";
  if (has_flux) curve.unit = "Jy";
  curve.title = aperture_title(request);
  if (reply.has_flux_jy_kms())
    curve.title += QChar(QChar::LineSeparator) + ("Aperture flux " + flux_text(reply));
  return curve;
}

QString flux_text(const wire::SpectrumReply& reply) {
  if (reply.flux_jy_size() == 1)
    return measured_text(reply.flux_jy(0),
                         reply.flux_jy_errors().empty() ? 0 : reply.flux_jy_errors(0), "Jy");
  return reply.has_flux_jy_kms()
             ? measured_text(reply.flux_jy_kms(), reply.flux_jy_kms_error(), "Jy km/s")
             : "";
}

PlotScene curve_scene(const Curve& curve, const SharedFacts& facts,
                      const std::string& spectral_type) {
  const Index count = std::ssize(curve.values);
  const Axis x =
      curve.points.empty()
          ? facts->rising_z_axis({curve.first_channel, curve.first_channel + count}, spectral_type)
          : Axis{"Distance along the line (voxels)",
                 {-0.5 * curve.step(), (static_cast<double>(count) - 0.5) * curve.step()}};
  const auto range_of = [&](double sign) {
    return range_to_show(beside(curve, sign), curve.first(), x.range, curve.step());
  };
  return {
      .x = x,
      .y = {with_unit(curve.quantity, curve.unit), {range_of(-1).from, range_of(1).to}},
      .paint = [curve](QPainter& painter, const PlotMap& map) { paint_curve(painter, map, curve); },
      .title = curve.title,
      .zooms_y = false,
      .keeps_alive = facts};
}

PlotScene light_curve_scene(const std::vector<double>& times, const std::vector<double>& values,
                            const QString& quantity, const QString& title) {
  const auto paint = [=](QPainter& painter, const PlotMap& map) {
    const QColor colour = map.theme.is_paper ? ink::printed_curve : ink::curve;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour, 1.2));
    painter.setBrush(colour);
    const bool has_dots = 4 * static_cast<double>(times.size()) < map.area.width();
    for (std::size_t step = 0; step < times.size(); ++step) {
      if (std::isnan(values[step])) continue;
      const QPointF place = map.to_screen({times[step], values[step]});
      if (has_dots && map.area.contains(place)) painter.drawEllipse(place, 1.5, 1.5);
      if (step > 0 && !std::isnan(values[step - 1]))
        painter.drawLine(map.to_screen({times[step - 1], values[step - 1]}), place);
    }
    painter.setBrush(Qt::NoBrush);
  };
  const double margin = 0.02 * (times.back() - times.front());
  return {.x = {"Time (s)", {times.front() - margin, times.back() + margin}},
          .y = {quantity, range_to_show(values, 0, {-1, static_cast<double>(values.size())})},
          .paint = paint,
          .title = title,
          .zooms_y = false};
}

PlotScene histogram_scene(const wire::HistogramReply& histogram) {
  constexpr double floor = -0.3;  // A count of 1 must show.
  std::vector<double> heights;
  for (const Index count : histogram.counts())
    heights.push_back(count > 0 ? std::log10(static_cast<double>(count)) : floor);
  const Interval edges{histogram.edges(0), *histogram.edges().rbegin()};
  const double step = edges.length() / histogram.counts_size();
  const auto paint = [=](QPainter& painter, const PlotMap& map) {
    paint_band(painter, map, std::vector(heights.size(), floor), heights, edges.from + step / 2,
               step, ink::band);
    painter.setPen(QPen(ink::printed_curve, 0.7, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin));
    paint_steps(painter, map, heights, edges.from + step / 2, step);
  };
  return {.x = {with_unit("Value", histogram.unit()), edges},
          .y = {.title = "Voxels in each bin",
                .range = {floor, std::max(1.0, std::ranges::max(heights)) * 1.05 + 0.1},
                .style = TickStyle::decades},
          .paint = paint};
}

}  // namespace teravox::figures
