#include "viewer/figures/volume_painter.hpp"

#include <QPainterPath>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/protocol/colour_points.hpp"
#include "viewer/figures/mark_painter.hpp"
#include "viewer/figures/plot_content.hpp"

namespace teravox::figures {
namespace {

constexpr QColor text_colour{0xe6, 0xe6, 0xe6};

/// One of a box's twelve edges: along an axis, on the upper or lower face of each of the others.
struct Edge {
  int axis;
  Point start;
  Point end;
  int faces_seen;  ///< Of its two. With one, it is on the box's outline.
};

std::vector<Edge> edges_of(const Box& box, const Projection& projection) {
  std::vector<Edge> edges;
  for (const int axis : memory_order) {
    for (int corner = 0; corner < 4; ++corner) {
      Edge edge{axis, to_point(box.begin) - Point{0.5, 0.5, 0.5}, {}, 0};
      for (int other = 1; other <= 2; ++other) {
        const int across = (axis + other) % 3;
        const bool upper = (corner & other) != 0;
        if (upper) edge.start[across] = faces_of(box.along(across)).to;
        edge.faces_seen += projection.sees_face(across, upper) ? 1 : 0;
      }
      edge.end = edge.start;
      edge.end[axis] = faces_of(box.along(axis)).to;
      edges.push_back(edge);
    }
  }
  return edges;
}

void paint_box(QPainter& painter, const Box& box, const Projection& projection, QColor colour) {
  for (const Edge& edge : edges_of(box, projection)) {
    colour.setAlphaF(std::array{0.2F, 0.75F, 0.4F}.at(edge.faces_seen));
    painter.setPen(colour);
    painter.drawLine(projection.to_screen(edge.start), projection.to_screen(edge.end));
  }
}

/// The cells' edges on the three far faces, where they hide nothing.
void paint_grid(QPainter& painter, const NoiseCellGrid& grid, const Projection& projection) {
  painter.setPen(QColor(0x8a, 0xd0, 0x6a, 110));
  for (const int face : memory_order) {
    for (const int turn : {1, 2}) {
      const int cut = (face + turn) % 3;
      const int along = (face + 3 - turn) % 3;
      for (Index cell = 1; cell < grid.counts[cut]; cell += ceil_div(grid.counts[cut], 100)) {
        Point start;
        start[face] = faces_of(grid.box.along(face)).at(projection.sees_face(face, true) ? 0 : 1);
        start[cut] = static_cast<double>(grid.edge(cut, cell)) - 0.5;
        Point end = start;
        start[along] = faces_of(grid.box.along(along)).from;
        end[along] = faces_of(grid.box.along(along)).to;
        painter.drawLine(projection.to_screen(start), projection.to_screen(end));
      }
    }
  }
}

/// Paints over all that lies around the box's outline.
void cover_around(QPainter& painter, const QRectF& bounds, const Box& box,
                  const Projection& projection, const QColor& colour) {
  QPolygonF outline;
  for (const Edge& edge : edges_of(box, projection)) {
    if (edge.faces_seen == 1)
      outline << projection.to_screen(edge.start) << projection.to_screen(edge.end);
  }
  const QPointF middle = outline.boundingRect().center();
  std::ranges::sort(outline, {},
                    [middle](QPointF corner) { return QLineF(middle, corner).angle(); });
  QPainterPath around;
  around.addRect(bounds.adjusted(-2, -2, 2, 2) | outline.boundingRect());
  around.addPolygon(outline);
  around.closeSubpath();
  painter.fillPath(around, colour);
}

ColourBar colour_bar_of(const Frame& frame) {
  const QString unit = frame.is_clipped ? "local σ" : shown(frame.unit);
  return frame.mode == RenderMode::maximum
             ? ColourBar::of_map(frame.display.colour_map(), frame.scale(), unit)
             : ColourBar::of_function(function_in(frame.display), frame.scale(), unit);
}

QRectF legend_box(const QRectF& bounds, const ColourBar& bar, const QFontMetricsF& metrics) {
  return {bounds.right() - bar.width(metrics) - 14, bounds.top() + 6, bar.width(metrics) + 12,
          std::min(0.45 * bounds.height(), 260.0) + 20};
}

/// Paints a title along the painter's x. If the legend would cut it, only its unit is kept.
void paint_edge_title(QPainter& painter, const QString& title, const QTransform& to_screen,
                      const QRectF& legend) {
  const QFontMetricsF metrics(painter.font());
  painter.save();
  painter.setTransform(to_screen, true);
  for (const QString& text : {title, title.section(" (", -1).section(',', 0, 0).remove(')')}) {
    QRectF box(0, 0, metrics.horizontalAdvance(text), metrics.height());
    box.moveCenter({});
    if (to_screen.map(QPolygonF(box)).intersects(QPolygonF(legend))) continue;
    paint_centred(painter, text, {});
    break;
  }
  painter.restore();
}

/// Labels the edge along an axis that lies furthest toward the lower left.
void paint_axis(QPainter& painter, const QRectF& bounds, int axis, const VolumeScene& scene,
                const Projection& projection, const QRectF& legend, LabelRoom& room) {
  std::vector<Edge> edges = edges_of(scene.frame.box, projection);
  std::erase_if(edges, [axis](const Edge& edge) { return edge.axis != axis; });
  const QLineF any(projection.to_screen(edges[0].start), projection.to_screen(edges[0].end));
  if (any.length() < 45) return;
  const QPointF along = (any.p2() - any.p1()) / any.length();
  QPointF outward(-along.y(), along.x());
  if (QPointF::dotProduct(outward, axis == y_axis ? QPointF(-1, 0.01) : QPointF(0.01, 1)) < 0)
    outward = -outward;
  const Edge edge = std::ranges::max(edges, {}, [&](const Edge& one) {
    return QPointF::dotProduct(projection.to_screen(one.start), outward);
  });
  const QLineF line(projection.to_screen(edge.start), projection.to_screen(edge.end));
  const Axis labels =
      scene.facts->axis(axis, scene.frame.box.along(axis), edge.start, scene.spectral_type);

  const QFontMetricsF metrics(painter.font());
  const QSizeF largest(widest_label(labels.ticks(labels.range, 5), metrics), metrics.height());
  // Labels clear each other once they are apart either across or down the screen.
  const double spacing = std::min((largest.width() + 10) / std::max(1e-6, std::abs(along.x())),
                                  1.5 * largest.height() / std::max(1e-6, std::abs(along.y())));
  for (const Tick& tick : labels.ticks(
           labels.range, std::min(40, static_cast<int>(line.length() / std::max(spacing, 30.0))))) {
    const QPointF foot = line.pointAt(labels.range.fraction_at(tick.place));
    const QSizeF size(metrics.horizontalAdvance(tick.label), metrics.capHeight());
    const QPointF center = foot + (9 + extent_along(size, outward) / 2) * outward;
    painter.drawLine(foot, foot + 5 * outward);
    QRectF box({}, size + QSizeF(3, 2));
    box.moveCenter(center);
    if (room.claim(box)) paint_centred(painter, tick.label, center);
  }
  // A title that would run off the bottom or the top slides along its edge.
  QPointF middle =
      line.center() + (13 + extent_along(largest, outward) + metrics.height() / 2) * outward;
  const double reach =
      (std::abs(along.y()) * metrics.horizontalAdvance(labels.title) + metrics.height()) / 2;
  const double excess = std::max(0.0, middle.y() + reach - bounds.bottom()) -
                        std::max(0.0, bounds.top() - middle.y() + reach);
  if (std::abs(excess) < std::abs(along.y()) * line.length() / 2)
    middle -= excess / along.y() * along;
  const double angle =
      std::remainder(std::atan2(along.y(), along.x()) * 180 / std::numbers::pi, 180);
  paint_edge_title(
      painter, labels.title,
      QTransform::fromTranslate(middle.x(), middle.y()).rotate(angle > 89 ? angle - 180 : angle),
      legend);
}

QImage surface_image(const ShadedMesh& surface, const Camera& camera) {
  const std::vector<std::uint8_t> lights = surface.draw(camera);
  QList<QRgb> colours(256, 0);
  for (int light = 1; light < 256; ++light)
    colours[light] = qRgb(ink::surface.red() * light / 255, ink::surface.green() * light / 255,
                          ink::surface.blue() * light / 255);
  QImage image =
      QImage(lights.data(), camera.width, camera.height, camera.width, QImage::Format_Indexed8)
          .mirrored();
  image.setColorTable(colours);
  return image.convertToFormat(QImage::Format_ARGB32_Premultiplied);
}

/// The rectangle around a mark that lies in the frame's box.
std::optional<QRectF> place_in_volume(const Mark& mark, const Box& box,
                                      const Projection& projection) {
  for (const int axis : memory_order) {
    const Interval faces = faces_of(box.along(axis));
    if (!(mark.place[axis] >= faces.from && mark.place[axis] <= faces.to)) return std::nullopt;
  }
  QPolygonF corners({projection.to_screen(mark.place)});
  if (mark.extent.empty()) return corners.boundingRect();
  // The boxes of several sources overlap on the screen, so only a chosen one shows its own.
  if (!mark.is_chosen) return corners.boundingRect().adjusted(-9, -9, 9, 9);
  for (const Edge& edge : edges_of(mark.extent, projection))
    corners << projection.to_screen(edge.start) << projection.to_screen(edge.end);
  return corners.boundingRect();
}

void paint_marks(QPainter& painter, const VolumeScene& scene, const Projection& projection) {
  if (scene.sight) {
    painter.setPen(QPen(ink::crosshair, 1, Qt::DashLine));
    painter.drawLine(projection.to_screen(scene.sight->start),
                     projection.to_screen(scene.sight->end));
  }
  if (!scene.crosshair) return;
  const QPointF spot = projection.to_screen(*scene.crosshair);
  painter.setPen(QPen(ink::crosshair, 1.4));
  painter.drawEllipse(spot, 6, 6);
  for (const QPointF arm : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)})
    painter.drawLine(spot + 6 * arm, spot + 11 * arm);
}

void paint_legend(QPainter& painter, const QRectF& bounds, const VolumeScene& scene,
                  const Theme& theme) {
  const Frame& frame = scene.frame;
  const QFontMetricsF metrics(painter.font());
  const ColourBar bar = colour_bar_of(frame);
  const QRectF backing = legend_box(bounds, bar, metrics);
  const QColor shade = theme.is_paper ? theme.background : QColor(0, 0, 0, 170);
  painter.setRenderHint(QPainter::Antialiasing, theme.is_paper);
  painter.fillRect(backing, shade);
  painter.setPen(theme.is_paper ? theme.text : text_colour);
  bar.paint(painter, backing.topLeft() + QPointF(6, 10), backing.height() - 20, bounds);
  if (scene.lines) {
    const ColourBar speeds = scene.lines->colour_bar();
    const QRectF below = legend_box(bounds, speeds, metrics).translated(0, backing.height());
    const double height = std::min(below.height(), bounds.bottom() - below.top()) - 20;
    painter.fillRect(QRectF(below.topLeft(), QSizeF(below.width(), height + 20)), shade);
    speeds.paint(painter, below.topLeft() + QPointF(6, 10), height, bounds);
  }
  const double width = backing.left() - bounds.left() - 16;
  QPointF start = bounds.topLeft() + QPointF(10, 8 + metrics.ascent());
  for (const QString& line :
       theme.is_paper ? wrapped_lines(scene.title, painter.font(), width)
                      : QStringList(metrics.elidedText(scene.title, Qt::ElideMiddle, width))) {
    if (theme.is_paper)
      painter.fillRect(metrics.boundingRect(line).translated(start).adjusted(-2, 0, 2, 0), shade);
    painter.drawText(start, line);
    start.ry() += metrics.height();
  }
  if (!frame.is_preview) return;
  const QString text =
      frame.rough_fraction
          ? QString("Rough: %1% of the channels").arg(std::lround(100 * *frame.rough_fraction))
          : "Preview";
  const QRectF badge(bounds.left() + 10, bounds.top() + 14 + metrics.height(),
                     metrics.horizontalAdvance(text) + 12, metrics.height() + 4);
  painter.fillRect(badge, ink::noise);
  painter.setPen(Qt::black);
  painter.drawText(badge, Qt::AlignCenter, text);
}

}  // namespace

Projection::Projection(const Camera& camera, const QRectF& bounds)
    : camera_(camera),
      basis_(camera.basis()),
      middle_(bounds.center()),
      magnification_(std::min(bounds.width(), bounds.height()) /
                     std::min(camera.width, camera.height)) {}

QPointF Projection::to_screen(Point voxel) const {
  Point offset = voxel - camera_.center;
  offset.z *= camera_.z_scale;
  return middle_ + magnification_ * camera_.scale *
                       QPointF(dot(offset, basis_.right), -dot(offset, basis_.up));
}

QRectF Projection::picture() const {
  const QPointF half = magnification_ / 2 * QPointF(camera_.width, camera_.height);
  return {middle_ - half, middle_ + half};
}

void paint_volume(QPainter& painter, const QRectF& bounds, const VolumeScene& scene,
                  const Theme& theme) {
  const Projection projection(scene.frame.camera, scene.picture.value_or(bounds));
  painter.save();
  if (!theme.is_paper) painter.setClipRect(bounds);
  painter.fillRect(bounds, Qt::black);
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.drawImage(projection.picture(), scene.frame.image);
  if (scene.surface)
    painter.drawImage(projection.picture(), surface_image(*scene.surface, scene.frame.camera));
  painter.setRenderHint(QPainter::Antialiasing);
  if (theme.is_paper) cover_around(painter, bounds, scene.frame.box, projection, theme.background);
  if (scene.lines)
    scene.lines->paint(painter, scene.frame.camera,
                       [&](Point at) { return projection.to_screen(at); });
  if (scene.grid) paint_grid(painter, *scene.grid, projection);
  for (const Box& box : scene.client_boxes) paint_box(painter, box, projection, ink::path);
  paint_box(painter, scene.frame.box, projection, text_colour);
  painter.setPen(theme.is_paper ? theme.text : text_colour);
  const QRectF legend =
      legend_box(bounds, colour_bar_of(scene.frame), QFontMetricsF(painter.font()));
  LabelRoom room(bounds);
  room.claim(legend);
  const QFontMetricsF metrics(painter.font());
  room.claim(
      {bounds.topLeft() + QPointF(8, 6), QSizeF(std::min(metrics.horizontalAdvance(scene.title) + 4,
                                                         legend.left() - bounds.left() - 10),
                                                metrics.height() + 2)});
  for (const int axis : memory_order)
    paint_axis(painter, bounds, axis, scene, projection, legend, room);
  if (scene.marks)
    paint_mark_sets(painter, bounds, *scene.marks, room, [&](const Mark& mark) {
      return place_in_volume(mark, scene.frame.box, projection);
    });
  paint_marks(painter, scene, projection);
  paint_legend(painter, bounds, scene, theme);
  painter.restore();
}

}  // namespace teravox::figures
