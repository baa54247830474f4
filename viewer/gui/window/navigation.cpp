#include "viewer/gui/window/navigation.hpp"

#include <QFileInfo>
#include <QLineEdit>
#include <QRegularExpression>
#include <algorithm>

#include "common/commands/quantities.hpp"
#include "common/protocol/operations/info.pb.h"
#include "viewer/gui/panels/controls.hpp"

namespace teravox::gui {
namespace {

/// The view's own cubes, with the file as an empty name, and then the others.
std::vector<std::string> cube_choices(const Session& session) {
  const ViewState& state = session.state();
  std::vector<std::string> names;
  if (!state.file.path.empty()) names.emplace_back();
  for (const Recipe& recipe : state.recipes) names.push_back(recipe.name);
  for (const std::string& held : session.held_cubes()) {
    const bool is_the_file = ('/' + state.file.path).ends_with('/' + held) ||
                             held.ends_with('/' + state.file.path) || held == state.file.path;
    if (!is_the_file && std::ranges::count(names, held) == 0) names.push_back(held);
  }
  return names;
}

void go_to(Session& session, const QString& typed) {
  const std::optional<View> view = session.view();
  if (!view) return;
  // Spaces separate coordinates as commas do, except before a unit.
  const QString listed = typed.simplified()
                             .remove(QRegularExpression(" (?=[A-Za-z])"))
                             .replace(QRegularExpression("[ ,]+"), ",");
  wire::Position position = read_position(listed.toStdString());
  if (position.coordinates_size() > 3)
    throw Error(
        "Give a position such as 12:30:00 -00:30:00, a channel or velocity such as 1200km/s, or "
        "both.");
  const Point now = to_point(view->crosshair);
  wire::InfoRequest request;
  *request.mutable_cube() = cube_reference(view->state, view->state.shown);
  wire::Position& wanted = *request.mutable_world();
  if (position.coordinates_size() == 1) {
    wanted.add_coordinates()->set_value(now.x);
    wanted.add_coordinates()->set_value(now.y);
  }
  wanted.MergeFrom(position);
  if (position.coordinates_size() == 2) wanted.add_coordinates()->set_value(now.z);
  request.set_spectral_type(view->spectral_type == channel_type ? "" : view->spectral_type);
  session.ask<wire::InfoReply>(request, &session, [&session, typed](const wire::InfoReply& info) {
    const Point place{info.voxel(0), info.voxel(1), info.voxel(2)};
    const std::optional<View> then = session.view();
    if (!then) return;
    if (!then->contains(place)) {
      throw Error(QString("%1 is at voxel %2, %3, %4, outside the cube or its crop.")
                      .arg(typed)
                      .arg(place.x, 0, 'f', 1)
                      .arg(place.y, 0, 'f', 1)
                      .arg(place.z, 0, 'f', 1)
                      .toStdString());
    }
    session.edit([&](ViewState& state) {
      state.crosshair = then->nearest(place);
      state.sight.reset();
      if (state.viewpoint.zoom > 1) state.viewpoint.center = place;
    });
  });
}

}  // namespace

QWidget* make_cube_switch(Session& session) {
  auto* box = new QComboBox;
  box->setObjectName("cubes");
  box->setToolTip("The cube that is shown");
  box->setPlaceholderText("No cube");
  box->setMinimumContentsLength(22);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  const auto names = std::make_shared<std::vector<std::string>>();
  QObject::connect(&session, &Session::changed, box, [=, &session] {
    *names = cube_choices(session);
    while (box->count() > std::ssize(*names)) box->removeItem(box->count() - 1);
    for (int index = 0; index < std::ssize(*names); ++index) {
      if (index == box->count()) box->addItem("");
      box->setItemText(index, QFileInfo(shown((*names)[index].empty() ? session.state().file.path
                                                                      : (*names)[index]))
                                  .fileName());
    }
    const auto current = std::ranges::find(*names, session.state().shown);
    box->setCurrentIndex(current == names->end() ? -1 : static_cast<int>(current - names->begin()));
  });
  QObject::connect(box, &QComboBox::activated, box, [names, &session](int index) {
    const std::string name = names->at(index);
    const bool is_own =
        name.empty() || std::ranges::count(session.state().recipes, name, &Recipe::name) > 0;
    is_own ? session.show(name) : session.open_cube(name);
  });
  return box;
}

QWidget* make_go_to(Session& session) {
  auto* field = new QLineEdit;
  field->setObjectName("go_to");
  field->setPlaceholderText("Go to: 12:30:00 -00:30:00 1200km/s, or voxels x y z");
  field->setToolTip("A position, a spectral value, or both. Bare numbers are voxels (Ctrl+G)");
  field->setMaximumWidth(field->fontMetrics().horizontalAdvance(field->placeholderText()) + 30);
  Binder(session).follow(field, [](const View& /*view*/) {});
  QObject::connect(field, &QLineEdit::returnPressed, field,
                   [field, &session] { session.attempt([&] { go_to(session, field->text()); }); });
  return field;
}

}  // namespace teravox::gui
