#include "viewer/gui/panels/surface_controls.hpp"

#include <QLineEdit>
#include <QLocale>
#include <QSlider>
#include <cmath>

#include "common/base/text.hpp"
#include "viewer/gui/panels/controls.hpp"

namespace teravox::gui {
namespace {

constexpr int slider_steps = 400;

/// The slider runs from 2 sigma to the peak, evenly in the logarithm.
struct LevelRange {
  explicit LevelRange(const Levels& levels)
      : noise(levels.noise().value_or(Levels::Noise{})),
        top(greater(1e-30, noise.max - noise.center)),
        bottom(clamped(2 * noise.sigma, top / 1e4, top / 4)) {}

  [[nodiscard]] double level_at(int step) const {
    return noise.center + bottom * std::pow(top / bottom, static_cast<double>(step) / slider_steps);
  }
  [[nodiscard]] int step_of(double level) const {
    return static_cast<int>(
        std::lround(slider_steps * std::log(clamped(level - noise.center, bottom, top) / bottom) /
                    std::log(top / bottom)));
  }
  [[nodiscard]] double usual() const {
    return noise.center + clamped(5 * noise.sigma, top / 100, top / 2);
  }

  Levels::Noise noise;
  double top;
  double bottom;
};

}  // namespace

void add_surface_controls(QFormLayout& form, Workspace& workspace) {
  Session& session = workspace.session;
  const Levels& levels = workspace.levels;
  const Binder bind(session);
  form.addRow(bind.check(
      "surface_on", "Show a surface in the 3D view",
      [](const View& view) { return view.state.surface_level.has_value(); },
      [&levels](ViewState& state, bool on) {
        state.surface_level = on ? std::optional(LevelRange(levels).usual()) : std::nullopt;
      }));

  auto* typed = new QLineEdit;
  typed->setObjectName("surface_level");
  bind.follow(typed, [typed](const View& view) {
    if (!typed->isModified())
      typed->setText(view.state.surface_level ? QString::number(*view.state.surface_level, 'g', 5)
                                              : "");
  });
  QObject::connect(typed, &QLineEdit::editingFinished, typed, [typed, &session] {
    if (!typed->isModified()) return;
    typed->setModified(false);
    const std::optional<double> level = parse_number(typed->text().toStdString());
    if (!level && !typed->text().isEmpty())
      return session.report(Error("The level must be a number, in the cube's unit."));
    session.edit([&](ViewState& state) { state.surface_level = level; });
  });
  form.addRow("Level", typed);

  auto* slider = new QSlider(Qt::Horizontal);
  slider->setObjectName("surface_slider");
  slider->setRange(0, slider_steps);
  bind.follow(slider, [slider, &levels](const View& view) {
    slider->setValue(
        LevelRange(levels).step_of(view.state.surface_level.value_or(LevelRange(levels).usual())));
  });
  QObject::connect(slider, &QSlider::valueChanged, slider, [&session, &levels](int step) {
    session.edit([&](ViewState& state) { state.surface_level = LevelRange(levels).level_at(step); },
                 Pace::live);
  });
  form.addRow(slider);

  QLabel* size = plain_label("surface_size");
  size->setWordWrap(true);
  QObject::connect(
      &workspace.surface, &SurfaceFeed::arrived, size, [size, &surface = workspace.surface] {
        size->setText(
            surface.mesh()
                ? QLocale(QLocale::English).toString(qlonglong{surface.mesh()->triangles()}) +
                      " triangles"
                : surface.refusal());
      });
  form.addRow(size);
}

}  // namespace teravox::gui
