#include "viewer/gui/panels/main_panel.hpp"

#include <cmath>

#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/moment_plot.hpp"
#include "viewer/gui/panels/slice_plot.hpp"

namespace teravox::gui {

MainPanel::MainPanel(Workspace& workspace, const CubeChooser& choose_cube)
    : workspace_(workspace),
      volume_(new VolumeView(workspace)),
      channel_map_(new SlicePlot(workspace, z_axis, true)),
      moment_map_(new MomentPlot(workspace, true)),
      contours_(new ContourBar(workspace,
                               [this] {
                                 if (leader_ != nullptr) leader_->relayer();
                                 for (Plot* plot : matched_) plot->relayer();
                               })),
      grid_(new QGridLayout(new QWidget)) {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  grid_->setContentsMargins({});
  grid_->setSpacing(2);
  grid_->parentWidget()->setSizePolicy(sizePolicy());
  auto* maps = new QWidget;
  stack_in(*maps, {make_map_bar(workspace, choose_cube), contours_, grid_->parentWidget()});
  addWidget(volume_);
  addWidget(maps);
  for (Plot* plot : {channel_map_, moment_map_}) {
    grid_->addWidget(plot, 0, 0);
    plot->hide();
    add_layers(*plot);
    connect(plot, &Plot::view_changed, this, &MainPanel::follow_leader);
  }
  connect(&workspace.session, &Session::changed, this, &MainPanel::refresh);
  connect(&workspace.cubes, &OpenCubes::changed, this, &MainPanel::refresh);
  connect(&workspace, &Workspace::moment_arrived, this, &MainPanel::follow_leader);
  connect(&workspace.levels, &Levels::arrived, this, &MainPanel::follow_leader);
  connect(&workspace.sources, &Sources::choice_changed, this, &MainPanel::follow_leader);
  connect(&blinker_, &QTimer::timeout, this, &MainPanel::blink);
}

void MainPanel::add_layers(Plot& plot) {
  plot.watch(contours_->feed());
  plot.layer_with([this](MapLayers& layers) {
    const ViewState& state = workspace_.session.state();
    layers.has_grid = state.shows_sky_grid;
    layers.has_compass = state.shows_compass;
    layers.contours = contours_->contours();
  });
}

void MainPanel::refresh() {
  const std::optional<View> view = workspace_.session.view();
  // The layout stays while the next cube opens, but the 3D view says what to do without one.
  if (!view && workspace_.session.is_opening()) return follow_leader();
  Plot* leader = nullptr;
  if (view && view->main_view != MainView::volume)
    leader = view->main_view == MainView::moment_map ? moment_map_ : channel_map_;
  std::vector<Index> compared;
  for (const ViewState* cube : workspace_.cubes.all()) {
    if (leader != nullptr && cube->id != view->state.id &&
        std::ranges::count(view->state.compared, cube->id) > 0)
      compared.push_back(cube->id);
  }
  const Comparison comparison = workspace_.session.state().comparison;
  if (leader != leader_ || compared != compared_ || comparison != comparison_)
    arrange(leader, compared, comparison);
  follow_leader();
}

void MainPanel::arrange(Plot* leader, const std::vector<Index>& compared, Comparison comparison) {
  constexpr int blink_ms = 700;
  // One of them may be handling the very event that led here.
  for (MatchedPlot* plot : std::exchange(matched_, {})) {
    plot->blockSignals(true);
    plot->setObjectName("");
    plot->hide();
    plot->deleteLater();
  }
  leader_ = leader;
  compared_ = compared;
  comparison_ = comparison;
  const bool blinks = comparison == Comparison::blink && !compared.empty();
  const int count = 1 + static_cast<int>(compared.size());
  const int columns = blinks ? 1 : static_cast<int>(std::ceil(std::sqrt(count)));
  for (int place = 1; const Index cube : compared) {
    MatchedPlot* plot = matched_.emplace_back(new MatchedPlot(workspace_, cube, *leader));
    add_layers(*plot);
    plot->fix_bar_width(true);
    grid_->addWidget(plot, blinks ? 0 : place / columns, place % columns);
    ++place;
  }
  for (int line = 0; line < std::max(grid_->rowCount(), grid_->columnCount()); ++line) {
    grid_->setColumnStretch(line, line < columns ? 1 : 0);
    grid_->setRowStretch(line, line == 0 || (!blinks && line * columns < count) ? 1 : 0);
  }
  for (Plot* plot : {channel_map_, moment_map_}) {
    plot->fix_bar_width(!compared.empty());
    plot->setVisible(plot == leader);
  }
  setCurrentIndex(leader == nullptr ? 0 : 1);
  blinks ? blinker_.start(blink_ms) : blinker_.stop();
}

void MainPanel::follow_leader() {
  contours_->follow(leader_);
  for (MatchedPlot* plot : matched_) plot->refresh();
}

void MainPanel::blink() {
  const std::size_t next = blinks_++ % (matched_.size() + 1);
  (next == 0 ? leader_ : matched_[next - 1])->raise();
}

}  // namespace teravox::gui
