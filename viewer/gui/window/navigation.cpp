#include "viewer/gui/window/navigation.hpp"

#include <QFileInfo>
#include <algorithm>

#include "viewer/gui/model/places.hpp"
#include "viewer/gui/panels/controls.hpp"

namespace teravox::gui {
namespace {

struct CubeChoice {
  QString text;
  std::function<void()> show;
};

/// The open cubes come first. The others follow: the file and the recipes of the one that is shown,
/// and what else the service holds.
std::vector<CubeChoice> cube_choices(const Session& session, OpenCubes& cubes) {
  const ViewState& state = session.state();
  std::vector<CubeChoice> choices;
  std::vector<std::string> named;
  bool has_file = state.file.path.empty();
  for (const ViewState* cube : cubes.all()) {
    choices.push_back({name_of(*cube), [&cubes, id = cube->id] { cubes.show(id); }});
    named.insert(named.end(), {cube->shown, cube->file.path});
    has_file = has_file || (cube->shown.empty() && cube->file == state.file);
  }
  const auto offer = [&](const std::string& name, const std::function<void()>& show) {
    choices.push_back({QFileInfo(shown(name)).fileName() + "  (not open)", show});
    named.push_back(name);
  };
  const auto is_named = [&](const std::string& name) {
    return std::ranges::any_of(named, [&](const std::string& known) {
      return !known.empty() && (('/' + known).ends_with('/' + name) || name.ends_with('/' + known));
    });
  };
  if (!has_file) offer(state.file.path, [&cubes] { cubes.show_relative(""); });
  for (const Recipe& recipe : state.recipes) {
    if (!is_named(recipe.name))
      offer(recipe.name, [&cubes, name = recipe.name] { cubes.show_relative(name); });
  }
  for (const std::string& held : session.held_cubes()) {
    if (!is_named(held)) offer(held, [&cubes, held] { cubes.open_file(held); });
  }
  return choices;
}

/// Says how the text was read, and where that is.
QString reading_of(const TypedPlace& place) {
  return QString("Read as %1: voxel %2, %3, %4")
      .arg(place.reading)
      .arg(place.voxel.x, 0, 'f', 1)
      .arg(place.voxel.y, 0, 'f', 1)
      .arg(place.voxel.z, 0, 'f', 1);
}

void go_to(Session& session, const QString& typed) {
  const std::optional<View> view = session.view();
  if (!view) return;
  const TypedPlace place = read_place(typed, *view);
  if (!view->contains(place.voxel))
    throw Error(reading_of(place).toStdString() + ", which is outside the cube or its crop.");
  session.edit([&](ViewState& state) {
    state.crosshair = view->nearest(place.voxel);
    state.sight.reset();
    state.chosen_region.reset();
    if (state.viewpoint.zoom > 1) state.viewpoint.center = place.voxel;
  });
  Q_EMIT session.remarked(reading_of(place));
}

}  // namespace

QWidget* make_cube_switch(Session& session, OpenCubes& cubes) {
  auto* box = new QComboBox;
  box->setObjectName("cubes");
  box->setToolTip("The cube that is shown. Each keeps its own settings");
  box->setPlaceholderText("No cube");
  box->setMinimumContentsLength(22);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  const auto choices = std::make_shared<std::vector<CubeChoice>>();
  const auto refresh = [=, &session, &cubes] {
    *choices = cube_choices(session, cubes);
    std::vector<std::pair<QString, QVariant>> entries;
    for (const CubeChoice& choice : *choices)
      entries.emplace_back(choice.text, static_cast<qlonglong>(entries.size()));
    const std::vector<const ViewState*> open = cubes.all();
    set_entries(
        *box, entries,
        open.empty() ? -1 : qlonglong{std::ranges::find(open, &session.state()) - open.begin()});
  };
  QObject::connect(&session, &Session::changed, box, refresh);
  QObject::connect(&cubes, &OpenCubes::changed, box, refresh);
  QObject::connect(box, &QComboBox::activated, box, [choices, &session](int index) {
    session.attempt(CubeChoice(choices->at(index)).show);
  });
  return box;
}

QWidget* make_go_to(Session& session) {
  auto* field = new QLineEdit;
  field->setObjectName("go_to");
  field->setPlaceholderText("Go to a position or a velocity, as you would paste it");
  field->setToolTip("Such as 12 30 00 -00 30 00, 187.5 -0.5, 1200 km/s or x=40 y=30 (Ctrl+G)");
  field->setMaximumWidth(field->fontMetrics().horizontalAdvance(field->placeholderText()) + 30);
  Binder(session).follow(field, [](const View& /*view*/) {});
  QObject::connect(field, &QLineEdit::textEdited, field, [&session](const QString& typed) {
    QString reading;
    try {
      if (const auto view = session.view()) reading = reading_of(read_place(typed, *view));
    } catch (const Error&) {
      reading.clear();  // The text may be unfinished, and Enter gives the cause.
    }
    Q_EMIT session.remarked(reading);
  });
  QObject::connect(field, &QLineEdit::returnPressed, field,
                   [field, &session] { session.attempt([&] { go_to(session, field->text()); }); });
  return field;
}

}  // namespace teravox::gui
