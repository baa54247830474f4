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
#include "viewer/gui/panels/main_panel.hpp"
#include "viewer/gui/panels/panels.hpp"
#include "viewer/gui/samp/samp_exchange.hpp"
#include "viewer/gui/window/navigation.hpp"
#include "viewer/gui/window/notices.hpp"
#include "viewer/gui/window/theme.hpp"

namespace teravox::gui {
namespace {

QWidget* scrolling(QWidget* panel, int width) {
  auto* area = new QScrollArea;
  area->setMinimumWidth(width);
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
      main_(new MainPanel(workspace, [this] { return ask_for_cube(); })),
      samp_(new SampExchange(workspace, this)),
      status_(new StatusLine(*this, workspace)) {
  const QSettings settings;
  apply_theme(!remembers || settings.value("dark", true).toBool());
  setAcceptDrops(true);
  setCentralWidget(new QWidget);
  stack_in(*centralWidget(), {make_notices(session_), main_, make_time_bar(workspace)});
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
  add_edit_menu();
  tools.addWidget(make_cube_switch(session_, workspace.cubes));
  tools.addSeparator();
  add_view_menu(tools);
  tools.addSeparator();
  tools.addWidget(make_go_to(session_));
  add_crop_sign(tools);
  add_process_menu();
  add_output_menus();
  add_share_menu();
  add_window_menu();

  default_layout_ = saveState(layout_version);
  if (remembers) restoreGeometry(settings.value("geometry").toByteArray());
  if (remembers) restoreState(settings.value("layout").toByteArray(), layout_version);
  trim_title_bars();
  connect(&session_, &Session::changed, this, [this] {
    setWindowTitle(session_.state().file.path.empty() ? "Teravox"
                                                      : session_.cube_name() + " – Teravox");
    if (session_.facts()) suit_docks_to(session_.facts()->is_image());
    raise_docks_in_use();
  });
  connect(&workspace.cubes, &OpenCubes::file_opened, this, &MainWindow::remember_file);
  setWindowTitle("Teravox");
  main_->volume().setFocus();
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
      dock->setWidget(area == Qt::LeftDockWidgetArea ? scrolling(panel, size) : panel);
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
       {"Regions", make_regions_panel(in)},
       {"Flow", make_flow_panel(in, [this] { return ask_for_cube(); })},
       {"Header", make_header_panel(in)}});
  add(Qt::BottomDockWidgetArea, height() * 3 / 10,
      {{"Spectrum", make_spectrum_panel(in)},
       {"PV diagram", make_pv_panel(in)},
       {"Channel noise", make_channel_noise_panel(in)},
       {"Light curve", make_light_curve_panel(in)}});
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

void MainWindow::hide_docks(bool hides) {
  findChild<QAction*>("hide_panels")->setChecked(hides);
  if (hides == layout_before_hiding_.has_value()) return;
  if (!hides) {
    restoreState(*std::exchange(layout_before_hiding_, std::nullopt), layout_version);
    return;
  }
  layout_before_hiding_ = saveState(layout_version);
  for (QDockWidget* dock : findChildren<QDockWidget*>()) dock->hide();
}

void MainWindow::bring_forward(const char* dock_name) {
  if (layout_before_hiding_) return;
  auto* dock = findChild<QDockWidget*>(dock_name);
  dock->show();
  dock->raise();
}

void MainWindow::suit_docks_to(bool is_image) {
  if (is_image == cube_layout_.has_value()) return;
  hide_docks(false);
  if (!is_image) {
    restoreState(*std::exchange(cube_layout_, std::nullopt), layout_version);
    return;
  }
  cube_layout_ = saveState(layout_version);
  for (const char* name : {"Slices", "Moments", "Clip", "Spectrum", "PV diagram", "Channel noise"})
    findChild<QDockWidget*>(QString(name) + " dock")->hide();
  findChild<QDockWidget*>("Light curve dock")
      ->setVisible(!session_.facts()->header().times().empty());
  findChild<QDockWidget*>("Regions dock")->raise();
}

void MainWindow::raise_docks_in_use() {
  const auto moved = [](const std::optional<Segment>& now, const std::optional<Segment>& before) {
    return now && (!before || *now != *before);
  };
  const ViewState before = std::exchange(last_state_, session_.state());
  const ViewState& now = last_state_;
  const std::optional<View> view = session_.view();
  // That dock hides the slices, so it is not raised while they hold the only map.
  const bool has_main_map = main_map() != nullptr;
  if (now.chosen_region && now.chosen_region != before.chosen_region && has_main_map)
    bring_forward("Regions dock");
  if (view && view->facts.is_image()) return;
  if (moved(now.sight, before.sight)) bring_forward("Spectrum dock");
  if (moved(now.pv_path, before.pv_path)) bring_forward("PV diagram dock");
  const bool visits_source = now.moment_box && now.moment_box != before.moment_box;
  if (visits_source) bring_forward("Spectrum dock");
  if (visits_source || (now.moment && !before.moment) ||
      (now.main_view == MainView::moment_map && now.main_view != before.main_view))
    bring_forward("Moments dock");
}

Plot* MainWindow::main_map() const { return main_->map(); }

void MainWindow::join_samp_hub() {
  if (SampClient::is_hub_announced()) session_.attempt([this] { samp_->client().join(true); });
}

void MainWindow::open_file(const std::string& path) {
  session_.attempt([&] {
    const std::string name = upper_case(path);
    if (name.ends_with(".URL")) return session_.connect_to({path});
    if (name.ends_with(".REG") || name.ends_with(".CRTF")) return import_regions(session_, path);
    if (!name.ends_with(".JSON")) return workspace_.cubes.open_file(path);
    const auto is_function = [&] {
      try {
        return read_json(path, "a view").contains("points");
      } catch (const Error&) {
        return false;  // Reading it as a view names the file and the cause.
      }
    };
    if (is_function()) return session_.use_function(read_transfer_function(path));
    workspace_.cubes.open(read_view(path));
    remember_file(path);
  });
}

void MainWindow::closeEvent(QCloseEvent* /*event*/) {
  samp_->client().leave();
  if (!remembers_) return;
  hide_docks(false);
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  settings.setValue("layout", cube_layout_.value_or(saveState(layout_version)));
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->urls().value(0).isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  for (const QUrl& url : event->mimeData()->urls().mid(0, limits::most_cubes))
    open_file(QFile::encodeName(url.toLocalFile()).toStdString());
}

}  // namespace teravox::gui
