// The moment map, with its choice of voxels, channels and colours.

#include "common/base/text.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/moment_plot.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {
namespace {

QWidget* moment_order_choice(const Binder& bind) {
  return bind.choice(
      "moment_order",
      {"No map", "Integrated intensity (0)", "Weighted mean (1)", "Dispersion (2)", "Peak"},
      [](const View& view) {
        return view.moment() ? static_cast<int>(view.state.moment.value_or(0)) + 1 : 0;
      },
      [](ViewState& state, int index) {
        state.moment = index == 0 ? std::nullopt : std::optional<Index>(index - 1);
        state.moment_settings.scale.reset();
        if (index == 0 && state.main_view == MainView::moment_map) state.main_view.reset();
      });
}

QWidget* moment_voxel_controls(Session& session) {
  const Binder bind(session);
  QWidget* kind = bind.choice(
      "moment_voxels", {"As in the 3D view", "All", "Above the local noise by", "Above the value"},
      [](const View& view) { return static_cast<int>(view.state.moment_settings.voxels); },
      [](ViewState& state, int index) {
        state.moment_settings.voxels = static_cast<MomentVoxels>(index);
      });
  QDoubleSpinBox* sigmas = bind.number(
      number_box("moment_sigmas", {-limits::most_threshold, limits::most_threshold}, 1, " σ"),
      [](const View& view) { return view.state.moment_settings.sigmas; },
      [](ViewState& state, double level) { state.moment_settings.sigmas = level; });
  sigmas->setSingleStep(0.5);
  QLineEdit* value = entry_field("moment_value", [&session](const QString& text) {
    const std::optional<double> level = parse_decimal(text.toStdString());
    if (!level) session.report(Error("The value must be a number, in the cube's unit."));
    session.edit([&](ViewState& state) {
      state.moment_settings.value = level.value_or(state.moment_settings.value);
    });
  });
  QWidget* row = row_of({kind, sigmas, value}, 0);
  sigmas->hide();
  value->hide();
  bind.follow(row, [=](const View& view) {
    const MomentSettings& own = view.state.moment_settings;
    sigmas->setVisible(own.voxels == MomentVoxels::above_sigma);
    value->setVisible(own.voxels == MomentVoxels::above_value);
    show_in(*value, QString::number(own.value, 'g', 7));
  });
  return row;
}

QWidget* moment_channel_controls(Session& session) {
  const Binder bind(session);
  QPushButton* all = button("moment_all_channels", "All", [&session] {
    session.edit([](ViewState& state) {
      state.line_channels.reset();
      state.moment_box.reset();
    });
  });
  return row_of(
      {bind.line_channel("moment_first", false), bind.line_channel("moment_last", true), all});
}

QWidget* moment_colour_controls(Workspace& workspace, const MomentPlot& plot) {
  Session& session = workspace.session;
  const QStringList maps = QStringList{"Automatic"} + colour_map_names();
  QWidget* colours = Binder(session).choice(
      "moment_colours", maps,
      [maps](const View& view) {
        return std::max(
            0, static_cast<int>(maps.indexOf(shown(view.state.moment_settings.colour_map))));
      },
      [maps](ViewState& state, int index) {
        state.moment_settings.colour_map = index == 0 ? "" : maps[index].toStdString();
      });
  const auto end_field = [&](const char* name, double Scale::* end) {
    QLineEdit* field = entry_field(name, [&session, &plot, end](const QString& text) {
      std::optional<Scale> scale = text.isEmpty() ? std::nullopt : plot.scale();
      if (scale) (*scale).*end = parse_decimal(text.toStdString()).value_or(NAN);
      const bool is_valid = !scale || scale->low < scale->high;
      if (!is_valid) session.report(Error("The range takes two numbers, the lower first."));
      session.edit([&](ViewState& state) {
        if (is_valid) state.moment_settings.scale = scale;
      });
    });
    field->setToolTip("An end of the colours. Empty it for the automatic range");
    const auto show = [field, &plot, end] {
      show_in(*field, plot.scale() ? QString::number((*plot.scale()).*end, 'g', 6) : "");
    };
    QObject::connect(&workspace, &Workspace::moment_arrived, field, show);
    QObject::connect(&session, &Session::changed, field, show);
    return field;
  };
  return row_of(
      {colours, end_field("moment_low", &Scale::low), end_field("moment_high", &Scale::high)});
}

}  // namespace

QWidget* make_moment_panel(Workspace& workspace) {
  Session& session = workspace.session;
  auto* plot = new MomentPlot(workspace, false);
  auto* controls = new QWidget;
  QFormLayout& form = *form_in(*controls);
  form.setContentsMargins(2, 2, 2, 2);
  form.addRow("Map", moment_order_choice(Binder(session)));
  form.addRow("Voxels", moment_voxel_controls(session));
  form.addRow("Channels", moment_channel_controls(session));
  form.addRow("Colours", moment_colour_controls(workspace, *plot));
  QLabel* note = note_label("moment_note");
  QObject::connect(&workspace, &Workspace::moment_arrived, note, [note, &feed = workspace.moment] {
    const bool has_doubts = feed.result() != nullptr && !feed.result()->warnings.empty();
    set_note(*note, has_doubts ? "Warning: " + feed.result()->warnings.join("; ") + '.' : "");
  });
  auto* panel = new QWidget;
  stack_in(*panel, {controls, plot, note});
  return panel;
}

}  // namespace teravox::gui
