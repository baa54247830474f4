#include "viewer/gui/panels/plot.hpp"

#include <QAction>
#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

namespace teravox::gui {
namespace {

constexpr double tick_length = 4;
constexpr double gap = 3;

/// Moves an interval, and shrinks it if need be, to lie within another.
Interval confined(Interval wanted, Interval whole) {
  const double length = std::clamp(wanted.length(), 1e-6 * whole.length(), whole.length());
  const double low = std::max(whole.low(), std::min(wanted.low(), whole.high() - length));
  if (length == whole.length()) return whole;
  return whole.from < whole.to ? Interval{low, low + length} : Interval{low + length, low};
}

std::vector<Tick> y_ticks(const Axis& axis, Interval visible, double height,
                          const QFontMetricsF& metrics) {
  return axis.ticks(visible, std::clamp(static_cast<int>(height / (1.4 * metrics.height())), 3,
                                        static_cast<int>(5 + height / 120)));
}

void paint_x_axis(QPainter& painter, const Axis& axis, const PlotMap& map, const QRectF& bounds) {
  const QFontMetricsF metrics(painter.font());
  const double widest = widest_label(axis.ticks(map.x, 6), metrics);
  double free_from = bounds.left();
  std::vector<Tick> ticks =
      axis.ticks(map.x, std::clamp(static_cast<int>(map.area.width() / (widest + 12)), 2,
                                   static_cast<int>(2 + map.area.width() / 55)));
  if (map.x.to < map.x.from) std::ranges::reverse(ticks);
  for (const Tick& tick : ticks) {
    const double x = map.to_screen({tick.place, 0}).x();
    painter.drawLine(QLineF(x, map.area.bottom(), x, map.area.bottom() + tick_length));
    const double half = metrics.horizontalAdvance(tick.label) / 2;
    if (x - half < free_from || x + half > bounds.right()) continue;
    painter.drawText(QPointF(x - half, map.area.bottom() + tick_length + metrics.ascent()),
                     tick.label);
    free_from = x + half + 6;
  }
  const QString title = metrics.elidedText(axis.title, Qt::ElideRight, bounds.width());
  const double width = metrics.horizontalAdvance(title);
  painter.drawText(QPointF(std::min(map.area.center().x() - width / 2, bounds.right() - width),
                           map.area.bottom() + tick_length + metrics.height() + metrics.ascent()),
                   title);
}

void paint_y_axis(QPainter& painter, const Axis& axis, const PlotMap& map, const QRectF& bounds) {
  const QFontMetricsF metrics(painter.font());
  const std::vector<Tick> ticks = y_ticks(axis, map.y, map.area.height(), metrics);
  for (const Tick& tick : ticks) {
    const double y = map.to_screen({0, tick.place}).y();
    painter.drawLine(QLineF(map.area.left() - tick_length, y, map.area.left(), y));
    painter.drawText(
        QPointF(map.area.left() - tick_length - gap - metrics.horizontalAdvance(tick.label),
                y + metrics.capHeight() / 2),
        tick.label);
  }
  const double x = std::max(bounds.left() + metrics.height() / 2,
                            map.area.left() - tick_length - 2 * gap - widest_label(ticks, metrics) -
                                metrics.height() / 2);
  paint_upright_title(painter, axis.title, {x, map.area.center().y()},
                      bounds.adjusted(0, gap, 0, -gap));
}

}  // namespace

Plot::Plot(const QString& name, QString placeholder) : placeholder_(std::move(placeholder)) {
  setObjectName(name);
  setMouseTracking(true);
  setFocusPolicy(Qt::ClickFocus);
  setMinimumSize(220, 110);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  addAction("Zoom out", this, &Plot::zoom_out);
}

void Plot::set_scene(std::optional<PlotScene> scene) {
  const Interval x = x_;
  const Interval y = y_;
  if (scene && (!scene_ || scene->x.range != scene_->x.range)) x_ = scene->x.range;
  if (scene && (!scene_ || scene->y.range != scene_->y.range)) y_ = scene->y.range;
  if (scene && scene->has_square_pixels && (x != x_ || y != y_)) {
    x_ = scene->x.range;
    y_ = scene->y.range;
  }
  scene_ = std::move(scene);
  update();
}

void Plot::zoom_out() {
  if (scene_) set_view(scene_->x.range, scene_->y.range);
}

void Plot::set_view(Interval x, Interval y) {
  if (!scene_) return;
  x_ = confined(x, scene_->x.range);
  if (scene_->zooms_y) y_ = confined(y, scene_->y.range);
  update();
  Q_EMIT view_changed();
}

PlotMap Plot::map_for(const QRectF& bounds) const {
  if (!scene_) return {bounds, x_, y_};
  const QFontMetricsF metrics(label_font(font()));
  const double top = scene_->title.isEmpty() ? metrics.height() / 2 : metrics.height() + 2 * gap;
  QRectF area = bounds.adjusted(0, top, 0, -tick_length - 2 * metrics.height() - gap);
  // Whole steps of margin keep the area from shaking while a live plot's labels change.
  const double labels = widest_label(y_ticks(scene_->y, y_, area.height(), metrics), metrics);
  area.setLeft(bounds.left() + metrics.height() + tick_length + 3 * gap +
               14 * std::ceil(labels / 14));
  area.setRight(bounds.right() -
                (scene_->colour_bar ? scene_->colour_bar->width(metrics) + 3 * gap : 10));
  area.setSize(area.size().expandedTo({8, 8}));
  if (scene_->has_square_pixels) {
    const QSizeF size = QSizeF(x_.length(), y_.length())
                            .scaled(area.size(), Qt::KeepAspectRatio)
                            .expandedTo({8, 8});
    area = {area.center() - QPointF(size.width(), size.height()) / 2, size};
  }
  return {QRectF(area.toRect()), x_, y_};
}

void Plot::paint(QPainter& painter, const QRectF& bounds, const QColor& text) const {
  painter.setPen(text);
  if (!scene_) {
    painter.setOpacity(0.6);
    painter.drawText(bounds.adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     placeholder_);
    return;
  }
  painter.setFont(label_font(font()));
  const PlotMap map = map_for(bounds);
  painter.save();
  painter.setClipRect(map.area);
  scene_->paint(painter, map);
  painter.restore();
  painter.drawRect(map.area);
  paint_x_axis(painter, scene_->x, map, bounds);
  paint_y_axis(painter, scene_->y, map, bounds);
  const QFontMetricsF metrics(painter.font());
  const QString title = metrics.elidedText(scene_->title, Qt::ElideRight, bounds.width() - 2 * gap);
  painter.drawText(
      QPointF(std::min(map.area.left(), bounds.right() - gap - metrics.horizontalAdvance(title)),
              map.area.top() - gap - metrics.descent()),
      title);
  if (scene_->colour_bar)
    scene_->colour_bar->paint(painter, {map.area.right() + 2 * gap, map.area.top()},
                              map.area.height(), bounds);
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  paint(painter, rect(), palette().text().color());
}

void Plot::resizeEvent(QResizeEvent* /*event*/) { Q_EMIT view_changed(); }

void Plot::wheelEvent(QWheelEvent* event) {
  const QPointF fixed = map().to_data(event->position());
  const double factor = std::pow(0.8, event->angleDelta().y() / 120.0);
  const auto about = [factor](Interval range, double place) {
    return Interval{place + factor * (range.from - place), place + factor * (range.to - place)};
  };
  set_view(about(x_, fixed.x()), about(y_, fixed.y()));
}

void Plot::mousePressEvent(QMouseEvent* event) {
  if (!scene_ || !map().area.adjusted(-6, -6, 6, 6).contains(event->position())) return;
  grabbed_ = map().to_data(event->position());
  if (event->button() == Qt::MiddleButton ||
      (event->button() == Qt::LeftButton && event->modifiers().testFlag(Qt::ControlModifier))) {
    drag_ = Drag::view;
  } else if (event->button() == Qt::LeftButton) {
    drag_ = Drag::data;
    Q_EMIT pressed(grabbed_, event->modifiers());
  }
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
  if (!scene_) return;
  const PlotMap now = map();
  const QPointF place = now.to_data(event->position());
  const QPointF shift = grabbed_ - place;
  if (drag_ == Drag::view)
    set_view({x_.from + shift.x(), x_.to + shift.x()}, {y_.from + shift.y(), y_.to + shift.y()});
  if (drag_ == Drag::data) Q_EMIT dragged(place);
  if (now.area.contains(event->position())) {
    Q_EMIT hovered(place);
  } else {
    Q_EMIT left();
  }
}

void Plot::mouseReleaseEvent(QMouseEvent* /*event*/) {
  if (std::exchange(drag_, Drag::none) == Drag::data) Q_EMIT released();
}

void Plot::mouseDoubleClickEvent(QMouseEvent* event) {
  if (!scene_ || event->button() != Qt::LeftButton) return;
  if (double_click_zooms_out_) zoom_out();
  Q_EMIT double_clicked(map().to_data(event->position()));
}

void Plot::leaveEvent(QEvent* /*event*/) { Q_EMIT left(); }

}  // namespace teravox::gui
