// Finding sources, their sortable table, and a catalogue to match them with.
#include <QAbstractTableModel>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QSortFilterProxyModel>
#include <QTableView>
#include <array>
#include <cmath>

#include <QFileInfo>
#include "common/formats/tables/table_writer.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {
namespace {

class SourceModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void show(const Table& table) {
    struct Heading {
      const char* column;
      const char* title;
      int digits;
    };
    static const std::vector<Heading> headings{{"id", "Id", 7},
                                               {"counterpart", "Counterpart", 0},
                                               {"separation_arcsec", "Off (″)", 3},
                                               {"snr", "S/N", 3},
                                               {"rel", "Reliability", 2},
                                               {"flux_jy_kms", "Mask flux (Jy km/s)", 4},
                                               {"w50_kms", "w50 (km/s)", 4},
                                               {"w20_kms", "w20 (km/s)", 4},
                                               {"ra", "RA (°)", 8},
                                               {"dec", "Dec (°)", 7},
                                               {"l", "l (°)", 8},
                                               {"b", "b (°)", 7},
                                               {"lon", "Lon (°)", 8},
                                               {"lat", "Lat (°)", 7},
                                               {"frame", "Frame", 0},
                                               {"x", "x", 5},
                                               {"y", "y", 5},
                                               {"z", "z", 5},
                                               {"f_max", "Peak", 4},
                                               {"n_pix", "Voxels", 12},
                                               {"flag", "Flag", 1}};
    beginResetModel();
    columns_.clear();
    for (const Heading& heading : headings) {
      if (const Column* column = find_column(table, heading.column))
        columns_.push_back({*column, heading.title, heading.digits});
    }
    endResetModel();
  }

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() || columns_.empty() ? 0 : static_cast<int>(columns_[0].cells.size());
  }
  [[nodiscard]] int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(columns_.size());
  }

  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                    int role) const override {
    return role == Qt::DisplayRole && orientation == Qt::Horizontal &&
                   section < std::ssize(columns_)
               ? columns_[section].title
               : QVariant();
  }

  /// Qt::UserRole is what rows sort by.
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
    const Shown& column = columns_.at(index.column());
    const bool is_text = column.cells.type == Column::Type::text;
    if (role == Qt::TextAlignmentRole)
      return QVariant::fromValue(Qt::AlignVCenter | (is_text ? Qt::AlignLeft : Qt::AlignRight));
    if (role != Qt::DisplayRole && role != Qt::UserRole) return {};
    if (is_text) return shown(column.cells.texts[index.row()]);
    const double value = column.cells.values[index.row()];
    if (std::isnan(value)) return {};
    return role == Qt::UserRole
               ? QVariant(value)
               : QString::number(value, 'g',
                                 std::abs(value) >= 1000 && column.digits < 7 ? 7 : column.digits);
  }

 private:
  struct Shown {
    Column cells;
    QString title;
    int digits;
  };

  std::vector<Shown> columns_;
};

QTableView* make_table(Sources& sources) {
  auto* view = new QTableView;
  auto* model = new SourceModel(view);
  auto* sorted = new QSortFilterProxyModel(view);
  sorted->setSourceModel(model);
  sorted->setSortRole(Qt::UserRole);
  view->setObjectName("source_table");
  view->setModel(sorted);
  view->setSortingEnabled(true);
  view->sortByColumn(0, Qt::AscendingOrder);
  view->setSelectionBehavior(QAbstractItemView::SelectRows);
  view->setSelectionMode(QAbstractItemView::ExtendedSelection);
  view->verticalHeader()->hide();
  view->verticalHeader()->setDefaultSectionSize(view->fontMetrics().height() + 4);
  view->setMinimumHeight(140);
  QObject::connect(&sources, &Sources::changed, view, [=, &sources] {
    model->show(sources.table());
    view->resizeColumnsToContents();
  });
  const auto selected = [=] {
    std::vector<Index> rows;
    for (const QModelIndex& row : view->selectionModel()->selectedRows())
      rows.push_back(sorted->mapToSource(row).row());
    return rows;
  };
  const auto is_following = std::make_shared<bool>();
  QObject::connect(view->selectionModel(), &QItemSelectionModel::selectionChanged, view,
                   [=, &sources] {
                     if (*is_following) return;
                     const std::vector<Index> rows = selected();
                     rows.size() == 1 ? sources.visit(rows[0]) : sources.choose_sources(rows);
                   });
  // Another program may have chosen the rows.
  QObject::connect(&sources, &Sources::choice_changed, view, [=, &sources] {
    if (selected() == sources.chosen()) return;
    const QScopedValueRollback following(*is_following, true);
    QItemSelection rows;
    for (const Index row : sources.chosen()) {
      const QModelIndex first = sorted->mapFromSource(model->index(static_cast<int>(row), 0));
      rows.select(first, first);
    }
    view->selectionModel()->select(rows,
                                   QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    if (!rows.empty()) view->scrollTo(rows.front().topLeft());
  });
  return view;
}

void save_table(QWidget& parent, Session& session, const Sources& sources) {
  if (sources.table().empty()) return session.report(Error("Find sources first."));
  const std::string path =
      ask_to_save(parent, "Save the sources", suggested_name(session, "sources", "csv"),
                  "CSV (*.csv);;FITS (*.fits);;VOTable (*.vot)");
  if (path.empty() || sources.table().empty()) return;
  session.attempt([&] {
    const QString extension = QFileInfo(shown(path)).suffix().toLower();
    const auto format = QStringList{"csv", "fits", "vot"}.indexOf(extension);
    if (format < 0) throw Error("End the name with .csv, .fits or .vot.");
    TableWriter file(std::make_unique<OutputFile>(path, true), static_cast<TableFormat>(format),
                     "SOURCES", sources.command());
    file.write(sources.table(), sources.table().front().size());
    file.commit();
    announce_saved(session, path);
  });
}

QLabel* summary_label(const QString& name, const Workspace& workspace,
                      const std::function<QString()>& text) {
  QLabel* label = note_label(name);
  const auto show = [=] { set_note(*label, text()); };
  QObject::connect(&workspace.sources, &Sources::choice_changed, label, show);
  QObject::connect(&workspace.session, &Session::changed, label, show);
  return label;
}

/// Says which of the two fluxes on the screen is which.
QString chosen_flux_text(const Sources& sources) {
  const Column* flux = find_column(sources.table(), "flux_jy_kms");
  const Column* error = find_column(sources.table(), "err_flux_jy_kms");
  if (sources.chosen().size() != 1 || flux == nullptr) return "";
  const Index row = sources.chosen().front();
  if (std::isnan(flux->values.at(row))) return "";
  return QString(
             "Source %1 has %2 in its own mask. The spectrum gives another flux, of a circle "
             "around it.")
      .arg(row + 1)
      .arg(measured_text(flux->values.at(row), error != nullptr ? error->values.at(row) : 0,
                         "Jy km/s"));
}

}  // namespace

QWidget* make_sources_panel(Workspace& workspace) {
  auto* panel = new QWidget;
  Sources& sources = workspace.sources;
  Session& session = workspace.session;
  QDoubleSpinBox* threshold = number_box("find_threshold", {1, 100}, 1, " σ");
  threshold->setValue(5);
  threshold->setEnabled(false);
  auto* method = new QComboBox;
  method->setObjectName("find_method");
  method->addItems({"Automatic", "Above"});
  QObject::connect(method, &QComboBox::currentIndexChanged, threshold,
                   [threshold](int index) { threshold->setEnabled(index > 0); });
  const auto find = [=, &sources] {
    sources.find(threshold->isEnabled() ? std::optional(threshold->value()) : std::nullopt);
  };
  QDoubleSpinBox* radius = number_box("match_radius", {0.1, 36000}, 1, "″");
  radius->setValue(30);
  auto* velocities = new QComboBox;
  velocities->setObjectName("catalogue_velocities");
  velocities->setToolTip("What the catalogue's velocities are");
  velocities->addItems({"As in the file", "Radio, km/s", "Optical, km/s"});
  const auto load = [=, &sources] {
    const std::string path =
        ask_to_open(*panel, "Load a catalogue",
                    "Catalogues (*.csv *.tsv *.txt *.ecsv *.fits *.fit *.gz *.vot *.xml)");
    if (!path.empty())
      sources.load_catalogue(path, std::array{"", "VRAD", "VOPT"}.at(velocities->currentIndex()));
  };

  stack_in(
      *panel,
      {row_of({button("find_sources", "Find sources", find), method, threshold}),
       summary_label("search_summary", workspace, [&sources] { return sources.search_summary(); }),
       make_table(sources),
       summary_label("chosen_source", workspace, [&sources] { return chosen_flux_text(sources); }),
       row_of({button("load_catalogue", "Catalogue…", load), velocities}),
       row_of({button("match_sources", "Match within",
                      [=, &sources] { sources.match(radius->value()); }),
               radius}),
       summary_label("catalogue_summary", workspace,
                     [&sources] { return sources.catalogue_summary(); }),
       Binder(session).check(
           "show_marks", "Mark them on the pictures",
           [](const View& view) { return view.state.shows_marks; },
           [](ViewState& state, bool on) { state.shows_marks = on; }),
       button("save_sources", "Save the table…",
              [=, &session, &sources] { save_table(*panel, session, sources); })});
  Binder(session).follow(panel, [](const View& /*view*/) {});
  return panel;
}

}  // namespace teravox::gui
