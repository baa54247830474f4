// The controls of a series: the bar that steps through it, and the light curve.

#include <QSlider>
#include <QTimer>
#include <cmath>

#include "common/geometry/coarsening.hpp"
#include "viewer/figures/curve_scenes.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {
namespace {

constexpr int step_ms = 100;

/// Each step would get a look of its own, so the one on the screen is kept for all.
void go_to_step(Workspace& workspace, Index step) {
  const std::optional<View> view = workspace.session.view();
  if (!view || step == view->state.file.time) return;
  const std::optional<Frame>& frame = workspace.frames.frame();
  const std::optional<Scale> of_slices = workspace.levels.slice_scale();
  workspace.session.edit(
      [&](ViewState& state) {
        state.file.time = step;
        state.slice_scale = of_slices;
        Look& look = state.look();
        if (frame && frame->is_clipped == state.clip.is_on && !look.scale && look.function.empty())
          look.scale = frame->scale();
      },
      view->box.volume() > large_cube_voxels ? Pace::live : Pace::settled);
}

QToolButton* play_steps_button(Workspace& workspace) {
  QToolButton* play = toggle_button("play_steps", "Play", "Go through the steps of the series");
  auto* timer = new QTimer(play);
  QObject::connect(play, &QToolButton::toggled, timer,
                   [timer](bool on) { on ? timer->start(step_ms) : timer->stop(); });
  QObject::connect(&workspace.session, &Session::opened, play, [play] { play->setChecked(false); });
  QObject::connect(&workspace.session, &Session::failed, play, [play] { play->setChecked(false); });
  QObject::connect(timer, &QTimer::timeout, play, [&workspace] {
    // A slow disk slows the playback down, rather than skipping steps.
    const std::optional<View> view = workspace.session.loaded_view();
    const bool is_shown = workspace.frames.size().isEmpty() ? workspace.client.is_idle()
                                                            : workspace.frames.is_current();
    if (view && is_shown && !view->facts.header().times().empty())
      go_to_step(workspace, (view->state.file.time + 1) % view->facts.header().times_size());
  });
  return play;
}

class LightCurvePanel : public QWidget {
 public:
  explicit LightCurvePanel(Workspace& workspace)
      : workspace_(workspace), session_(workspace.session), feed_(session_, [this] { draw(); }) {
    stack_in(*this, {plot_});
    plot_->watch(feed_);
    offer_picture(*plot_, session_, "light-curve");
    offer_csv(*plot_, session_, "light-curve", [this](OutputFile& file) {
      file.write(csv_text({{"time", "s", times_}, {"value", "", values_}}));
      file.commit();
    });
    offer_command(*plot_, session_, [](const View& view) {
      const auto request = view.light_curve();
      return request ? command_line(*request) : "";
    });
    connect(&session_, &Session::changed, this, &LightCurvePanel::refresh);
    connect(plot_, &Plot::painted, this, [this](QPainter& painter, const PlotMap& map) {
      if (const Index step = session_.state().file.time; step < std::ssize(times_))
        paint_upright_line(painter, map, times_[step], QPen(ink::crosshair));
    });
    const auto go = [this](QPointF place) { go_to_step(workspace_, step_near(place.x())); };
    connect(plot_, &Plot::pressed, this, go);
    connect(plot_, &Plot::dragged, this, go);
    connect(plot_, &Plot::hovered, this, [this](QPointF place) {
      if (const Index step = step_near(place.x()); feed_.result() != nullptr)
        Q_EMIT session_.read_out(step_text(step, times_[step]) + "   " +
                                 value_text(values_[step], feed_.result()->reply.unit()));
    });
    connect(plot_, &Plot::left, this, [this] { Q_EMIT session_.read_out(""); });
  }

 protected:
  /// A light curve reads every step, so it is fetched only while it is in sight.
  void paintEvent(QPaintEvent* /*event*/) override {
    QTimer::singleShot(0, this, [this] { ask(); });
  }

 private:
  void ask() {
    const std::optional<View> view = session_.early_view();
    feed_.want(view && !visibleRegion().isEmpty() ? view->light_curve() : std::nullopt,
               session_.pace());
  }
  void refresh() {
    ask();
    plot_->update();
  }

  [[nodiscard]] Index step_near(double time) const {
    return std::ranges::min_element(times_, {},
                                    [time](double own) { return std::abs(own - time); }) -
           times_.begin();
  }

  void draw() {
    times_.clear();
    values_.clear();
    const auto* result = feed_.result();
    if (result == nullptr || result->reply.steps_size() < 2) return plot_->set_scene(std::nullopt);
    times_.assign(result->reply.times().begin(), result->reply.times().end());
    for (const wire::Summary& step : result->reply.steps()) values_.push_back(step.mean());
    times_.resize(values_.size());
    const Voxel voxel = box_of(result->request.cube(), session_.facts()->box()).begin;
    const bool is_of_a_region = !result->request.cube().region().empty();
    plot_->set_scene(light_curve_scene(
        times_, values_, with_unit(is_of_a_region ? "Mean" : "Value", result->reply.unit()),
        is_of_a_region ? QString("In the region, channel %1").arg(voxel.z)
                       : QString("Voxel %1,%2,%3").arg(voxel.x).arg(voxel.y).arg(voxel.z)));
  }

  Workspace& workspace_;
  Session& session_;
  Plot* plot_ = new Plot("light_curve", "A series has a light curve here, at the crosshair.");
  Feed<wire::StatsRequest, wire::StatsReply> feed_;
  std::vector<double> times_;
  std::vector<double> values_;
};

}  // namespace

QWidget* make_time_bar(Workspace& workspace) {
  Session& session = workspace.session;
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setObjectName("time_slider");
  slider->setToolTip("The step of the series");
  QLabel* label = plain_label("time_label");
  Binder(session).follow(slider, [=](const View& view) {
    const auto& times = view.facts.header().times();
    const auto step = static_cast<int>(view.state.file.time);
    if (step >= times.size()) return;
    slider->setRange(0, times.size() - 1);
    slider->setValue(step);
    // A label that changed its width would move the slider under the cursor.
    label->setFixedWidth(
        label->fontMetrics().horizontalAdvance(step_text(times.size(), 8.88888e88)));
    label->setText(step_text(step, times[step]));
  });
  QObject::connect(slider, &QSlider::valueChanged, slider,
                   [&workspace](int step) { go_to_step(workspace, step); });
  QWidget* bar = row_of({play_steps_button(workspace), slider, label}, 1);
  bar->setObjectName("time_bar");
  bar->hide();
  QObject::connect(&session, &Session::changed, bar, [bar, &session] {
    if (session.facts() || !session.is_opening())
      bar->setVisible(session.facts() && !session.facts()->header().times().empty());
  });
  return bar;
}

QWidget* make_light_curve_panel(Workspace& workspace) { return new LightCurvePanel(workspace); }

}  // namespace teravox::gui
