#include "viewer/gui/panels/slice_plot.hpp"

#include <QPainter>
#include <cmath>

#include "viewer/figures/mark_painter.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/map_overlays.hpp"
#include "viewer/gui/panels/map_tools.hpp"

namespace teravox::gui {

SlicePlot::SlicePlot(Workspace& workspace, int fixed_axis, bool is_main)
    : Plot(is_main ? "main_map" : QString("slice_") + "xyz"[fixed_axis],
           fixed_axis == z_axis ? "The channel map appears here." : ""),
      workspace_(workspace),
      session_(workspace.session),
      is_main_(is_main),
      fixed_(fixed_axis),
      across_(fixed_axis == x_axis ? y_axis : x_axis),
      up_(fixed_axis == z_axis ? y_axis : z_axis),
      feed_(session_, [this] { take(); }) {
  offer_request(*this, session_, "slice",
                [fixed_axis](const View& view) { return std::optional(view.slice(fixed_axis)); });
  connect(&session_, &Session::changed, this, &SlicePlot::refresh);
  connect(&workspace.levels, &Levels::arrived, this, &SlicePlot::refresh);
  connect(&workspace.sources, &Sources::choice_changed, this, &SlicePlot::refresh);
  connect(this, &Plot::view_changed, this, &SlicePlot::refresh);
  connect(this, &Plot::hovered, this, &SlicePlot::hover);
  connect(this, &Plot::left, this, [this] {
    if (std::exchange(cursor_, std::nullopt)) Q_EMIT session_.read_out("");
  });
  watch(feed_);
  if (fixed_ == z_axis) {
    new MapTools(workspace, *this);
    return;
  }
  connect(this, &Plot::pressed, this, &SlicePlot::drag);
  connect(this, &Plot::dragged, this, &SlicePlot::drag);
}

QString SlicePlot::title(const View& view) const {
  if (feed_.result() == nullptr) return " ";
  // The title is that of the plane that is drawn, which may lag behind the slider.
  const Index channel = feed_.result()->reply.index();
  QStringList parts;
  if (is_main_) parts << session_.cube_name() << view.facts.plane_text();
  if (!view.facts.is_image())
    parts << QString("Channel %1").arg(channel)
          << view.facts.spectral_text(static_cast<double>(channel), view.spectral_type);
  parts.removeAll("");
  return parts.join("   ");
}

void SlicePlot::refresh() {
  const std::optional<View> view = session_.view();
  const std::optional<Scale> scale = workspace_.levels.slice_scale();
  if (!view) return set_scene(std::nullopt);
  if (is_main_ && !isVisible()) return feed_.want(std::nullopt);
  const CubeFacts& facts = view->facts;
  // Each axis is labelled along the edge that is in sight.
  Point corner = to_point(view->box.begin) - Point{0.5, 0.5, 0.5};
  if (scene() && scene()->x.range == faces_of(view->box.along(across_)) &&
      scene()->y.range == faces_of(view->box.along(up_))) {
    corner[across_] = map().x.from;
    corner[up_] = map().y.from;
  }
  corner[fixed_] = to_point(view->crosshair)[fixed_];
  PlotScene scene{facts.axis(across_, view->box.along(across_), corner, view->spectral_type),
                  up_ == z_axis
                      ? facts.rising_z_axis(view->box.along(z_axis), view->spectral_type)
                      : facts.axis(up_, view->box.along(up_), corner, view->spectral_type),
                  [this](QPainter& painter, const PlotMap& map) { paint_content(painter, map); }};
  scene.keeps_alive = session_.facts();
  if (fixed_ == z_axis) {
    scene.has_square_pixels = facts.has_square_pixels();
    if (facts.wcs()->has_sky()) scene.layers.sky = facts.wcs();
    if (scale)
      scene.colour_bar = ColourBar::of_map(view->state.colour_map, *scale, shown(facts.unit()));
    scene.title = title(*view);
    scene.layers.beam = facts.beam_outline(view->crosshair.z);
    scene.layers.colour_at = [this](QPointF place) { return colour_under(raster_, image_, place); };
    add_overlays(scene, workspace_, {view->crosshair.z, view->crosshair.z + 1});
  }
  set_scene(std::move(scene));
  recolour();
  ask();
}

void SlicePlot::ask() {
  // A slice across x touches every row of the file, so it would only slow the first pass.
  const std::optional<View> view =
      fixed_ == x_axis ? session_.loaded_view() : session_.early_view();
  if (!view || !scene()) return feed_.want(std::nullopt);
  const PlotMap now = map();
  Box part = view->box;
  Voxel bin{1, 1, 1};
  const auto fit = [&](int axis, Interval visible, double pixels) {
    bin[axis] =
        greater<Index>(1, static_cast<Index>(visible.length() / (pixels * devicePixelRatioF())));
    // Whole bins from the box's start, so that panning does not make them shimmer.
    const Range all = view->box.along(axis);
    const auto bin_at = [&](double place) {
      return floor_div(std::llround(place) - all.begin, bin[axis]);
    };
    part = part.with(axis, overlap({all.begin + bin_at(visible.low()) * bin[axis],
                                    all.begin + (bin_at(visible.high()) + 1) * bin[axis]},
                                   all));
  };
  fit(across_, now.x, now.area.width());
  fit(up_, now.y, now.area.height());
  if (!part.empty()) feed_.want(view->slice(fixed_, part, bin), Pace::live);
}

void SlicePlot::take() {
  raster_ = {};
  coloured_by_.clear();
  const auto* result = feed_.result();
  if (result != nullptr && !result->images.empty()) {
    const Image& image = result->images.front();
    const auto faces = [&](int axis, Index pixels) {
      const double first = result->request.cube().box(axis).low().value() - 0.5;
      return Interval{first, first + static_cast<double>(pixels * result->request.bin(axis))};
    };
    raster_ = {image.values, image.shape.at(0), image.shape.at(1),
               faces(across_, image.shape.at(0)), faces(up_, image.shape.at(1))};
    workspace_.levels.offer_sample(image.values);
  }
  refresh();
  if (cursor_) hover(*cursor_);
}

void SlicePlot::recolour() {
  const std::optional<Scale> scale = workspace_.levels.slice_scale();
  const std::string& colours = session_.state().colour_map;
  const QString key = scale ? QString::asprintf("%a %a %d %s", scale->low, scale->high,
                                                static_cast<int>(scale->stretch), colours.c_str())
                            : "none";
  if (std::exchange(coloured_by_, key) == key) return;
  image_ =
      scale && !raster_.values.empty()
          ? raster_.coloured(Palette(ColourMap(colours), scale->stretch, scale->low, scale->high))
          : QImage();
  update();
}

void SlicePlot::paint_content(QPainter& painter, const PlotMap& map) const {
  const std::optional<View> view = session_.view();
  if (!view) return;
  if (!image_.isNull()) paint_raster(painter, map, raster_, image_);
  if (fixed_ == z_axis) return;
  LabelRoom room(map.area);
  if (const auto marks = workspace_.sources.marks())
    paint_mark_sets(painter, map.area, *marks, room,
                    [&](const Mark& mark) { return place_of(mark, *view, map); });
  const Point crosshair = to_point(view->crosshair);
  paint_crosshair(painter, map, {crosshair[across_], crosshair[up_]});
}

std::optional<QRectF> SlicePlot::place_of(const Mark& mark, const View& view,
                                          const PlotMap& map) const {
  if (mark.extent.empty()) {
    // A row is shown where the slice passes near it.
    const bool is_near = std::abs(mark.place[fixed_] - to_point(view.crosshair)[fixed_]) < 5 &&
                         !std::isnan(mark.place.z);
    return is_near ? std::optional(QRectF(map.to_screen({mark.place[across_], mark.place[up_]}),
                                          QSizeF(0, 0)))
                   : std::nullopt;
  }
  if (!mark.extent.along(fixed_).contains(view.crosshair[fixed_])) return std::nullopt;
  const Interval across = faces_of(mark.extent.along(across_));
  const Interval up = faces_of(mark.extent.along(up_));
  return QRectF(map.to_screen({across.from, up.from}), map.to_screen({across.to, up.to}))
      .normalized();
}

Point SlicePlot::point_at(const View& view, QPointF place) const {
  Point point = to_point(view.crosshair);
  point[across_] = place.x();
  point[up_] = place.y();
  return point;
}

void SlicePlot::drag(QPointF place) {
  const std::optional<View> view = session_.view();
  if (!view) return;
  const Voxel voxel = view->nearest(point_at(*view, place));
  session_.edit(
      [&](ViewState& state) {
        state.crosshair = voxel;
        state.sight.reset();
      },
      Pace::live);
}

void SlicePlot::hover(QPointF place) {
  cursor_ = place;
  const std::optional<View> view = session_.view();
  const auto* result = feed_.result();
  if (!view || result == nullptr) return;
  Voxel voxel = view->nearest(point_at(*view, place));
  voxel[fixed_] = result->reply.index();
  QString text = view->facts.is_image() ? view->facts.pixel_text(voxel)
                                        : view->facts.place_text(voxel, view->spectral_type);
  if (const auto value = raster_.at(place)) text += "   " + value_text(*value, view->facts.unit());
  if (const auto& bin = result->request.bin(); bin[across_] * bin[up_] > 1)
    text += QString(" (mean of %1 × %2)").arg(bin[across_]).arg(bin[up_]);
  Q_EMIT session_.read_out(text);
}

}  // namespace teravox::gui
