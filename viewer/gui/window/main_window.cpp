#include "viewer/gui/window/main_window.hpp"

#include <QDockWidget>
#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QScreen>
#include <QScrollArea>
#include <QSettings>
#include <QToolBar>
#include <algorithm>

#include "common/base/text.hpp"
#include "common/formats/settings/json_file.hpp"
#include "common/formats/settings/transfer_function_file.hpp"
#include "viewer/gui/model/view_file.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"
#include "viewer/gui/panels/volume_view.hpp"
#include "viewer/gui/window/navigation.hpp"
#include "viewer/gui/window/notices.hpp"
#include "viewer/gui/window/theme.hpp"

namespace teravox::gui {
namespace {

QWidget* scrolling(QWidget* panel) {
  auto* area = new QScrollArea;
  area->setWidget(panel);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  return area;
}

}  // namespace

MainWindow::MainWindow(Workspace& workspace, bool remembers)
    : workspace_(workspace),
      session_(workspace.session),
      remembers_(remembers),
      volume_(new VolumeView(workspace)),
      status_(new StatusLine(*this, workspace)) {
  const QSettings settings;
  apply_theme(!remembers || settings.value("dark", true).toBool());
  setAcceptDrops(true);
  volume_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setCentralWidget(new QWidget);
  stack_in(*centralWidget(), {make_notices(session_), volume_});
  centralWidget()->layout()->setContentsMargins({});
  centralWidget()->layout()->setSpacing(0);
  // With a title bar and a panel, this still fits a screen of 1366 x 768.
  resize(remembers ? (screen()->availableSize() - QSize(16, 48))
                         .boundedTo({1680, 1000})
                         .expandedTo({1000, 600})
                   : QSize(1350, 700));
  add_docks();

  QToolBar& tools = *addToolBar("Tools");
  tools.setObjectName("tools");
  tools.setMovable(false);
  add_file_menu(tools);
  add_output_menus();
  tools.addWidget(make_cube_switch(session_));
  tools.addSeparator();
  add_view_menu(tools);
  tools.addSeparator();
  tools.addWidget(make_go_to(session_));
  add_share_menu();
  add_window_menu();

  default_layout_ = saveState(layout_version);
  if (remembers) restoreGeometry(settings.value("geometry").toByteArray());
  if (remembers) restoreState(settings.value("layout").toByteArray(), layout_version);
  trim_title_bars();
  connect(&session_, &Session::changed, this, [this] {
    setWindowTitle(session_.state().file.path.empty() ? "Teravox"
                                                      : session_.cube_name() + " – Teravox");
    raise_docks_in_use();
  });
  setWindowTitle("Teravox");
  volume_->setFocus();
}

void MainWindow::add_docks() {
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  setDockOptions(dockOptions() | GroupedDragging);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  const auto add = [this](Qt::DockWidgetArea area, int size,
                          std::initializer_list<std::pair<QString, QWidget*>> panels) {
    QDockWidget* first = nullptr;
    for (const auto& [title, panel] : panels) {
      auto* dock = new QDockWidget(title, this);
      dock->setObjectName(title + " dock");
      dock->setWidget(area == Qt::LeftDockWidgetArea ? scrolling(panel) : panel);
      addDockWidget(area, dock);
      for (const auto signal : {&QDockWidget::visibilityChanged, &QDockWidget::topLevelChanged})
        connect(dock, signal, this, &MainWindow::trim_title_bars, Qt::QueuedConnection);
      if (first != nullptr) tabifyDockWidget(first, dock);
      if (first == nullptr) first = dock;
    }
    first->raise();
    resizeDocks({first}, {size}, area == Qt::BottomDockWidgetArea ? Qt::Vertical : Qt::Horizontal);
  };
  Workspace& in = workspace_;
  add(Qt::LeftDockWidgetArea, 23 * fontMetrics().horizontalAdvance("00"),
      {{"Display", make_display_panel(in)},
       {"Clip", make_clip_panel(in)},
       {"Crop", make_crop_panel(in)},
       {"Analysis", make_analysis_panel(in)},
       {"Sources", make_sources_panel(in)}});
  add(Qt::RightDockWidgetArea, width() * 3 / 10,
      {{"Slices", make_slices_panel(in)},
       {"Moments", make_moment_panel(in)},
       {"Header", make_header_panel(in)}});
  add(Qt::BottomDockWidgetArea, height() * 3 / 10,
      {{"Spectrum", make_spectrum_panel(in)},
       {"PV diagram", make_pv_panel(in)},
       {"Channel noise", make_channel_noise_panel(in)}});
}

/// A tab names its dock and can be dragged, so a title bar under it would only take room.
void MainWindow::trim_title_bars() {
  for (QDockWidget* dock : findChildren<QDockWidget*>()) {
    const bool has_tab =
        !dock->isFloating() &&
        std::ranges::any_of(tabifiedDockWidgets(dock), [](const QDockWidget* other) {
          return other->toggleViewAction()->isChecked();
        });
    QWidget* const stand_in = dock->titleBarWidget();
    if (has_tab == (stand_in != nullptr)) continue;
    dock->setTitleBarWidget(has_tab ? new QWidget : nullptr);
    delete stand_in;
  }
}

void MainWindow::raise_docks_in_use() {
  const auto bring = [this](const char* name) {
    auto* dock = findChild<QDockWidget*>(name);
    dock->show();
    dock->raise();
  };
  const auto moved = [](const std::optional<Segment>& now, const std::optional<Segment>& before) {
    return now && (!before || now->end != before->end);
  };
  const ViewState before = std::exchange(last_state_, session_.state());
  if (moved(last_state_.sight, before.sight)) bring("Spectrum dock");
  if (moved(last_state_.pv_path, before.pv_path)) bring("PV diagram dock");
  const bool visits_source = last_state_.moment_box && last_state_.moment_box != before.moment_box;
  if (visits_source) bring("Spectrum dock");
  if (visits_source || (last_state_.moment && !before.moment)) bring("Moments dock");
}

void MainWindow::open_file(const std::string& path) {
  session_.attempt([&] {
    const std::string name = upper_case(path);
    if (name.ends_with(".URL")) return session_.connect_to({path});
    if (!name.ends_with(".JSON")) return session_.open_cube(path);
    const auto is_function = [&] {
      try {
        return read_json(path, "a view").contains("points");
      } catch (const Error&) {
        return false;  // Reading it as a view names the file and the cause.
      }
    };
    if (!is_function()) return session_.open(read_view(path));
    session_.use_function(read_transfer_function(path));
  });
}

void MainWindow::closeEvent(QCloseEvent* /*event*/) {
  if (!remembers_) return;
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  settings.setValue("layout", saveState(layout_version));
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->urls().value(0).isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  open_file(QFile::encodeName(event->mimeData()->urls().value(0).toLocalFile()).toStdString());
}

}  // namespace teravox::gui
