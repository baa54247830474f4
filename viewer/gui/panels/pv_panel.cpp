// The position-velocity diagram along the line drawn in the channel map.

#include <cmath>

#include "viewer/figures/scenes.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {
namespace {

class PvPanel : public QWidget {
 public:
  explicit PvPanel(Workspace& workspace)
      : workspace_(workspace), session_(workspace.session), feed_(session_, [this] { take(); }) {
    const Binder bind(session_);
    QWidget* width = bind.number(
        number_box("pv_width", {1, limits::most_pixels}, 0),
        [](const View& view) { return view.state.pv_width; },
        [](ViewState& state, double pixels) { state.pv_width = pixels; });
    QWidget* remove = button("remove_path", "Remove the line", [this] {
      session_.edit([](ViewState& state) { state.pv_path.reset(); });
    });
    stack_in(*this,
             {plot_, row_of({plain_label("", "Width in pixels"), width, new QWidget, remove}, 2)});
    plot_->watch(feed_);
    offer_request(*plot_, session_, "pv", [](const View& view) { return view.pv(); });
    connect(&session_, &Session::changed, this, [this] {
      const std::optional<View> view = session_.loaded_view();
      if (view && !view->pv()) feed_.clear();
      feed_.want(view ? view->pv() : std::nullopt, Pace::live);
      refresh();
    });
    connect(&workspace.levels, &Levels::arrived, this, &PvPanel::refresh);
    connect(plot_, &Plot::hovered, this, &PvPanel::hover);
    connect(plot_, &Plot::left, this, [this] { Q_EMIT session_.read_out(""); });
    connect(plot_, &Plot::pressed, this, &PvPanel::drag);
    connect(plot_, &Plot::dragged, this, &PvPanel::drag);
  }

 private:
  void take() {
    raster_ = {};
    const auto* result = feed_.result();
    if (result != nullptr && session_.facts()) {
      const Image& image = result->images.at(0);
      channels_ = box_of(result->request.cube(), session_.facts()->box()).along(z_axis);
      raster_ = {image.values, image.shape.at(0), image.shape.at(1),
                 faces_of({0, image.shape.at(0)}), faces_of(channels_)};
    }
    refresh();
  }

  void refresh() {
    const std::optional<View> view = session_.view();
    const std::optional<Scale> scale = workspace_.levels.slice_scale();
    if (!view || !scale || raster_.values.empty()) return plot_->set_scene(std::nullopt);
    plot_->set_scene(pv_scene(feed_.result()->reply, raster_,
                              {*scale, view->state.colour_map, view->facts.unit()},
                              session_.facts(), channels_, view->spectral_type));
  }

  [[nodiscard]] Voxel voxel_at(const View& view, QPointF place) const {
    const wire::PvRequest& request = feed_.result()->request;
    const double part = place.x() / static_cast<double>(std::max<Index>(1, raster_.width - 1));
    const auto along = [&](int axis) {
      return std::lerp(request.start().coordinates(axis).value(),
                       request.end().coordinates(axis).value(), part);
    };
    return view.nearest({along(x_axis), along(y_axis), place.y()});
  }

  void hover(QPointF place) {
    const std::optional<View> view = session_.view();
    if (view)
      Q_EMIT session_.read_out(view->facts.place_text(voxel_at(*view, place), view->spectral_type) +
                               "   " +
                               value_text(raster_.at(place).value_or(blank), view->facts.unit()));
  }

  void drag(QPointF place) {
    const std::optional<View> view = session_.view();
    if (!view) return;
    session_.edit(
        [&](ViewState& state) {
          state.crosshair = voxel_at(*view, place);
          state.sight.reset();
        },
        Pace::live);
  }

  Workspace& workspace_;
  Session& session_;
  Plot* plot_ = new Plot("pv", "Press PV line under the channel map, and drag a line across it.");
  Feed<wire::PvRequest, wire::PvReply> feed_;
  Raster raster_;
  Range channels_;
};

}  // namespace

QWidget* make_pv_panel(Workspace& workspace) { return new PvPanel(workspace); }

}  // namespace teravox::gui
