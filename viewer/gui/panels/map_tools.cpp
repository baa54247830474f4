#include "viewer/gui/panels/map_tools.hpp"

#include <QKeyEvent>

#include "viewer/gui/panels/map_overlays.hpp"

namespace teravox::gui {
namespace {

constexpr double grip_pixels = 7;

ShapeEditor editor_for(const View& view) { return {view.facts, "the cube"}; }

Voxel pixel_near(const View& view, QPointF place) {
  return view.nearest({place.x(), place.y(), to_point(view.crosshair).z});
}

/// A PV line's ends lie on pixels, so that its diagram has the cube's own values.
Point line_end(const View& view, bool is_pv, QPointF place) {
  return is_pv ? to_point(pixel_near(view, place)) : Point{place.x(), place.y(), 0};
}

void replace_shape(ViewState& state, Index index, const RegionShape& shape) {
  state.regions[index] = std::make_shared<RegionShape>(shape);
  state.chosen_region = index;
  state.sight.reset();
}

}  // namespace

MapTools::MapTools(Workspace& workspace, Plot& plot)
    : QObject(&plot), workspace_(workspace), session_(workspace.session), plot_(plot) {
  plot.installEventFilter(this);
  connect(&plot, &Plot::pressed, this, &MapTools::press);
  connect(&plot, &Plot::dragged, this, &MapTools::drag_to);
  connect(&plot, &Plot::released, this, &MapTools::release);
  connect(&plot, &Plot::double_clicked, this, &MapTools::close_polygon);
  connect(&plot, &Plot::painted, this, &MapTools::paint);
  connect(&plot, &Plot::hovered, this, [this](QPointF place) {
    cursor_ = place;
    const std::optional<View> view = session_.view();
    if (!vertices_.empty()) plot_.update();
    if (!view || drag_ || workspace_.tool() != Tool::pointer) return;
    map_ = plot_.map();
    plot_.setCursor(grip_at(*view, place) ? Qt::SizeAllCursor : Qt::ArrowCursor);
  });
  connect(&workspace, &Workspace::tool_changed, this, [this] {
    vertices_.clear();
    plot_.keep_zoom_on_double_click(workspace_.tool() == Tool::polygon);
    plot_.setCursor(workspace_.tool() == Tool::pointer ? Qt::ArrowCursor : Qt::CrossCursor);
    plot_.update();
  });
  // Delete or Undo may take away the very shape that is held.
  connect(&session_, &Session::changed, this, [this] {
    if (drag_ && session_.state().regions != regions_dragged_) drag_ = nullptr;
  });
  connect(&session_, &Session::cube_replaced, this, [this] {
    drag_ = nullptr;
    vertices_.clear();
  });
}

bool MapTools::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::KeyPress) return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  if (key == Qt::Key_Return || key == Qt::Key_Enter) close_polygon();
  if (key == Qt::Key_Delete || key == Qt::Key_Backspace) session_.edit(remove_chosen_shape);
  return false;
}

bool MapTools::is_near(QPointF place, QLineF line) const {
  const QPointF start = map_.to_screen(line.p1());
  const QPointF along = map_.to_screen(line.p2()) - start;
  const QPointF offset = map_.to_screen(place) - start;
  const double part = std::clamp(
      QPointF::dotProduct(offset, along) / (QPointF::dotProduct(along, along) + 1e-12), 0.0, 1.0);
  return QLineF(offset, part * along).length() <= grip_pixels;
}

std::optional<Index> MapTools::region_at(const View& view, QPointF place) const {
  const std::vector<Outline>& outlines = *workspace_.outlines.now();
  for (Index index = std::ssize(outlines) - 1; index >= 0; --index) {
    for (const Polyline& line : outlines[index].lines) {
      const auto passes_near = [&](Point from, Point to) {
        return is_near(place, {on_sky(from), on_sky(to)});
      };
      if (std::ranges::adjacent_find(line, passes_near) != line.end()) return index;
    }
  }
  // Only the chosen shape can be held by its inside, so that the crosshair can enter the others.
  if (!(view.state.chosen_region >= 0)) return std::nullopt;
  QPolygonF inside;
  for (const Polyline& line : outlines[*view.state.chosen_region].lines)
    std::ranges::transform(line, std::back_inserter(inside), on_sky);
  return inside.containsPoint(place, Qt::OddEvenFill) ? view.state.chosen_region : std::nullopt;
}

MapTools::Drag MapTools::grip_on_line(const View& view, Line line, QPointF place) const {
  if (!(view.state.*line)) return nullptr;
  const Segment held = *(view.state.*line);
  const bool is_pv = line == &ViewState::pv_path;
  for (const auto end : {&Segment::start, &Segment::end}) {
    if (!is_near(place, {on_sky(held.*end), on_sky(held.*end)})) continue;
    return [=](ViewState& state, const View& now, QPointF to) {
      (state.*line).emplace(held).*end = line_end(now, is_pv, to);
    };
  }
  if (!is_near(place, {on_sky(held.start), on_sky(held.end)})) return nullptr;
  return [=](ViewState& state, const View& now, QPointF to) {
    const QPointF shift = is_pv ? QPointF((to - place).toPoint()) : to - place;
    const Point step{shift.x(), shift.y(), 0};
    if (!is_pv || (now.contains(held.start + step, 2) && now.contains(held.end + step, 2)))
      state.*line = Segment{held.start + step, held.end + step};
  };
}

MapTools::Drag MapTools::grip_at(const View& view, QPointF place) const {
  if (const std::optional<Index> chosen = view.state.chosen_region; chosen >= 0) {
    const SharedShape shape = view.state.regions[*chosen];
    const std::vector<QPointF> handles = editor_for(view).handles(*shape);
    for (std::size_t handle = 0; handle < handles.size(); ++handle) {
      if (!is_near(place, {handles[handle], handles[handle]})) continue;
      return [=, index = *chosen](ViewState& state, const View& now, QPointF to) {
        if (to != place)
          replace_shape(state, index, editor_for(now).with_handle_at(*shape, handle, to));
      };
    }
  }
  for (const Line line : {&ViewState::pv_path, &ViewState::ruler}) {
    if (Drag grip = grip_on_line(view, line, place)) return grip;
  }
  const std::optional<Index> index = region_at(view, place);
  if (!index) return nullptr;
  return [place, index = *index, shape = view.state.regions[*index]](ViewState& state,
                                                                     const View& now, QPointF to) {
    if (to != place) return replace_shape(state, index, editor_for(now).moved(*shape, to - place));
    state.chosen_region = index;
    state.sight.reset();
  };
}

MapTools::Drag MapTools::drawing(Tool tool, QPointF start) {
  if (tool == Tool::ruler || tool == Tool::pv_line) {
    return [start, is_pv = tool == Tool::pv_line](ViewState& state, const View& view, QPointF to) {
      const Segment line{line_end(view, is_pv, start), line_end(view, is_pv, to)};
      (is_pv ? state.pv_path : state.ruler) = to == start ? std::nullopt : std::optional(line);
    };
  }
  return
      [=, index = std::optional<Index>()](ViewState& state, const View& view, QPointF to) mutable {
        if (to == start) return;
        const auto kind = tool == Tool::box ? RegionShape::Kind::box : RegionShape::Kind::ellipse;
        const RegionShape shape = tool == Tool::circle
                                      ? editor_for(view).circle({start, to})
                                      : editor_for(view).between_corners(kind, {start, to});
        index ? replace_shape(state, *index, shape) : add_shapes(state, {shape});
        index = state.chosen_region;
      };
}

void MapTools::press(QPointF place, Qt::KeyboardModifiers keys) {
  const std::optional<View> view = session_.view();
  if (!view) return;
  map_ = plot_.map();
  const bool draws_pv = keys.testFlag(Qt::ShiftModifier) && !view->facts.is_image();
  const Tool tool = draws_pv ? Tool::pv_line : workspace_.tool();
  if (tool == Tool::polygon) return add_vertex(place);
  drag_ = tool == Tool::pointer ? grip_at(*view, place) : drawing(tool, place);
  if (!drag_) {
    drag_ = [](ViewState& state, const View& now, QPointF to) {
      state.crosshair = pixel_near(now, to);
      state.sight.reset();
      state.chosen_region.reset();
    };
  }
  drag_to(place);
}

void MapTools::drag_to(QPointF place) {
  const std::optional<View> view = session_.view();
  if (!view || !drag_) return;
  session_.attempt([&] {
    session_.edit(
        [&](ViewState& state) {
          drag_(state, *view, place);
          regions_dragged_ = state.regions;
        },
        Pace::live);
  });
}

void MapTools::release() {
  if (std::exchange(drag_, nullptr)) workspace_.take_up(Tool::pointer);
}

void MapTools::add_vertex(QPointF place) {
  const auto is_at = [&](QPointF vertex) { return is_near(place, {vertex, vertex}); };
  if (vertices_.size() > 2 && is_at(vertices_.front())) return close_polygon();
  if (vertices_.empty() || !is_at(vertices_.back())) vertices_.push_back(place);
  cursor_ = place;
  plot_.update();
}

void MapTools::close_polygon() {
  const std::optional<View> view = session_.view();
  if (!view || vertices_.size() < 3) return;
  session_.attempt([&] {
    session_.edit(
        [&](ViewState& state) { add_shapes(state, {editor_for(*view).polygon(vertices_)}); });
  });
  workspace_.take_up(Tool::pointer);
}

void MapTools::paint(QPainter& painter, const PlotMap& map) const {
  const std::optional<View> view = session_.view();
  if (!view) return;
  painter.save();
  painter.setClipRect(map.area.adjusted(-4, -4, 4, 4));
  const auto paint_handles = [&](const std::vector<QPointF>& places, const QColor& colour) {
    painter.setPen(Qt::black);
    painter.setBrush(colour);
    for (const QPointF place : places)
      painter.drawRect(QRectF(map.to_screen(place) - QPointF(3, 3), QSizeF(6, 6)));
  };
  const ViewState& state = view->state;
  if (state.chosen_region >= 0)
    paint_handles(editor_for(*view).handles(*state.regions[*state.chosen_region]), ink::outline);
  for (const std::optional<Segment>& line : {state.pv_path, state.ruler}) {
    if (line) paint_handles({on_sky(line->start), on_sky(line->end)}, ink::path);
  }
  if (!vertices_.empty()) {
    QPolygonF open;
    for (const QPointF vertex : vertices_) open << map.to_screen(vertex);
    painter.setPen(ink::outline);
    painter.drawPolyline(open << map.to_screen(cursor_));
    paint_handles(vertices_, ink::outline);
  }
  painter.restore();
}

}  // namespace teravox::gui
