// The part of the cube that every panel shows, and the camera as numbers.

#include <cmath>

#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {
namespace {

/// Makes a field for the first or the last voxel that is kept.
QDoubleSpinBox* bound_box(Session& session, int axis, bool is_last) {
  QDoubleSpinBox* box =
      number_box(QString("crop_%1_%2").arg("xyz"[axis]).arg(is_last ? "last" : "first"), {}, 0);
  const auto get = [=](const View& view) {
    const Interval faces = faces_of(view.facts.box().along(axis));
    if (box->minimum() != faces.from + 0.5 || box->maximum() != faces.to - 0.5)
      box->setRange(faces.from + 0.5, faces.to - 0.5);
    return static_cast<double>(is_last ? view.box.end[axis] - 1 : view.box.begin[axis]);
  };
  return Binder(session).number(
      box, get, [&session, axis, is_last](ViewState& state, double value) {
        const std::optional<View> view = session.view();
        if (!view) return;
        state.crop =
            view->box.with(axis, with_end_at(view->box.along(axis), is_last, std::llround(value)));
        state.viewpoint.center.reset();
      });
}

}  // namespace

QWidget* make_crop_panel(Workspace& workspace) {
  Session& session = workspace.session;
  const Binder bind(session);
  auto* panel = new QWidget;
  QFormLayout& form = *form_in(*panel);
  add_heading(form, "Crop, from the first pixel to the last");
  for (const int axis : memory_order)
    form.addRow(std::array{"x", "y", "Channels"}.at(axis),
                row_of({bound_box(session, axis, false), bound_box(session, axis, true)}));
  QLabel* range = plain_label("crop_range");
  range->setWordWrap(true);
  bind.follow(range, [range](const View& view) {
    const auto text = [&](Index channel) {
      return view.facts.spectral_text(static_cast<double>(channel), view.spectral_type);
    };
    range->setText(text(view.box.begin.z).isEmpty()
                       ? ""
                       : text(view.box.begin.z) + " to " + text(view.box.end.z - 1));
  });
  form.addRow("", range);
  form.addRow(button("whole_cube", "Show the whole cube", [&session] {
    session.edit([](ViewState& state) {
      state.crop.reset();
      state.viewpoint.center.reset();
    });
  }));

  add_heading(form, "Camera");
  const auto add = [&](const char* label, QDoubleSpinBox* box, double step,
                       double Viewpoint::* member) {
    box->setSingleStep(step);
    form.addRow(label,
                bind.number(
                    box, [member](const View& view) { return view.state.viewpoint.*member; },
                    [member](ViewState& state, double value) { state.viewpoint.*member = value; }));
  };
  add("Depth", number_box("z_stretch", {limits::least_z_stretch, limits::most_z_stretch}, 2, " ×"),
      0.1, &Viewpoint::z_stretch);
  add("Azimuth", number_box("azimuth", {-360, 360}, 1, "°"), 5, &Viewpoint::azimuth_deg);
  add("Elevation", number_box("elevation", {-90, 90}, 1, "°"), 5, &Viewpoint::elevation_deg);
  add("Zoom", number_box("zoom", {limits::least_zoom, limits::most_zoom}, 2, " ×"), 0.1,
      &Viewpoint::zoom);
  QLabel* hint = plain_label("",
                             "Drag to rotate, and with Shift or the right button to pan. The wheel "
                             "zooms. A click plots that line of sight.");
  hint->setWordWrap(true);
  hint->setEnabled(false);
  form.addRow(hint);
  bind.follow(panel, [](const View& /*view*/) {});
  return panel;
}

}  // namespace teravox::gui
