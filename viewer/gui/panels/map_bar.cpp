// The row above the large map: the drawing tools, the overlays, and the cubes to compare it with.

#include <QMenu>

#include "viewer/gui/panels/main_panel.hpp"
#include "viewer/gui/panels/tool_buttons.hpp"

namespace teravox::gui {
namespace {

using Edit = std::function<void(ViewState&)>;

/// Makes a button whose menu is filled each time that it opens.
QToolButton* menu_button(const QString& name, const QString& text,
                         const std::function<void(QMenu&)>& fill) {
  auto* made = new QToolButton;
  auto* menu = new QMenu(made);
  made->setObjectName(name);
  made->setText(text + ' ');
  made->setPopupMode(QToolButton::InstantPopup);
  made->setMenu(menu);
  QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, fill] {
    menu->clear();
    fill(*menu);
  });
  return made;
}

void add_option(QMenu& menu, Session& session, const QString& text, bool is_on, const Edit& edit) {
  QAction* action =
      menu.addAction(menu_text(text), &menu, [&session, edit] { session.edit(edit); });
  action->setCheckable(true);
  action->setChecked(is_on);
}

/// Adds an entry that opens a file beside the cube that is shown, and then uses it.
void add_file_option(QMenu& menu, Workspace& workspace, const CubeChooser& choose_cube,
                     const QString& text, const std::function<Edit(Index)>& using_cube) {
  menu.addAction(text, &menu, [=, &workspace] {
    if (const std::string path = choose_cube(); !path.empty())
      workspace.cubes.open_aside(
          path, [=, &workspace](Index id) { workspace.session.edit(using_cube(id)); });
  });
}

void fill_overlays(QMenu& menu, Workspace& workspace, const CubeChooser& choose_cube) {
  Session& session = workspace.session;
  const ViewState& now = session.state();
  for (const auto& [text, member] : {std::pair("Coordinate grid", &ViewState::shows_sky_grid),
                                     std::pair("Compass", &ViewState::shows_compass),
                                     std::pair("Sources and catalogue", &ViewState::shows_marks)})
    add_option(menu, session, text, now.*member,
               [flag = member](ViewState& state) { state.*flag = !(state.*flag); });
  menu.addSeparator();
  const auto contours_of = [](Index id) -> Edit {
    return [id](ViewState& state) { state.contours = ContourSettings{id}; };
  };
  for (const ViewState* cube : workspace.cubes.all()) {
    const bool is_on = now.contours && now.contours->cube == cube->id;
    add_option(menu, session, "Contours of " + name_of(*cube), is_on,
               is_on ? [](ViewState& state) { state.contours.reset(); } : contours_of(cube->id));
  }
  add_file_option(menu, workspace, choose_cube, "Contours of another file…", contours_of);
}

void fill_comparison(QMenu& menu, Workspace& workspace, const CubeChooser& choose_cube) {
  Session& session = workspace.session;
  const ViewState& now = session.state();
  const auto with = [](Index id) -> Edit {
    return [id](ViewState& state) {
      if (std::erase(state.compared, id) == 0) state.compared.push_back(id);
    };
  };
  for (const ViewState* cube : workspace.cubes.all()) {
    if (cube->id != now.id)
      add_option(menu, session, "With " + name_of(*cube),
                 std::ranges::count(now.compared, cube->id) > 0, with(cube->id));
  }
  add_file_option(menu, workspace, choose_cube, "With another file…", with);
  menu.addSeparator();
  for (const auto& [text, way] :
       {std::pair("Side by side", Comparison::side_by_side), std::pair("Blink", Comparison::blink)})
    add_option(menu, session, text, now.comparison == way,
               [chosen = way](ViewState& state) { state.comparison = chosen; });
}

}  // namespace

QWidget* make_map_bar(Workspace& workspace, const CubeChooser& choose_cube) {
  QToolButton* pv_line = tool_button(workspace, Tool::pv_line, "draw_main_path");
  QWidget* bar = row_of(
      {tool_button(workspace, Tool::circle, "draw_circle"),
       tool_button(workspace, Tool::ellipse, "draw_ellipse"),
       tool_button(workspace, Tool::box, "draw_box"),
       tool_button(workspace, Tool::polygon, "draw_polygon"),
       tool_button(workspace, Tool::ruler, "draw_ruler"), pv_line, new QWidget,
       menu_button("overlays", "Overlays",
                   [=, &workspace](QMenu& menu) { fill_overlays(menu, workspace, choose_cube); }),
       menu_button(
           "compare", "Compare",
           [=, &workspace](QMenu& menu) { fill_comparison(menu, workspace, choose_cube); })},
      6);
  Binder(workspace.session).follow(bar, [pv_line](const View& view) {
    pv_line->setVisible(!view.facts.is_image());
  });
  return bar;
}

}  // namespace teravox::gui
