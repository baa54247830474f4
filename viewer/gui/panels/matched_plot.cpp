#include "viewer/gui/panels/matched_plot.hpp"

#include "viewer/figures/resampling.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/map_overlays.hpp"
#include "viewer/gui/panels/map_tools.hpp"
#include "viewer/gui/panels/moment_plot.hpp"

namespace teravox::gui {
namespace {

/// Returns the other cube's beam in the pixels of the cube that is shown.
std::vector<QPointF> matched_beam(const OtherPlane::Plane& plane, const CubeFacts& facts) {
  const PixelMapping to_own(plane.facts->header(), facts.header());
  const Point middle{plane.raster.x.at(0.5), plane.raster.y.at(0.5), 0};
  std::vector<QPointF> beam = plane.facts->beam_outline(plane.channel);
  for (QPointF& point : beam) {
    const std::optional<Point> place = to_own(middle + Point{point.x(), point.y(), 0});
    if (!place) return {};
    point = on_sky(*place);
  }
  return beam;
}

}  // namespace

OtherPlane::Wish wish_under(const Plot& map, const View& view, Index cube,
                            std::optional<Index> moment) {
  const PlotMap now = map.map();
  return {cube, moment,
          view.box.with(x_axis, voxels_in_sight(now.x, view.box.along(x_axis)))
              .with(y_axis, voxels_in_sight(now.y, view.box.along(y_axis))),
          now.area.width() * map.devicePixelRatioF()};
}

MatchedPlot::MatchedPlot(Workspace& workspace, Index cube, Plot& leader)
    : Plot(QString("matched_%1").arg(cube), ""),
      workspace_(workspace),
      cube_(cube),
      leader_(leader),
      other_(workspace.session, workspace.cubes, [this] {
        plain_.reset();
        redraw();
      }) {
  new MapTools(workspace, *this);
  watch(other_);
  offer_picture(*this, workspace.session, "matched");
  connect(this, &Plot::view_changed, this, [this] {
    if (scene()) leader_.set_view(map().x, map().y);
  });
  connect(this, &Plot::hovered, this, &MatchedPlot::hover);
  connect(this, &Plot::left, this, [this] { Q_EMIT workspace_.session.read_out(""); });
}

void MatchedPlot::refresh() {
  const std::optional<View> view = workspace_.session.view();
  if (!view || !leader_.scene()) return other_.want(std::nullopt);
  const bool is_moment = view->main_view == MainView::moment_map;
  other_.want(wish_under(leader_, *view, cube_,
                         is_moment ? std::optional(view->state.moment.value_or(0)) : std::nullopt));
  redraw();
}

PlotScene MatchedPlot::matched_scene(const OtherPlane::Plane& plane, const MapStyle& style) {
  const SharedFacts& facts = workspace_.session.facts();
  const PlotMap now = leader_.map();
  const QSize pixels = (now.area.size() * devicePixelRatioF()).toSize();
  raster_ = resampled({{}, pixels.width(), pixels.height(), now.x, now.y}, plane.raster,
                      PixelMapping(facts->header(), plane.facts->header()));
  const PlotScene& first = *leader_.scene();
  PlotScene scene = raster_scene(first.x, first.y, raster_, style, facts);
  scene.title = plane.title;
  scene.has_square_pixels = first.has_square_pixels;
  scene.layers.sky = first.layers.sky;
  scene.layers.beam = matched_beam(plane, *facts);
  return scene;
}

void MatchedPlot::redraw() {
  const std::optional<View> view = workspace_.session.view();
  const auto other = workspace_.cubes.described(cube_);
  const std::optional<OtherPlane::Plane>& plane = other_.plane();
  const std::optional<Scale> scale = other ? other->levels.slice_scale() : std::nullopt;
  set_placeholder(other_.problem().isEmpty() ? "Loading…" : other_.problem());
  if (!view || !plane || !scale || !leader_.scene()) return set_scene(std::nullopt);
  const PlotMap now = leader_.map();
  const std::tuple wanted(now.x, now.y, now.area.size().toSize(), scale);
  if (std::exchange(drawn_for_, wanted) != wanted || !plain_) {
    const ViewState& own = other->view.state;
    plain_ = matched_scene(
        *plane, plane->moment ? style_of_moment(own, *plane->moment, plane->raster, plane->unit)
                              : MapStyle{*scale, own.colour_map, plane->unit});
  }
  PlotScene scene = *plain_;
  add_overlays(
      scene, workspace_,
      plane->moment ? view->line_channels : Range{view->crosshair.z, view->crosshair.z + 1});
  set_scene(std::move(scene));
  const QSignalBlocker blocker(this);
  set_view(now.x, now.y);
}

void MatchedPlot::hover(QPointF place) {
  const std::optional<View> view = workspace_.session.view();
  if (view && other_.plane())
    Q_EMIT workspace_.session.read_out(
        view->facts.sky_text({place.x(), place.y(), 0}) + "   " + other_.plane()->title + "   " +
        value_text(raster_.at(place).value_or(blank), other_.plane()->unit));
}

}  // namespace teravox::gui
