// Sigma clipping: the threshold, and the mini-map behind it.

#include <QSlider>
#include <cmath>

#include "common/protocol/boxes.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {
namespace {

constexpr double steps_per_sigma = 10;

void clip_at(ViewState& state, double threshold) {
  state.clip.is_on = true;
  state.clip.threshold = threshold;
}

void add_threshold(QFormLayout& form, Session& session) {
  const Binder bind(session);
  form.addRow(bind.check(
      "clip_on", "Show only what stands out locally",
      [](const View& view) { return view.state.clip.is_on; },
      [](ViewState& state, bool on) { state.clip.is_on = on; }));
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setObjectName("threshold_slider");
  slider->setRange(0, static_cast<int>(12 * steps_per_sigma));
  bind.follow(slider, [slider](const View& view) {
    slider->setValue(static_cast<int>(std::lround(view.state.clip.threshold * steps_per_sigma)));
  });
  QObject::connect(slider, &QSlider::valueChanged, slider, [&session](int steps) {
    session.edit([&](ViewState& state) { clip_at(state, steps / steps_per_sigma); }, Pace::live);
  });
  QDoubleSpinBox* threshold =
      number_box("threshold", {-limits::most_threshold, limits::most_threshold}, 1, " σ");
  threshold->setSingleStep(0.5);
  form.addRow(
      "Threshold",
      bind.number(threshold, [](const View& view) { return view.state.clip.threshold; }, clip_at));
  form.addRow(slider);
  const auto preset = [&](int sigmas) {
    QPushButton* made = button(
        QString("clip_at_%1").arg(sigmas), QString("%1σ").arg(sigmas),
        [&session, sigmas] { session.edit([&](ViewState& state) { clip_at(state, sigmas); }); });
    made->setMinimumWidth(40);
    return made;
  };
  form.addRow(row_of({preset(2), preset(3), preset(4), preset(7)}));
}

void add_hidden_flux(QFormLayout& form, const Workspace& workspace) {
  QLabel* note = plain_label("hidden_flux");
  note->setWordWrap(true);
  const auto show = [note, &hidden = workspace.hidden_flux] {
    const double share = hidden.share().value_or(0);
    note->setText(share < 0.1 ? ""
                              : QString("%1% of the flux is hidden. Smooth the cube, or measure "
                                        "the noise over more voxels.")
                                    .arg(std::lround(100 * share)));
  };
  QObject::connect(&workspace.hidden_flux, &HiddenFlux::arrived, note, show);
  QObject::connect(&workspace.session, &Session::changed, note, show);
  form.addRow(note);
}

void add_mini_map(QFormLayout& form, Workspace& workspace) {
  const Binder bind(workspace.session);
  const auto cell = [&](int axis) {
    return bind.number(
        number_box(
            QString("cell_") + "xyz" [axis], { 1, limits::most_cell }, 0),
        [axis](const View& view) { return to_point(view.state.clip.cell)[axis]; },
        [axis](ViewState& state, double size) { state.clip.cell[axis] = std::llround(size); });
  };
  form.addRow("Over x, y, z", row_of({cell(x_axis), cell(y_axis), cell(z_axis)}));
  form.addRow("Taken from",
              bind.choice(
                  "estimator", {"Median and MAD", "Mean and std"},
                  [](const View& view) { return static_cast<int>(view.state.clip.estimator); },
                  [](ViewState& state, int index) {
                    state.clip.estimator = static_cast<Estimator>(index);
                  }));
  QLabel* grid = plain_label("grid");
  bind.follow(grid, [grid](const View& view) {
    grid->setText(
        shown(shape_text(NoiseCellGrid::of(view.box, to_point(view.state.clip.cell)).counts))
            .replace('x', "×") +
        " places");
  });
  form.addRow("Measured at", grid);
  QLabel* sigma = plain_label("local_sigma", "not measured yet");
  sigma->setWordWrap(true);
  form.addRow("Local σ", sigma);
  form.addRow(bind.check(
      "show_grid", "Draw their grid", [](const View& view) { return view.state.clip.shows_grid; },
      [](ViewState& state, bool on) { state.clip.shows_grid = on; }));
  form.addRow(bind.check(
      "show_clients", "Draw each processor's share",
      [](const View& view) { return view.state.clip.shows_clients; },
      [](ViewState& state, bool on) { state.clip.shows_clients = on; }));
  QLabel* clients = plain_label("sub_cubes");
  clients->setWordWrap(true);
  form.addRow(clients);

  const auto show = [&workspace, sigma, clients] {
    const auto* result = workspace.mini_map.result();
    sigma->setText("not measured yet");
    clients->clear();
    if (result == nullptr || workspace.mini_map.is_stale()) return;
    const wire::NoiseReply& map = result->reply;
    sigma->setText(
        value_text(map.sigma_min(), "") + " to " + value_text(map.sigma_max(), map.unit()) +
        (map.borrowed() > 0 ? QString("; %1 places have too few voxels").arg(map.borrowed()) : ""));
    QStringList lines;
    for (const wire::VoxelBox& share : map.client_boxes())
      lines << QString("Processor %1: %2")
                   .arg(lines.size())
                   .arg(box_in(share).empty() ? "nothing" : shown(box_text(box_in(share))));
    if (workspace.session.state().clip.shows_clients) clients->setText(lines.join('\n'));
  };
  QObject::connect(&workspace, &Workspace::mini_map_arrived, sigma, show);
  QObject::connect(&workspace.session, &Session::changed, sigma, show);
}

}  // namespace

QWidget* make_clip_panel(Workspace& workspace) {
  auto* panel = new QWidget;
  QFormLayout& form = *form_in(*panel);
  add_heading(form, "Sigma clip");
  add_threshold(form, workspace.session);

  add_heading(form, "Local noise");
  add_mini_map(form, workspace);
  form.addRow(
      button("save_mini_map", "Save the noise as FITS…", [panel, &session = workspace.session] {
        if (const auto view = session.loaded_view())
          save_fits(*panel, session, "noise", view->mini_map());
      }));
  // It comes last, so that no control moves when it appears.
  add_hidden_flux(form, workspace);
  Binder(workspace.session).follow(panel, [](const View& /*view*/) {});
  return panel;
}

}  // namespace teravox::gui
