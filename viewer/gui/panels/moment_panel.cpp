// Moment maps of the crop, which follow the sigma clip.

#include <array>

#include "viewer/figures/scenes.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {
namespace {

const QStringList moment_names{"No map", "Integrated intensity (0)", "Weighted mean (1)",
                               "Dispersion (2)", "Peak"};

class MomentPanel : public QWidget {
 public:
  explicit MomentPanel(Session& session) : session_(session), feed_(session, [this] { take(); }) {
    const Binder bind(session);
    QWidget* order = bind.choice(
        "moment_order", moment_names,
        [](const View& view) { return static_cast<int>(view.state.moment.value_or(-1)) + 1; },
        [](ViewState& state, int index) {
          state.moment = index == 0 ? std::nullopt : std::optional<Index>(index - 1);
        });
    QWidget* clips = bind.check(
        "moment_clips", "Sigma clip", [](const View& view) { return view.state.clip.is_on; },
        [](ViewState& state, bool on) { state.clip.is_on = on; });
    stack_in(*this, {row_of({order, clips}, 0), plot_});
    offer_request(*plot_, session, "moment", [](const View& view) { return view.moment(); });
    connect(&session, &Session::changed, this, [this] {
      const std::optional<View> view = session_.loaded_view();
      if (view && !view->moment()) feed_.clear();
      feed_.want(view ? view->moment() : std::nullopt);
      // The header has three numbers for each beam.
      const bool has_new_beam =
          view && view->facts.header().beams_size() > 3 && view->crosshair.z != beam_channel_;
      if (session_.state().colour_map != colour_map_ || has_new_beam) take();
      plot_->update();
    });
    connect(plot_, &Plot::hovered, this, &MomentPanel::hover);
    connect(plot_, &Plot::left, this, [this] { Q_EMIT session_.read_out(""); });
    connect(plot_, &Plot::pressed, this, &MomentPanel::drag);
    connect(plot_, &Plot::dragged, this, &MomentPanel::drag);
  }

 private:
  void take() {
    const std::optional<View> view = session_.view();
    const auto* result = feed_.result();
    colour_map_ = session_.state().colour_map;
    if (!view || result == nullptr) return plot_->set_scene(std::nullopt);
    const Image& image = result->images.at(0);
    const Box box = box_of(result->request.cube(), view->facts.box());
    unit_ = image.cards.text("BUNIT");
    raster_ = {image.values, image.shape.at(0), image.shape.at(1), faces_of(box.along(x_axis)),
               faces_of(box.along(y_axis))};
    beam_channel_ = view->crosshair.z;
    PlotScene scene =
        map_scene(raster_, moment_style(result->request.order(), raster_, {{}, colour_map_, unit_}),
                  session_.facts(), beam_channel_);
    const Range channels = box.along(z_axis);
    scene.title =
        moment_title(result->request, result->reply,
                     channels == view->box.along(z_axis) ? std::nullopt : std::optional(channels));
    scene.overlay([this](QPainter& painter, const PlotMap& map) {
      if (const std::optional<View> now = session_.view())
        paint_crosshair(painter, map, {to_point(now->crosshair).x, to_point(now->crosshair).y});
    });
    plot_->set_scene(std::move(scene));
  }

  void hover(QPointF place) {
    const std::optional<View> view = session_.view();
    if (!view) return;
    const Voxel pixel = view->nearest({place.x(), place.y(), 0});
    Q_EMIT session_.read_out(QString("pixel %1,%2   ").arg(pixel.x).arg(pixel.y) +
                             view->facts.sky_text(to_point(pixel)) + "   " +
                             value_text(raster_.at(place).value_or(blank), unit_));
  }

  void drag(QPointF place) {
    const std::optional<View> view = session_.view();
    if (!view) return;
    session_.edit(
        [&](ViewState& state) {
          state.crosshair = view->nearest({place.x(), place.y(), to_point(view->crosshair).z});
          state.sight.reset();
        },
        Pace::live);
  }

  Session& session_;
  Plot* plot_ = new Plot(
      "moment", "Choose a map above. With the sigma clip on, only the voxels that pass it count.");
  Feed<wire::MomentRequest, wire::MomentReply> feed_;
  Raster raster_;
  std::string unit_;
  std::string colour_map_;
  Index beam_channel_ = 0;
};

}  // namespace

QWidget* make_moment_panel(Workspace& workspace) { return new MomentPanel(workspace.session); }

}  // namespace teravox::gui
