#include "viewer/gui/panels/surface_controls.hpp"

#include <QLineEdit>
#include <QSlider>
#include <cmath>

#include "common/base/text.hpp"
#include "viewer/gui/panels/controls.hpp"

namespace teravox::gui {
namespace {

constexpr int slider_steps = 400;

/// Returns the noise of the cube whose surface is shown, once it is known.
std::optional<Levels::Noise> surface_noise(const Workspace& workspace) {
  const ViewState& state = workspace.session.state();
  const auto cube = workspace.cubes.described(state.surface_cube.value_or(state.id));
  return cube ? cube->levels.noise() : std::nullopt;
}

/// The slider runs from 2 sigma to the peak, evenly in the logarithm.
struct LevelRange {
  explicit LevelRange(const Workspace& workspace)
      : noise(surface_noise(workspace).value_or(Levels::Noise{})),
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

/// Makes the list of the open cubes whose surface can be shown. It is hidden while there is one.
void add_surface_source(QFormLayout& form, Workspace& workspace) {
  Session& session = workspace.session;
  auto* box = new QComboBox;
  box->setObjectName("surface_cube");
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  form.addRow("Of", box);
  const auto wants_level = std::make_shared<bool>();
  const auto refresh = [=, &form, &workspace, &session] {
    std::vector<std::pair<QString, QVariant>> entries;
    for (const ViewState* cube : workspace.cubes.all())
      entries.emplace_back(name_of(*cube), qlonglong{cube->id});
    set_entries(*box, entries,
                qlonglong{session.state().surface_cube.value_or(session.state().id)});
    form.setRowVisible(box, entries.size() > 1);
    // A first level needs that cube's noise, which comes later.
    if (*wants_level && surface_noise(workspace) && std::exchange(*wants_level, false))
      session.edit([&](ViewState& state) { state.surface_level = LevelRange(workspace).usual(); });
  };
  QObject::connect(&session, &Session::changed, box, refresh);
  QObject::connect(&workspace.cubes, &OpenCubes::changed, box, refresh);
  QObject::connect(&session, &Session::opened, box, [=] { *wants_level = false; });
  QObject::connect(box, &QComboBox::activated, box, [=, &session] {
    const Index id = box->currentData().toLongLong();
    *wants_level = true;
    session.edit([&](ViewState& state) {
      state.surface_cube = id == state.id ? std::nullopt : std::optional(id);
      state.surface_level.reset();
    });
  });
  form.setRowVisible(box, false);
}

}  // namespace

void add_surface_controls(QFormLayout& form, Workspace& workspace) {
  Session& session = workspace.session;
  const Binder bind(session);
  form.addRow(bind.check(
      "surface_on", "Show a surface in the 3D view",
      [](const View& view) { return view.state.surface_level.has_value(); },
      [&workspace](ViewState& state, bool on) {
        state.surface_level = on ? std::optional(LevelRange(workspace).usual()) : std::nullopt;
      }));

  add_surface_source(form, workspace);

  QLineEdit* typed = entry_field("surface_level", [&session](const QString& text) {
    const std::optional<double> level = parse_number(text.toStdString());
    if (!level && !text.isEmpty())
      return session.report(Error("The level must be a number, in the cube's unit."));
    session.edit([&](ViewState& state) { state.surface_level = level; });
  });
  bind.follow(typed, [typed](const View& view) {
    const std::optional<double> level = view.state.surface_level;
    show_in(*typed, level ? QString::number(*level, 'g', 5) : "");
  });
  form.addRow("Level", typed);

  auto* slider = new QSlider(Qt::Horizontal);
  slider->setObjectName("surface_slider");
  slider->setRange(0, slider_steps);
  const auto place_slider = [slider, &workspace] {
    const QSignalBlocker blocker(slider);
    const LevelRange range(workspace);
    slider->setValue(
        range.step_of(workspace.session.state().surface_level.value_or(range.usual())));
  };
  QObject::connect(&session, &Session::changed, slider, place_slider);
  QObject::connect(&workspace.cubes, &OpenCubes::changed, slider, place_slider);
  QObject::connect(&workspace.levels, &Levels::arrived, slider, place_slider);
  QObject::connect(slider, &QSlider::valueChanged, slider, [&session, &workspace](int step) {
    session.edit(
        [&](ViewState& state) { state.surface_level = LevelRange(workspace).level_at(step); },
        Pace::live);
  });
  form.addRow(slider);

  QLabel* size = plain_label("surface_size");
  size->setWordWrap(true);
  QObject::connect(
      &workspace.surface, &SurfaceFeed::arrived, size, [size, &surface = workspace.surface] {
        size->setText(surface.mesh() ? count_label(surface.mesh()->triangles()) + " triangles"
                                     : surface.refusal());
      });
  form.addRow(size);
}

}  // namespace teravox::gui
