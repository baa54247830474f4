// The channel map with its slider and playback, and the two planes along the spectral axis.

#include <QSlider>
#include <QSplitter>
#include <QTimer>
#include <QToolButton>
#include <cmath>

#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"
#include "viewer/gui/panels/slice_plot.hpp"
#include "viewer/gui/panels/tool_buttons.hpp"

namespace teravox::gui {
namespace {

constexpr int playback_ms = 100;

void go_to_channel(Session& session, Index channel) {
  const std::optional<View> view = session.view();
  if (view)
    session.edit(
        [&](ViewState& state) {
          state.crosshair = {view->crosshair.x, view->crosshair.y, channel};
        },
        Pace::live);
}

QToolButton* play_button(Session& session, const SlicePlot& map) {
  QToolButton* play = toggle_button("play", "Play", "Step through the channels");
  auto* timer = new QTimer(play);
  QObject::connect(play, &QToolButton::toggled, timer,
                   [timer](bool on) { on ? timer->start(playback_ms) : timer->stop(); });
  QObject::connect(timer, &QTimer::timeout, play, [&session, &map] {
    // A slow link slows the playback down, rather than skipping channels.
    const std::optional<View> view = session.early_view();
    if (view && !map.is_busy())
      go_to_channel(session, view->crosshair.z + 1 < view->box.end.z ? view->crosshair.z + 1
                                                                     : view->box.begin.z);
  });
  return play;
}

}  // namespace

QWidget* make_slices_panel(Workspace& workspace) {
  Session& session = workspace.session;
  const Binder bind(session);
  auto* map = new SlicePlot(workspace, z_axis);
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setObjectName("channel_slider");
  slider->setToolTip("The channel. Page Up and Page Down step through them");
  bind.follow(slider, [slider](const View& view) {
    slider->setRange(static_cast<int>(view.box.begin.z), static_cast<int>(view.box.end.z - 1));
    slider->setValue(static_cast<int>(view.crosshair.z));
  });
  QObject::connect(slider, &QSlider::valueChanged, slider,
                   [&session](int channel) { go_to_channel(session, channel); });
  QToolButton* path = tool_button(workspace, Tool::pv_line, "draw_path");

  auto* top = new QWidget;
  stack_in(*top, {map, row_of({play_button(session, *map), slider, path}, 1)});
  top->layout()->setContentsMargins({});
  auto* splitter = new QSplitter(Qt::Vertical);
  splitter->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  splitter->addWidget(top);
  splitter->addWidget(new SlicePlot(workspace, y_axis));
  splitter->addWidget(new SlicePlot(workspace, x_axis));
  splitter->setSizes({1000, 470, 470});
  auto* panel = new QWidget;
  stack_in(*panel, {splitter});
  bind.follow(panel, [](const View& /*view*/) {});
  return panel;
}

}  // namespace teravox::gui
