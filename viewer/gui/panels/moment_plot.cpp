#include "viewer/gui/panels/moment_plot.hpp"

#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/map_overlays.hpp"
#include "viewer/gui/panels/map_tools.hpp"

namespace teravox::gui {
namespace {

constexpr const char* moment_hint =
    "Choose a map under Moments, or Shift-drag across a line in the spectrum.";

}  // namespace

MapStyle style_of_moment(const ViewState& state, wire::MomentRequest::Order order,
                         const Raster& raster, const std::string& unit) {
  MapStyle style = moment_style(order, raster, {{}, state.colour_map, unit});
  const MomentSettings& own = state.moment_settings;
  if (!own.colour_map.empty()) style.colour_map = own.colour_map;
  if (own.scale && order == state.moment.value_or(0)) style.scale = *own.scale;
  return style;
}

MomentPlot::MomentPlot(Workspace& workspace, bool is_main)
    : Plot(is_main ? "main_moment" : "moment", moment_hint),
      workspace_(workspace),
      session_(workspace.session),
      is_main_(is_main) {
  new MapTools(workspace, *this);
  watch(workspace.moment);
  offer_request(*this, session_, "moment", [](const View& view) { return view.moment(); });
  connect(&workspace, &Workspace::moment_arrived, this, &MomentPlot::take);
  connect(&session_, &Session::changed, this, &MomentPlot::refresh);
  connect(&workspace.sources, &Sources::choice_changed, this, &MomentPlot::refresh);
  connect(this, &Plot::view_changed, this, &MomentPlot::refresh);
  connect(this, &Plot::hovered, this, &MomentPlot::hover);
  connect(this, &Plot::left, this, [this] { Q_EMIT session_.read_out(""); });
}

void MomentPlot::take() {
  const QString& refusal = workspace_.moment.refusal();
  set_placeholder(refusal.isEmpty() ? moment_hint : refusal);
  plain_.reset();
  refresh();
}

void MomentPlot::refresh() {
  const std::optional<View> view = session_.view();
  const auto* result = workspace_.moment.result();
  if (!view || result == nullptr || (is_main_ && !isVisible() && !plain_)) {
    plain_.reset();
    return set_scene(std::nullopt);
  }
  const MomentSettings& own = view->state.moment_settings;
  const std::tuple colours(view->state.colour_map, own.colour_map, own.scale);
  if (std::exchange(coloured_by_, colours) != colours || !plain_) {
    const Image& image = result->images.at(0);
    const Box box = box_of(result->request.cube(), view->facts.box());
    unit_ = image.cards.text("BUNIT");
    channels_ = box.along(z_axis);
    raster_ = {image.values, image.shape.at(0), image.shape.at(1), faces_of(box.along(x_axis)),
               faces_of(box.along(y_axis))};
    plain_ =
        map_scene(raster_, style_of_moment(view->state, result->request.order(), raster_, unit_),
                  session_.facts(), view->crosshair.z);
    plain_->title = moment_title(
        result->request, result->reply,
        channels_ == view->box.along(z_axis) ? std::nullopt : std::optional(channels_));
  }
  PlotScene scene = *plain_;
  scene.layers.beam = view->facts.beam_outline(view->crosshair.z);
  add_overlays(scene, workspace_, channels_);
  set_scene(std::move(scene));
}

void MomentPlot::hover(QPointF place) {
  const std::optional<View> view = session_.view();
  if (view)
    Q_EMIT session_.read_out(view->facts.pixel_text(view->nearest({place.x(), place.y(), 0})) +
                             "   " + value_text(raster_.at(place).value_or(blank), unit_));
}

}  // namespace teravox::gui
