// Controls that show a part of the view and edit it, and the layouts that panels share.
#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

/// Makes a label that never treats its text as markup, since it may come from a file or a service.
QLabel* plain_label(const QString& name, const QString& text = "");
QPushButton* button(const QString& name, const QString& text, const std::function<void()>& act);
QToolButton* toggle_button(const QString& name, const QString& text, const QString& tip);
/// Makes a label that wraps, for a hint or a result. It is hidden while it has no text.
QLabel* note_label(const QString& name, const QString& text = "");
void set_note(QLabel& label, const QString& text);
/// Makes a field that gives `take` its text once the user has changed and entered it.
QLineEdit* entry_field(const QString& name, const std::function<void(const QString&)>& take);
/// Shows a text in such a field, unless the user is typing there.
void show_in(QLineEdit& field, const QString& text);
/// Gives a list these texts with their data, and chooses one by its data. An open list stays open.
void set_entries(QComboBox& box, const std::vector<std::pair<QString, QVariant>>& entries,
                 const QVariant& chosen);
/// Returns the names of the colour maps, with one spelling of each.
QStringList colour_map_names();
/// Returns text that a menu shows as it is, without taking an ampersand for a shortcut.
inline QString menu_text(QString text) { return text.replace('&', "&&"); }
QDoubleSpinBox* number_box(const QString& name, Interval range, int decimals,
                           const QString& suffix = "");
/// Makes a row in which the widget at index `stretch` takes the spare width. With -1, all share it.
QWidget* row_of(std::initializer_list<QWidget*> widgets, int stretch = -1);
/// Fills a panel with widgets, one above the other. Plots take the spare height.
void stack_in(QWidget& panel, std::initializer_list<QWidget*> widgets);
QFormLayout* form_in(QWidget& panel);
void add_heading(QFormLayout& form, const QString& text);

/// Moves a range's first or last voxel. Moving one past the other takes that along.
inline Range with_end_at(Range range, bool is_last, Index voxel) {
  return is_last ? Range{lesser(range.begin, voxel), voxel + 1}
                 : Range{voxel, greater(range.end, voxel + 1)};
}

/// Binds controls to a session. Each control shows `get(view)`, calls `set(state, value)` when the
/// user changes it, and is disabled while no cube is open.
class Binder {
 public:
  explicit Binder(Session& session) : session_(session) {}

  QDoubleSpinBox* number(QDoubleSpinBox* box, std::function<double(const View&)> get,
                         std::function<void(ViewState&, double)> set) const;
  QCheckBox* check(const QString& name, const QString& text, std::function<bool(const View&)> get,
                   std::function<void(ViewState&, bool)> set) const;
  /// `get` and `set` work with an index into `words`.
  QComboBox* choice(const QString& name, const QStringList& words,
                    std::function<int(const View&)> get,
                    std::function<void(ViewState&, int)> set) const;
  /// Makes a field for the first or the last of the line's channels.
  [[nodiscard]] QDoubleSpinBox* line_channel(const QString& name, bool is_last) const;
  /// Makes a list of the spectral types that the cube can be shown in.
  [[nodiscard]] QComboBox* spectral_type() const;

  /// Calls `show(view)` now and after each change, with the control's signals blocked.
  void follow(QWidget* control, std::function<void(const View&)> show) const;

 private:
  Session& session_;
};

}  // namespace teravox::gui
