#include "viewer/gui/window/command_dialog.hpp"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QPointer>
#include <QProgressBar>

#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/window/option_fields.hpp"

namespace teravox::gui {
namespace {

QStringList other_cube_names(const Workspace& workspace) {
  QStringList names;
  for (const ViewState* cube : workspace.cubes.all()) {
    // An option takes only a name, which cannot carry an HDU or a correction.
    const bool has_plain_name = !cube->shown.empty() || cube->file == CubeName{cube->file.path};
    if (cube != &workspace.session.state() && has_plain_name)
      names << shown(cube->shown.empty() ? cube->file.path : cube->shown);
  }
  names.removeDuplicates();
  return names;
}

class CommandDialog : public QDialog {
 public:
  CommandDialog(QWidget& parent, Workspace& workspace, const std::string& command)
      : QDialog(&parent),
        workspace_(workspace),
        command_(command),
        derives_(std::ranges::count(deriving_commands, command) > 0),
        fields_(new OptionFields(option_table_named(command), other_cube_names(workspace),
                                 [this] { show_command(); })) {
    name_->setObjectName("result_name");
    name_->setPlaceholderText(shown(workspace.cubes.free_name(command)).mid(1));
    connect(name_, &QLineEdit::textChanged, this, &CommandDialog::show_command);
    in_region_->setObjectName("in_region");
    connect(in_region_, &QCheckBox::toggled, this, &CommandDialog::show_command);
    refusal_->setStyleSheet("background: #8c2b2b; color: white; padding: 3px");
    line_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    QWidget* naming = row_of({plain_label("", "Name of the new cube"), name_}, 1);
    buttons_->button(QDialogButtonBox::Ok)
        ->setText(derives_ || command == "find" ? "Run" : "Run and save…");
    connect(buttons_, &QDialogButtonBox::accepted, this, &CommandDialog::run);
    connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
    stack_in(*this, {fields_, naming, in_region_, line_, refusal_, progress_, buttons_});
    layout()->setContentsMargins(12, 12, 12, 12);
    layout()->setSpacing(8);
    naming->setVisible(derives_);
    in_region_->setVisible(command == "moment" &&
                           !measured_region(workspace.session.state()).empty());
    progress_->hide();
    connect(&workspace.client, &ServiceClient::progressed, this,
            [this](const QString& activity, double fraction) {
              progress_->setFormat(activity + " %p%");
              progress_->setValue(static_cast<int>(std::lround(100 * fraction)));
            });
    show_command();
  }
  CommandDialog(const CommandDialog&) = delete;
  CommandDialog& operator=(const CommandDialog&) = delete;
  ~CommandDialog() override { workspace_.client.cancel(call_); }

 private:
  [[nodiscard]] View view() const {
    const std::optional<View> now = workspace_.session.view();
    if (!now) throw Error("The cube has been closed.");
    return *now;
  }

  [[nodiscard]] Recipe recipe() const {
    const View now = view();
    const QString typed = name_->text().trimmed().remove('@');
    return {.name = '@' + (typed.isEmpty() ? name_->placeholderText() : typed).toStdString(),
            .source = now.state.shown,
            .box = now.box == now.facts.box() ? std::nullopt : std::optional(now.box),
            .command = command_,
            .options = fields_->given()};
  }

  [[nodiscard]] AnyRequest request() const {
    const View now = view();
    if (derives_) return recipe_request(now.state, recipe());
    const bool is_of_line = command_ == "moment" || command_ == "fit";
    wire::CubeRef cube = is_of_line ? now.cube(now.line_channels) : now.cube();
    if (in_region_->isChecked()) cube.set_region(measured_region(now.state));
    return command_request(command_, cube, fields_->given());
  }

  void show_command() {
    try {
      set_note(*line_, shown(command_line(*request())).left(600));
    } catch (const Error& error) {
      set_note(*line_, shown(error.what()));
    }
  }

  void end(const std::optional<Error>& refusal) {
    if (!refusal) return accept();
    progress_->hide();
    fields_->setEnabled(true);
    buttons_->button(QDialogButtonBox::Ok)->setEnabled(true);
    set_note(*refusal_, shown(refusal->what()));
  }

  /// Returns the call, or 0 if the user gives no file name.
  std::uint64_t start() {
    const auto ended = [self = QPointer(this)](const std::optional<Error>& refusal) {
      if (self) self->end(refusal);
    };
    const AnyRequest made = request();
    if (derives_) return workspace_.cubes.derive(recipe(), ended);
    if (const auto* search = dynamic_cast<const wire::FindRequest*>(made.get()))
      return workspace_.sources.find(*search, ended);
    Session& session = workspace_.session;
    const std::string path = ask_to_save(
        *this, "Save as FITS", suggested_name(session, shown(command_), "fits"), "FITS (*.fits)");
    const auto done = [this, &session, path] {
      announce_saved(session, path);
      // A service elsewhere cannot read this computer's files.
      if (session.client().target().server.empty()) workspace_.cubes.open_file(path);
      accept();
    };
    return path.empty() ? 0 : write_fits(session, path, *made, this, done, ended);
  }

  void run() {
    try {
      call_ = start();
    } catch (...) {
      return end(current_error());
    }
    if (call_ == 0) return;
    set_note(*refusal_, "");
    fields_->setEnabled(false);
    buttons_->button(QDialogButtonBox::Ok)->setEnabled(false);
    progress_->setValue(0);
    progress_->show();
  }

  Workspace& workspace_;
  std::string command_;
  bool derives_;
  OptionFields* fields_;
  QLineEdit* name_ = new QLineEdit;
  QCheckBox* in_region_ = new QCheckBox("Only in the chosen region");
  QLabel* line_ = note_label("command_line");
  QLabel* refusal_ = note_label("command_refusal");
  QProgressBar* progress_ = new QProgressBar;
  QDialogButtonBox* buttons_ =
      new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  std::uint64_t call_ = 0;
};

}  // namespace

void run_command_dialog(QWidget& parent, Workspace& workspace, const std::string& command,
                        const QString& title) {
  CommandDialog dialog(parent, workspace, command);
  dialog.setWindowTitle(title);
  dialog.exec();
}

}  // namespace teravox::gui
