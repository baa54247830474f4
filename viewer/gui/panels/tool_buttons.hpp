// The buttons that take up a tool for drawing on the maps.
#pragma once

#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

inline QToolButton* tool_button(Workspace& workspace, Tool tool, const QString& name) {
  static const std::map<Tool, std::pair<QString, QString>> texts{
      {Tool::circle, {"Circle", "Drag from the centre of a region to its edge"}},
      {Tool::ellipse, {"Ellipse", "Drag from corner to corner. Its handles then turn it"}},
      {Tool::box, {"Box", "Drag from corner to corner. Its handles then turn it"}},
      {Tool::polygon, {"Polygon", "Click each corner, and double-click the last"}},
      {Tool::ruler, {"Ruler", "Drag to measure a distance, or click to remove the ruler"}},
      {Tool::pv_line,
       {"PV line", "Drag a line for a position-velocity diagram. Shift does the same"}}};
  const QString tip = texts.at(tool).second;
  QToolButton* made = toggle_button(name, texts.at(tool).first, tip);
  QObject::connect(made, &QToolButton::clicked, made, [&workspace, tool, tip](bool is_on) {
    workspace.take_up(is_on ? tool : Tool::pointer);
    Q_EMIT workspace.session.remarked(is_on ? tip + '.' : "");
  });
  QObject::connect(&workspace, &Workspace::tool_changed, made,
                   [made, &workspace, tool] { made->setChecked(workspace.tool() == tool); });
  return made;
}

}  // namespace teravox::gui
