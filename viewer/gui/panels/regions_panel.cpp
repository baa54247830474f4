// The list of regions, their files, and the measurements of the one that is chosen.

#include <QFileInfo>
#include <QGridLayout>
#include <QListWidget>
#include <QShortcut>

#include "common/formats/settings/region_file.hpp"
#include "viewer/figures/curve_scenes.hpp"
#include "viewer/files/region_writer.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {
namespace {

QString entry_text(const RegionShape& shape, Index index) {
  return QString("%1  %2%3%4  %5")
      .arg(index + 1)
      .arg(shape.adds ? "" : "excluded ", shown(kind_name(shape)),
           is_on_sky(shape) ? "" : ", on this cube only", shown(shape.label));
}

/// The first row stands for all the shapes together.
QListWidget* make_region_list(Session& session) {
  auto* list = new QListWidget;
  list->setObjectName("region_list");
  list->setUniformItemSizes(true);
  list->addItem("All the regions together");
  const auto listed = std::make_shared<std::vector<SharedShape>>();
  Binder(session).follow(list, [=](const View& view) {
    const std::vector<SharedShape>& shapes = view.state.regions;
    while (list->count() > std::ssize(shapes) + 1) delete list->item(list->count() - 1);
    listed->resize(shapes.size());
    for (int index = 0; index < std::ssize(shapes); ++index) {
      if (index + 1 == list->count()) list->addItem("");
      if (std::exchange((*listed)[index], shapes[index]) != shapes[index])
        list->item(index + 1)->setText(entry_text(*shapes[index], index));
    }
    list->item(0)->setHidden(shapes.size() < 2);
    list->setCurrentRow(static_cast<int>(view.state.chosen_region.value_or(-2)) + 1);
  });
  QObject::connect(list, &QListWidget::itemSelectionChanged, list, [list, &session] {
    if (list->selectedItems().empty()) return;
    session.edit([&](ViewState& state) {
      state.chosen_region = list->row(list->selectedItems().front()) - 1;
      state.sight.reset();
    });
  });
  new QShortcut(
      Qt::Key_Delete, list, [&session] { session.edit(remove_chosen_shape); }, Qt::WidgetShortcut);
  return list;
}

QLineEdit* make_region_name(Session& session) {
  QLineEdit* name = entry_field("region_name", [&session](const QString& text) {
    session.edit([&](ViewState& state) {
      if (!(state.chosen_region >= 0)) return;
      RegionShape shape = *state.regions[*state.chosen_region];
      shape.label = text.toStdString();
      state.regions[*state.chosen_region] = std::make_shared<RegionShape>(shape);
    });
  });
  name->setPlaceholderText("A label for the region");
  name->setMaxLength(200);
  Binder(session).follow(name, [name](const View& view) {
    const std::optional<Index> chosen = view.state.chosen_region;
    name->setEnabled(chosen >= 0);
    show_in(*name, chosen >= 0 ? shown(view.state.regions[*chosen]->label) : "");
  });
  return name;
}

void export_regions(QWidget& parent, Session& session) {
  if (session.state().regions.empty()) throw Error("There is no region to export.");
  const std::string path =
      ask_to_save(parent, "Export the regions", suggested_name(session, "regions", "reg"),
                  "DS9 (*.reg);;CASA (*.crtf)");
  if (path.empty()) return;
  const bool is_crtf = QFileInfo(shown(path)).suffix().toLower() == "crtf";
  save_text(session, path,
            region_text(copies_of(session.state().regions),
                        is_crtf ? RegionFormat::crtf : RegionFormat::ds9));
}

class RegionFigures : public QWidget {
 public:
  explicit RegionFigures(Workspace& workspace) : workspace_(workspace) {
    setObjectName("region_figures");
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(2, 4, 2, 0);
    grid->setVerticalSpacing(2);
    for (int row = 0; row < std::ssize(rows); ++row) {
      grid->addWidget(plain_label("", rows.at(row).second), row, 0, Qt::AlignTop);
      for (const int column : {0, 1}) {
        QLabel* cell = note_label(
            QString("region_%1_%2").arg(rows.at(row).first, column == 0 ? "channel" : "line"), " ");
        grid->addWidget(cell, row, column + 1, Qt::AlignTop);
        cells_.at(column).push_back(cell);
      }
    }
    grid->addWidget(note_, static_cast<int>(rows.size()), 0, 1, 3);
    connect(&workspace.measurements, &Measurements::changed, this, &RegionFigures::refresh);
    hide();
  }

 private:
  static constexpr std::array<std::pair<const char*, const char*>, 8> rows{{{"heading", ""},
                                                                            {"flux", "Flux"},
                                                                            {"count", "Count"},
                                                                            {"sum", "Sum"},
                                                                            {"mean", "Mean"},
                                                                            {"std", "Std"},
                                                                            {"min", "Minimum"},
                                                                            {"max", "Maximum"}}};

  void fill(int column, const Measurements::Feeds& feeds, const QString& heading) {
    const auto* flux = feeds.flux.result();
    QStringList texts{heading, flux != nullptr ? flux_text(flux->reply) : ""};
    if (const auto* statistics = feeds.statistics.result()) {
      const wire::Summary& all = statistics->reply.all();
      texts << count_label(all.count());
      for (const double value : {all.sum(), all.mean(), all.std(), all.min(), all.max()})
        texts << value_text(value, "");
    }
    // An old figure is greyed until the new one arrives.
    const bool is_stale = feeds.flux.is_stale() || feeds.statistics.is_stale();
    for (int row = 0; QLabel * cell : cells_.at(column)) {
      cell->setText(heading.isEmpty() ? "" : texts.value(row++));
      cell->setEnabled(!is_stale);
    }
  }

  void refresh() {
    const std::optional<View> view = workspace_.session.view();
    setVisible(view && view->state.chosen_region);
    if (isHidden()) return;
    const Measurements& measured = workspace_.measurements;
    const bool is_image = view->facts.is_image();
    const Range line = view->line_channels;
    fill(0, measured.of_channel, is_image ? " " : QString("Channel %1").arg(view->crosshair.z));
    fill(1, measured.of_line,
         is_image ? "" : QString("Channels %1–%2").arg(line.begin).arg(line.end - 1));
    set_note(*note_, note(*view, is_image ? measured.of_channel : measured.of_line));
  }

  static QString note(const View& view, const Measurements::Feeds& feeds) {
    if (measured_region(view.state).empty()) return "That has no area that can be measured.";
    for (const QString& refusal : {feeds.statistics.refusal(), feeds.flux.refusal()}) {
      if (!refusal.isEmpty()) return refusal;
    }
    const QString unit =
        view.facts.unit().empty() ? "" : "Values are in " + shown(view.facts.unit()) + ". ";
    const auto* flux = feeds.flux.result();
    if (flux != nullptr && !flux->warnings.empty())
      return unit + "Warning: " + flux->warnings.join("; ") + '.';
    return unit +
           (flux != nullptr && flux_text(flux->reply).isEmpty()
                ? "A flux in Jy needs a beam and a unit such as Jy/beam or K. Header takes both."
                : "The flux's error is from the measured noise, and allows for the beam.");
  }

  Workspace& workspace_;
  std::array<std::vector<QLabel*>, 2> cells_;
  QLabel* note_ = note_label("region_note");
};

}  // namespace

void import_regions(Session& session, const std::string& path) {
  const std::optional<View> view = session.view();
  if (!view) throw Error("Open a cube before its regions.");
  const std::string text = read_region(path);
  std::vector<std::string> warnings;
  try {
    const std::vector<RegionShape> shapes =
        ShapeEditor(view->facts, session.cube_name().toStdString()).imported(text, warnings);
    session.edit([&](ViewState& state) { add_shapes(state, shapes); });
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
  for (const std::string& warning : warnings)
    Q_EMIT session.warned(shown(path) + ": " + shown(warning));
}

QWidget* make_regions_panel(Workspace& workspace) {
  Session& session = workspace.session;
  auto* panel = new QWidget;
  QPushButton* draw = button("draw_region", "Draw", [&workspace] {
    workspace.session.edit([](ViewState& state) {
      if (state.main_view != MainView::moment_map) state.main_view = MainView::channel_map;
    });
    workspace.take_up(Tool::circle);
  });
  QPushButton* read = button("import_regions", "Import…", [panel, &session] {
    const std::string path =
        ask_to_open(*panel, "Import regions", "Regions (*.reg *.crtf *.ds9 *.txt)");
    if (!path.empty()) session.attempt([&] { import_regions(session, path); });
  });
  QPushButton* write = button("export_regions", "Export…", [panel, &session] {
    session.attempt([&] { export_regions(*panel, session); });
  });
  QPushButton* remove =
      button("remove_region", "Remove", [&session] { session.edit(remove_chosen_shape); });
  for (QPushButton* one : {draw, read, write, remove}) one->setMinimumWidth(50);
  QLabel* hint = note_label("",
                            "Click a region's edge to choose it. Drag it to move it, and its "
                            "handles to resize or turn it.");
  hint->setEnabled(false);
  stack_in(*panel, {row_of({draw, read, write, remove}), make_region_list(session),
                    make_region_name(session), new RegionFigures(workspace), hint});
  Binder(session).follow(panel, [remove](const View& view) {
    remove->setEnabled(view.state.chosen_region.has_value());
  });
  return panel;
}

}  // namespace teravox::gui
