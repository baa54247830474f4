#include "viewer/gui/panels/volume_view.hpp"

#include <QMouseEvent>
#include <algorithm>
#include <cmath>

#include "common/protocol/boxes.hpp"
#include "viewer/figures/colour_bar.hpp"

namespace teravox::gui {
namespace {

constexpr double degrees_per_pixel = 0.4;
constexpr double click_slack_pixels = 4;

}  // namespace

std::optional<VolumeScene> scene_of(const Workspace& workspace, const Frame& frame,
                                    bool has_marks) {
  const Session& session = workspace.session;
  const std::optional<View> view = session.view();
  if (!view) return std::nullopt;
  const Clip& clip = session.state().clip;
  VolumeScene scene{frame, session.facts(), view->spectral_type, session.cube_name()};
  if (!view->facts.header().object().empty())
    scene.title += "  ·  " + shown(view->facts.header().object());
  if (const QString plane = view->facts.plane_text(); !plane.isEmpty())
    scene.title += "  ·  " + plane;
  if (const auto& times = view->facts.header().times(); frame.step < times.size())
    scene.title += "  ·  " + step_text(frame.step, times[static_cast<int>(frame.step)]);
  if (frame.is_clipped) scene.title += QString("  ·  above %1σ").arg(frame.threshold);
  scene.surface = workspace.surface.mesh();
  for (const ViewState* cube : workspace.cubes.all()) {
    if (scene.surface && cube->id == view->state.surface_cube)
      scene.title += "  ·  surface of " + name_of(*cube);
  }
  scene.lines = workspace.flow.lines();
  scene.marks = workspace.sources.marks();
  if (has_marks) scene.crosshair = to_point(view->crosshair);
  if (has_marks && view->spectrum().has_line()) scene.sight = session.state().sight;
  if (clip.shows_grid) scene.grid = NoiseCellGrid::of(frame.box, to_point(clip.cell));
  if (const auto* map = workspace.mini_map.result(); map != nullptr && clip.shows_clients) {
    for (const wire::VoxelBox& share : map->reply.client_boxes()) {
      if (!box_in(share).empty()) scene.client_boxes.push_back(box_in(share));
    }
  }
  return scene;
}

VolumeView::VolumeView(Workspace& workspace) : workspace_(workspace), session_(workspace.session) {
  setObjectName("volume");
  setMinimumSize(320, 240);
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  connect(&session_, &Session::changed, this, [this] { update(); });
  connect(&workspace.frames, &FrameFeed::arrived, this, [this] { update(); });
  connect(&workspace.surface, &SurfaceFeed::arrived, this, [this] { update(); });
  connect(&workspace.flow, &FlowFeed::arrived, this, [this] { update(); });
  connect(&workspace.sources, &Sources::choice_changed, this, [this] { update(); });
  connect(&workspace.hidden_flux, &HiddenFlux::arrived, this, [this] { update(); });
  stale_mark_.watch(workspace.frames.feed());
  connect(&workspace, &Workspace::mini_map_arrived, this, [this] { update(); });
}

QString VolumeView::placeholder() const {
  if (session_.state().file.path.empty())
    return "Open a cube with Ctrl+O, or drop one here.\nCtrl+K connects to a running "
           "service.";
  if (!session_.client().is_connected()) return "Waiting for the service…";
  return session_.client().is_idle() ? "Nothing to show. F5 tries again."
                                     : "Loading " + session_.cube_name() + "…";
}

void VolumeView::paintEvent(QPaintEvent* /*event*/) {
  // The window may have moved to a screen of another density.
  if (workspace_.frames.size() != size() * devicePixelRatioF())
    workspace_.frames.set_size(size() * devicePixelRatioF());
  QPainter painter(this);
  const std::optional<Frame>& frame = workspace_.frames.frame();
  if (const auto scene = frame ? scene_of(workspace_, *frame, true) : std::nullopt) {
    painter.setFont(label_font(font()));
    paint_volume(painter, rect(), *scene);
    paint_hidden_flux(painter);
    return stale_mark_.paint(painter);
  }
  painter.fillRect(rect(), Qt::black);
  painter.setPen(Qt::gray);
  painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, placeholder());
}

void VolumeView::paint_hidden_flux(QPainter& painter) const {
  const double share = workspace_.hidden_flux.share().value_or(0);
  if (share < 0.1) return;
  const QString text =
      QString("The sigma clip hides %1% of the flux").arg(std::lround(100 * share));
  QRect badge = painter.fontMetrics().boundingRect(text).adjusted(-6, -2, 6, 2);
  badge.moveTopLeft({10, 14 + painter.fontMetrics().height()});
  painter.fillRect(badge, ink::noise);
  painter.setPen(Qt::black);
  painter.drawText(badge, Qt::AlignCenter, text);
}

void VolumeView::resizeEvent(QResizeEvent* /*event*/) {
  if (isVisible()) workspace_.frames.set_size(size() * devicePixelRatioF());
}

void VolumeView::hideEvent(QHideEvent* event) {
  // No frames are made behind a map. Painting asks for them again.
  if (!event->spontaneous()) workspace_.frames.set_size({});
}

Point VolumeView::offset_of(const View& view, QPointF place) const {
  const Camera camera = view.camera(width(), height());
  return camera.ray_origin(place.x() - 0.5, height() - place.y() - 0.5) - camera.center;
}

void VolumeView::zoom_at(QPointF place, double factor, Pace pace) {
  const std::optional<View> view = session_.view();
  if (!view) return;
  const double before = session_.state().viewpoint.zoom;
  const double zoom = std::clamp(before * factor, limits::least_zoom, limits::most_zoom);
  const Point center =
      view->camera(width(), height()).center + (1 - before / zoom) * offset_of(*view, place);
  session_.edit(
      [&](ViewState& state) {
        state.viewpoint.zoom = zoom;
        state.viewpoint.center = center;
      },
      pace);
}

void VolumeView::turn(QPointF degrees) {
  session_.edit(
      [&](ViewState& state) {
        Viewpoint& from = state.viewpoint;
        from.azimuth_deg = std::remainder(from.azimuth_deg + degrees.x(), 360);
        from.elevation_deg = std::clamp(from.elevation_deg + degrees.y(), -90.0, 90.0);
      },
      Pace::live);
}

void VolumeView::wheelEvent(QWheelEvent* event) {
  zoom_at(event->position(), std::pow(1.2, event->angleDelta().y() / 120.0), Pace::live);
}

void VolumeView::keyPressEvent(QKeyEvent* event) {
  const auto step = [event](int less, int more) {
    return (event->key() == more ? 5 : 0) - (event->key() == less ? 5 : 0);
  };
  const QPointF degrees(step(Qt::Key_Left, Qt::Key_Right), step(Qt::Key_Up, Qt::Key_Down));
  if (degrees.isNull()) {
    QWidget::keyPressEvent(event);
  } else {
    turn(degrees);
  }
}

void VolumeView::mousePressEvent(QMouseEvent* event) {
  last_place_ = event->position();
  has_dragged_ = false;
}

void VolumeView::mouseMoveEvent(QMouseEvent* event) {
  const std::optional<View> view = session_.view();
  const QPointF moved = event->position() - last_place_;
  if (!view || (!has_dragged_ && moved.manhattanLength() < click_slack_pixels)) return;
  has_dragged_ = true;
  if (event->buttons() == Qt::LeftButton && event->modifiers() == Qt::NoModifier) {
    turn(degrees_per_pixel * moved);
  } else {
    const Point center = view->camera(width(), height()).center + offset_of(*view, last_place_) -
                         offset_of(*view, event->position());
    session_.edit([&](ViewState& state) { state.viewpoint.center = center; }, Pace::live);
  }
  last_place_ = event->position();
}

void VolumeView::mouseReleaseEvent(QMouseEvent* event) {
  if (!has_dragged_ && event->button() == Qt::LeftButton) pick(event->position());
}

void VolumeView::pick(QPointF place) {
  const std::optional<View> view = session_.loaded_view();
  if (!view) return;
  const Camera camera = view->camera(width(), height());
  const auto [near, far] =
      crossing(camera.center + offset_of(*view, place), camera.ray_direction(), view->box);
  if (near >= far) return;
  session_.client().cancel(pick_call_);
  const auto take = [this](const wire::SpectrumReply& line) {
    const auto point = [&](int index) {
      return Point{line.points(3 * index), line.points(3 * index + 1), line.points(3 * index + 2)};
    };
    const auto brightest = std::ranges::max_element(
        line.values(), {}, [](double value) { return std::isnan(value) ? -HUGE_VAL : value; });
    const std::optional<View> now = session_.view();
    if (!now) return;
    session_.edit([&](ViewState& state) {
      state.crosshair = now->nearest(point(static_cast<int>(brightest - line.values().begin())));
      state.chosen_region.reset();
      state.sight = {point(0), point(line.values_size() - 1), std::max(2, line.values_size())};
    });
  };
  pick_call_ = session_.ask<wire::SpectrumReply>(
      view->pick(width(), height(), place.x() - 0.5, height() - place.y() - 0.5), this, take);
}

}  // namespace teravox::gui
