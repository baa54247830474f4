#include "viewer/gui/window/option_fields.hpp"

#include <QGridLayout>
#include <QProcess>

#include "common/base/text.hpp"
#include "viewer/gui/panels/controls.hpp"

namespace teravox::gui {
namespace {

/// The viewer itself supplies the cube, its crop, its region and the result's name.
bool has_field(const Option& option) {
  return is_among(option.name, {"--mask", "--source"}) ||
         (option.heading != "Cube" && !option.load && !is_among(option.name, {"cube", "--as"}));
}

/// Returns the words of an option that takes nothing but those in its placeholder.
QStringList choices_of(const OptionList& table, const Option& option) {
  const auto takes = [&](const QString& word) {
    try {
      option.parse(*AnyRequest(table.defaults->New()), word.toStdString());
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  const QStringList words = shown(option.placeholder).split('|');
  return words.size() > 1 && std::ranges::all_of(words, takes) && !takes("?") ? words
                                                                              : QStringList();
}

QString field_title(const Option& option) {
  const QString name = shown(option.name).replace('-', ' ').trimmed();
  return name.left(1).toUpper() + name.mid(1);
}

}  // namespace

OptionFields::OptionFields(const OptionList& table, const QStringList& cubes,
                           const std::function<void()>& edited) {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins({});
  grid->setVerticalSpacing(3);
  grid->setColumnMinimumWidth(1, 190);
  grid->setColumnMinimumWidth(2, 480);
  grid->setColumnStretch(2, 1);
  for (const Option& option : table.options) {
    if (!has_field(option)) continue;
    QWidget* field = add_field(table, option, cubes, edited);
    field->setObjectName("option_" + field_title(option).toLower().replace(' ', '_'));
    QLabel* help =
        note_label("", option.is_repeated ? "This cube is a. Name any others, as in b=@smooth1"
                                          : shown(option.help));
    help->setEnabled(false);
    const int row = grid->rowCount();
    grid->addWidget(plain_label("", field_title(option)), row, 0);
    grid->addWidget(field, row, 1);
    grid->addWidget(help, row, 2);
  }
}

QWidget* OptionFields::add_field(const OptionList& table, const Option& option,
                                 const QStringList& cubes, const std::function<void()>& edited) {
  const auto unless_empty = [](const QString& text) {
    return text.trimmed().isEmpty() ? std::nullopt : std::optional(text.trimmed());
  };
  if (option.placeholder.empty()) {
    auto* box = new QCheckBox;
    box->setChecked(option.name == "--auto");
    connect(box, &QCheckBox::toggled, this, edited);
    fields_.push_back(
        {&option, [box] { return box->isChecked() ? std::optional<QString>("") : std::nullopt; }});
    return box;
  }
  const QStringList words = choices_of(table, option);
  const bool names_cube = is_among(option.placeholder, {"CUBE", "FILE|@NAME"});
  if (!words.empty() || names_cube) {
    auto* box = new QComboBox;
    box->setEditable(names_cube);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->addItems(QStringList{""} + (names_cube ? cubes : words));
    connect(box, &QComboBox::currentTextChanged, this, edited);
    fields_.push_back({&option, [=] { return unless_empty(box->currentText()); }});
    return box;
  }
  auto* field = new QLineEdit;
  field->setPlaceholderText(shown(option.placeholder));
  connect(field, &QLineEdit::textChanged, this, edited);
  fields_.push_back({&option, [=] { return unless_empty(field->text()); }});
  return field;
}

std::vector<GivenOption> OptionFields::given() const {
  std::vector<GivenOption> options;
  for (const auto& [option, value] : fields_) {
    const std::optional<QString> text = value();
    if (!text) continue;
    for (const QString& word :
         option->is_repeated ? QProcess::splitCommand(*text) : QStringList(*text))
      options.push_back({option->name, word.toStdString()});
  }
  return options;
}

}  // namespace teravox::gui
