#include "viewer/gui/panels/controls.hpp"

#include <QBoxLayout>
#include <algorithm>

namespace teravox::gui {

QLabel* plain_label(const QString& name, const QString& text) {
  auto* label = new QLabel(text);
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  return label;
}

QPushButton* button(const QString& name, const QString& text, const std::function<void()>& act) {
  auto* made = new QPushButton(text);
  made->setObjectName(name);
  QObject::connect(made, &QPushButton::clicked, made, act);
  return made;
}

QToolButton* toggle_button(const QString& name, const QString& text, const QString& tip) {
  auto* made = new QToolButton;
  made->setObjectName(name);
  made->setText(text);
  made->setToolTip(tip);
  made->setCheckable(true);
  return made;
}

QLabel* note_label(const QString& name, const QString& text) {
  QLabel* label = plain_label(name, text);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  if (text.isEmpty()) label->hide();
  return label;
}

void set_note(QLabel& label, const QString& text) {
  label.setText(text);
  label.setVisible(!text.isEmpty());
}

QLineEdit* entry_field(const QString& name, const std::function<void(const QString&)>& take) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  QObject::connect(field, &QLineEdit::editingFinished, field, [field, take] {
    if (!field->isModified()) return;
    field->setModified(false);
    take(field->text().trimmed());
  });
  return field;
}

void show_in(QLineEdit& field, const QString& text) {
  if (field.isModified() || field.text() == text) return;
  field.setText(text);
  field.setCursorPosition(0);
}

void set_entries(QComboBox& box, const std::vector<std::pair<QString, QVariant>>& entries,
                 const QVariant& chosen) {
  while (box.count() > std::ssize(entries)) box.removeItem(box.count() - 1);
  for (int index = 0; const auto& [text, data] : entries) {
    if (index == box.count()) box.addItem("");
    box.setItemText(index, text);
    box.setItemData(index++, data);
  }
  box.setCurrentIndex(box.findData(chosen));
}

QStringList colour_map_names() {
  QStringList names;
  for (const std::string& name : ColourMap::names()) names << shown(name);
  names.removeAll("grey");
  return names;
}

QDoubleSpinBox* number_box(const QString& name, Interval range, int decimals,
                           const QString& suffix) {
  auto* box = new QDoubleSpinBox;
  box->setObjectName(name);
  box->setDecimals(decimals);
  box->setRange(range.from, range.to);
  box->setSuffix(suffix);
  box->setKeyboardTracking(false);
  box->setAlignment(Qt::AlignRight);
  box->setMinimumWidth(56);
  return box;
}

QWidget* row_of(std::initializer_list<QWidget*> widgets, int stretch) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins({});
  layout->setSpacing(4);
  for (QWidget* widget : widgets) layout->addWidget(widget, layout->count() == stretch ? 1 : 0);
  return row;
}

void stack_in(QWidget& panel, std::initializer_list<QWidget*> widgets) {
  auto* layout = new QVBoxLayout(&panel);
  layout->setContentsMargins(4, 4, 4, 4);
  layout->setSpacing(4);
  for (QWidget* widget : widgets)
    layout->addWidget(widget,
                      widget->sizePolicy().verticalPolicy() == QSizePolicy::Expanding ? 1 : 0);
}

QFormLayout* form_in(QWidget& panel) {
  auto* form = new QFormLayout(&panel);
  form->setContentsMargins(6, 6, 6, 6);
  form->setVerticalSpacing(5);
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  return form;
}

void add_heading(QFormLayout& form, const QString& text) {
  QLabel* heading = plain_label("", text);
  QFont font = heading->font();
  font.setBold(true);
  heading->setFont(font);
  heading->setContentsMargins(0, form.rowCount() > 0 ? 8 : 0, 0, 0);
  form.addRow(heading);
}

void Binder::follow(QWidget* control, std::function<void(const View&)> show) const {
  const auto shared = std::make_shared<std::function<void(const View&)>>(std::move(show));
  const auto refresh = [&session = session_, control, show = shared] {
    const std::optional<View> view = session.view();
    const QSignalBlocker blocker(control);
    control->setEnabled(view.has_value());
    if (view) (*show)(*view);
  };
  QObject::connect(&session_, &Session::changed, control, refresh);
  refresh();
}

QDoubleSpinBox* Binder::number(QDoubleSpinBox* box, std::function<double(const View&)> get,
                               std::function<void(ViewState&, double)> set) const {
  follow(box, [box, get = std::move(get)](const View& view) {
    // Setting the same value would wipe what is being typed.
    if (const double value = get(view); value != box->value()) box->setValue(value);
  });
  QObject::connect(box, &QDoubleSpinBox::valueChanged, box,
                   [&session = session_, set = std::move(set)](double value) {
                     session.edit([&](ViewState& state) { set(state, value); });
                   });
  return box;
}

QCheckBox* Binder::check(const QString& name, const QString& text,
                         std::function<bool(const View&)> get,
                         std::function<void(ViewState&, bool)> set) const {
  auto* box = new QCheckBox(text);
  box->setObjectName(name);
  follow(box, [box, get = std::move(get)](const View& view) { box->setChecked(get(view)); });
  QObject::connect(box, &QCheckBox::toggled, box,
                   [&session = session_, set = std::move(set)](bool on) {
                     session.edit([&](ViewState& state) { set(state, on); });
                   });
  return box;
}

QComboBox* Binder::choice(const QString& name, const QStringList& words,
                          std::function<int(const View&)> get,
                          std::function<void(ViewState&, int)> set) const {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->addItems(words);
  follow(box, [box, get = std::move(get)](const View& view) { box->setCurrentIndex(get(view)); });
  QObject::connect(box, &QComboBox::activated, box,
                   [&session = session_, set = std::move(set)](int index) {
                     session.edit([&](ViewState& state) { set(state, index); });
                   });
  return box;
}

QDoubleSpinBox* Binder::line_channel(const QString& name, bool is_last) const {
  QDoubleSpinBox* box = number_box(name, {}, 0);
  const auto get = [=](const View& view) {
    const Interval faces = faces_of(view.box.along(z_axis));
    if (box->minimum() != faces.from + 0.5 || box->maximum() != faces.to - 0.5)
      box->setRange(faces.from + 0.5, faces.to - 0.5);
    return static_cast<double>(is_last ? view.line_channels.end - 1 : view.line_channels.begin);
  };
  return number(box, get, [&session = session_, is_last](ViewState& state, double value) {
    const std::optional<View> view = session.view();
    if (!view) return;
    state.line_channels = with_end_at(view->line_channels, is_last, std::llround(value));
    state.moment_box.reset();
  });
}

QComboBox* Binder::spectral_type() const {
  auto* box = new QComboBox;
  box->setObjectName("spectral_type");
  box->setToolTip("The unit of the spectral axis, in every panel");
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  follow(box, [box](const View& view) {
    std::vector<std::pair<QString, QVariant>> entries;
    for (const std::string& type : view.facts.spectral_types())
      entries.emplace_back(CubeFacts::name_of(type), shown(type));
    set_entries(*box, entries, shown(view.spectral_type));
  });
  QObject::connect(box, &QComboBox::activated, box, [&session = session_, box] {
    session.edit([&](ViewState& state) {
      state.spectral_type = box->currentData().toString().toStdString();
    });
  });
  return box;
}

}  // namespace teravox::gui
