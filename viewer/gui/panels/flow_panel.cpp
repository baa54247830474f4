// The velocities of a flow, its seeds, and the saving of its lines.

#include <QFileInfo>

#include "common/base/text.hpp"
#include "viewer/files/line_file.hpp"
#include "viewer/files/seed_file.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {
namespace {

/// Names such as vx.fits and /velocity_x say what the other two are called.
std::string sibling_name(std::string name, char axis) {
  const std::size_t start = name.rfind('/') + 1;
  const std::size_t at = name.find_last_of("xX");
  if (at == std::string::npos || at < start) return name;
  name[at] = name[at] == 'x' ? axis : static_cast<char>(axis - 'a' + 'A');
  return name;
}

void set_velocity(Session& session, int axis, const VelocityName& given) {
  session.edit([&](ViewState& state) {
    const VelocityName before = std::exchange(state.flow.along(axis), given);
    for (const int other : {y_axis, z_axis}) {
      const auto sibling = [other](const VelocityName& of_x) {
        const char letter = other == y_axis ? 'y' : 'z';
        return of_x.hdu.empty() ? VelocityName{sibling_name(of_x.path, letter), ""}
                                : VelocityName{of_x.path, sibling_name(of_x.hdu, letter)};
      };
      VelocityName& own = state.flow.along(other);
      const bool was_guessed = own == VelocityName{} || own == sibling(before);
      if (axis == x_axis && was_guessed)
        own = sibling(given) == given ? VelocityName{} : sibling(given);
    }
  });
}

QWidget* velocity_row(Session& session, int axis, const CubeChooser& choose_cube) {
  const QString name = QString("flow_v") + "xyz"[axis];
  const auto own = [&session, axis] { return session.state().flow.along(axis); };
  QLineEdit* path = entry_field(name, [=, &session](const QString& text) {
    set_velocity(session, axis, {text.toStdString(), own().hdu});
  });
  path->setPlaceholderText("This file");
  QLineEdit* hdu = entry_field(name + "_hdu", [=, &session](const QString& text) {
    set_velocity(session, axis, {own().path, text.toStdString()});
  });
  hdu->setPlaceholderText("HDU");
  hdu->setToolTip("The HDU, or the path of an HDF5 dataset, if it is not the first");
  hdu->setMaximumWidth(hdu->fontMetrics().horizontalAdvance("/velocity_x_"));
  QPushButton* browse = button(name + "_browse", "…", [=, &session] {
    if (const std::string chosen = choose_cube(); !chosen.empty())
      set_velocity(session, axis, {chosen, ""});
  });
  browse->setFixedWidth(2 * browse->fontMetrics().height());
  QWidget* row = row_of({path, hdu, browse}, 0);
  Binder(session).follow(row, [=](const View& /*view*/) {
    show_in(*path, shown(own().path));
    show_in(*hdu, shown(own().hdu));
  });
  return row;
}

void add_seeds(Session& session, const std::vector<Point>& seeds) {
  if (session.state().flow.seeds.size() + seeds.size() > limits::most_placed_seeds)
    return session.report(
        Error(QString("The viewer draws up to %1 lines. `teravox trace` takes more.")
                  .arg(limits::most_placed_seeds)
                  .toStdString()));
  session.edit([&](ViewState& state) {
    state.flow.seeds.insert(state.flow.seeds.end(), seeds.begin(), seeds.end());
  });
}

/// Spreads seeds evenly through a box of voxel centres, with `count` along each axis that has room.
std::vector<Point> seeds_through(const Box& box, Index count) {
  Box places;
  for (const int axis : memory_order) places.end[axis] = lesser(count, box.shape()[axis]);
  std::vector<Point> seeds;
  for (Index index = 0; index < places.volume(); ++index) {
    Point& seed = seeds.emplace_back(to_point(box.begin));
    const Point place = to_point(places.voxel_at(index));
    for (const int axis : memory_order)
      seed[axis] +=
          (place[axis] + 0.5) / to_point(places.end)[axis] * (to_point(box.shape())[axis] - 1);
  }
  return seeds;
}

void import_seeds(QWidget& parent, Session& session) {
  const std::string path =
      ask_to_open(parent, "Import seeds", "Tables (*.csv *.tsv *.txt *.ecsv *.fits *.vot)");
  if (path.empty()) return;
  std::vector<std::string> warnings;
  const std::vector<double> values = read_seeds(path, warnings);
  std::vector<Point> seeds;
  for (std::size_t at = 0; at < values.size(); at += 3)
    seeds.push_back({values[at], values[at + 1], values[at + 2]});
  for (const std::string& warning : warnings) Q_EMIT session.warned(shown(warning));
  add_seeds(session, seeds);
}

void save_lines(QWidget& parent, Workspace& workspace) {
  Session& session = workspace.session;
  std::optional<wire::TraceRequest> request = workspace.flow.request();
  const std::string path =
      request ? ask_to_save(parent, "Save the lines", suggested_name(session, "lines", "csv"),
                            "Lines (*.csv *.ply *.vtk)")
              : "";
  if (!request || path.empty()) return;
  const std::string ending = lower_case(QFileInfo(shown(path)).suffix().toStdString());
  const auto other = ending == "ply" ? LineFile::Format::ply : LineFile::Format::csv;
  const auto file = std::make_shared<LineFile>(std::make_unique<OutputFile>(path, true),
                                               ending == "vtk" ? LineFile::Format::vtk : other,
                                               request->seeds_size() / 3, command_line(*request));
  request->set_send_points(true);
  session.ask<AnyReply>(
      *request, &parent,
      [file, path, &session](const AnyReply& /*reply*/) {
        file->commit();
        announce_saved(session, path);
      },
      [file](const std::string& part) { file->take(part); });
}

void add_seed_controls(QFormLayout& form, QWidget& panel, Session& session) {
  const auto placing = [&](const QString& name, const QString& text,
                           const std::function<std::vector<Point>(const View&)>& seeds) {
    return button(name, text, [=, &session] {
      if (const std::optional<View> view = session.view()) add_seeds(session, seeds(*view));
    });
  };
  add_heading(form, "Seeds");
  form.addRow(
      row_of({placing("seed_here", "At the crosshair",
                      [](const View& view) { return std::vector{to_point(view.crosshair)}; }),
              placing("seed_around", "Around it",
                      [](const View& view) {
                        const Index reach = greater<Index>(
                            2, std::max({view.box.shape().x, view.box.shape().y}) / 24);
                        return seeds_through(
                            overlap(box_of_voxel(view.crosshair).grown(reach), view.box), 3);
                      }),
              placing("seed_everywhere", "Everywhere",
                      [](const View& view) { return seeds_through(view.box, 6); })}));
  form.addRow(row_of({button("import_seeds", "Import…",
                             [&] { session.attempt([&] { import_seeds(panel, session); }); }),
                      button("clear_seeds", "Clear", [&] {
                        session.edit([](ViewState& state) { state.flow.seeds.clear(); });
                      })}));
}

}  // namespace

QWidget* make_flow_panel(Workspace& workspace, const CubeChooser& choose_cube) {
  Session& session = workspace.session;
  const Binder bind(session);
  auto* panel = new QWidget;
  QFormLayout& form = *form_in(*panel);
  add_heading(form, "Velocities, in voxels for each unit of time");
  for (const int axis : memory_order)
    form.addRow(QString("Along ") + "xyz"[axis], velocity_row(session, axis, choose_cube));
  add_seed_controls(form, *panel, session);

  add_heading(form, "Lines");
  QLineEdit* duration = entry_field("flow_duration", [&session](const QString& text) {
    const std::optional<double> time = parse_decimal(text.toStdString());
    if (!time || std::abs(*time) > 1e30)
      return session.report(Error("The duration must be a number. A negative one goes backward."));
    session.edit([&](ViewState& state) { state.flow.duration = *time; });
  });
  bind.follow(duration, [duration](const View& view) {
    show_in(*duration, QString::number(view.state.flow.duration, 'g', 9));
  });
  form.addRow("Duration", duration);
  form.addRow(bind.check(
      "pathlines", "Follow a series as it changes (pathlines)",
      [](const View& view) { return view.state.flow.follows_time; },
      [](ViewState& state, bool on) { state.flow.follows_time = on; }));
  QLabel* remark = plain_label("flow_remark");
  remark->setWordWrap(true);
  QPushButton* save = button("save_lines", "Save the lines…", [panel, &workspace] {
    workspace.session.attempt([&] { save_lines(*panel, workspace); });
  });
  form.addRow(remark);
  form.addRow(save);
  const auto describe = [=, &flow = workspace.flow] {
    remark->setText(
        flow.remark().isEmpty() && !flow.request()
            ? "Name the three velocities, and place some seeds. The 3D view shows the lines."
            : flow.remark());
    save->setEnabled(flow.lines() != nullptr);
  };
  QObject::connect(&workspace.flow, &FlowFeed::arrived, panel, describe);
  bind.follow(panel, [describe](const View& /*view*/) { describe(); });
  return panel;
}

}  // namespace teravox::gui
