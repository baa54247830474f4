#include "viewer/gui/panels/plot.hpp"

#include <QAction>
#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

namespace teravox::gui {
namespace {

/// Moves an interval, and shrinks it if need be, to lie within another.
Interval confined(Interval wanted, Interval whole) {
  const double length = std::clamp(wanted.length(), 1e-6 * whole.length(), whole.length());
  const double low = std::max(whole.low(), std::min(wanted.low(), whole.high() - length));
  if (length == whole.length()) return whole;
  return whole.from < whole.to ? Interval{low, low + length} : Interval{low + length, low};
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
  relayer();
}

void Plot::relayer() {
  if (scene_ && add_layers_) add_layers_(scene_->layers);
  update();
}

void Plot::set_placeholder(const QString& text) {
  placeholder_ = text;
  update();
}

void Plot::fix_bar_width(bool is_fixed) {
  if (std::exchange(has_fixed_bar_, is_fixed) != is_fixed) update();
}

void Plot::zoom_out() {
  if (scene_) set_view(scene_->x.range, scene_->y.range);
}

void Plot::set_view(Interval x, Interval y) {
  if (!scene_) return;
  if (x == x_ && y == y_) return;
  x_ = confined(x, scene_->x.range);
  if (scene_->zooms_y) y_ = confined(y, scene_->y.range);
  update();
  Q_EMIT view_changed();
}

PlotMap Plot::map() const {
  const Theme theme{palette().base().color(), palette().text().color()};
  if (!scene_) return {rect(), x_, y_, theme};
  QRectF bounds = rect();
  if (const QFontMetricsF metrics(label_font(font())); has_fixed_bar_ && scene_->colour_bar)
    bounds.setRight(bounds.right() -
                    std::max(0.0, 5 * metrics.height() - scene_->colour_bar->width(metrics)));
  return lay_out(*scene_, bounds, font(), x_, y_, theme);
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  if (scene_) {
    const PlotMap now = map();
    paint_plot(painter, rect(), *scene_, now);
    Q_EMIT painted(painter, now);
    return stale_mark_.paint(painter);
  }
  painter.setPen(palette().text().color());
  painter.setOpacity(0.6);
  painter.drawText(rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                   placeholder_);
}

void Plot::resizeEvent(QResizeEvent* /*event*/) { Q_EMIT view_changed(); }

void Plot::showEvent(QShowEvent* /*event*/) { Q_EMIT view_changed(); }

void Plot::hideEvent(QHideEvent* /*event*/) { Q_EMIT view_changed(); }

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

Range voxels_in_sight(Interval visible, Range all) {
  return overlap({std::llround(visible.low()), std::llround(visible.high()) + 1}, all);
}

}  // namespace teravox::gui
