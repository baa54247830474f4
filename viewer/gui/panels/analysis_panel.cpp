// The exact statistics of the crop, and smoothing into a new cube.

#include <QLineEdit>
#include <algorithm>
#include <cmath>

#include "common/statistics/selection.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"
#include "viewer/gui/panels/surface_controls.hpp"

namespace teravox::gui {
namespace {

void add_statistics(QFormLayout& form, const Workspace& workspace) {
  const Levels& levels = workspace.levels;
  const auto add = [&](const char* name, const char* title, auto text_of) {
    QLabel* label = plain_label(name);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setWordWrap(true);
    form.addRow(title, label);
    const auto show = [&levels, label, text_of] {
      label->setText(levels.is_current() ? text_of(*levels.summary(), *levels.median()) : "");
    };
    QObject::connect(&levels, &Levels::arrived, label, show);
    QObject::connect(&workspace.session, &Session::changed, label, show);
  };
  const auto value = [](double number, const wire::MedianReply& median) {
    return std::isnan(number) ? "blank"
                              : QString::number(number, 'g', 7) + ' ' + shown(median.unit());
  };
  add("count", "Voxels",
      [=](const auto& all, const auto& /*median*/) { return count_label(all.count()); });
  add("blank", "Blank",
      [=](const auto& all, const auto& /*median*/) { return count_label(all.blank()); });
  add("min", "Minimum",
      [=](const auto& all, const auto& median) { return value(all.min(), median); });
  add("max", "Maximum",
      [=](const auto& all, const auto& median) { return value(all.max(), median); });
  add("mean", "Mean",
      [=](const auto& all, const auto& median) { return value(all.mean(), median); });
  add("std", "Std", [=](const auto& all, const auto& median) { return value(all.std(), median); });
  add("median", "Median",
      [=](const auto& /*all*/, const auto& median) { return value(median.median(), median); });
  add("mad", "MAD",
      [=](const auto& /*all*/, const auto& median) { return value(median.mad(), median); });
  add("mad_std", "σ by MAD", [=](const auto& /*all*/, const auto& median) {
    return value(mad_to_sigma * median.mad(), median);
  });
}

void add_smoothing(QFormLayout& form, Session& session, OpenCubes& cubes) {
  QDoubleSpinBox* fwhm = number_box("smooth_fwhm", {0, limits::most_pixels}, 1, " pixels");
  QDoubleSpinBox* width = number_box("smooth_width", {1, limits::most_pixels}, 0, " channels");
  auto* name = new QLineEdit;
  fwhm->setValue(3);
  width->setValue(3);
  width->setSingleStep(2);
  name->setObjectName("smooth_name");
  Binder(session).follow(name, [name, &cubes](const View& /*view*/) {
    name->setPlaceholderText(shown(cubes.free_name("smooth")).mid(1));
  });
  form.addRow("Sky FWHM", fwhm);
  form.addRow("Boxcar", width);
  form.addRow("Name", name);
  form.addRow(button("smooth", "Smooth into a new cube", [=, &session, &cubes] {
    const std::optional<View> view = session.loaded_view();
    if (!view) return;
    const QString typed = name->text().trimmed().remove('@');
    const Recipe recipe{typed.isEmpty() ? cubes.free_name("smooth") : '@' + typed.toStdString(),
                        view->state.shown,
                        view->box == view->facts.box() ? std::nullopt : std::optional(view->box),
                        fwhm->value(), std::llround(width->value())};
    session.attempt([&] {
      cubes.derive(recipe);
      name->clear();
    });
  }));
}

}  // namespace

QWidget* make_analysis_panel(Workspace& workspace) {
  auto* panel = new QWidget;
  QFormLayout& form = *form_in(*panel);
  add_heading(form, "Exact statistics of the crop");
  add_statistics(form, workspace);
  add_heading(form, "Isosurface");
  add_surface_controls(form, workspace);
  add_heading(form, "Smoothing");
  add_smoothing(form, workspace.session, workspace.cubes);
  Binder(workspace.session).follow(panel, [](const View& /*view*/) {});
  return panel;
}

}  // namespace teravox::gui
