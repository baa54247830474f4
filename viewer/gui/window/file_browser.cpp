// The dialog that browses a service's files.

#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QStyle>
#include <QTreeWidget>

#include "common/base/text.hpp"
#include "common/protocol/operations/browse.pb.h"
#include "common/protocol/operations/info.pb.h"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/window/dialogs.hpp"

namespace teravox::gui {
namespace {

constexpr int path_role = Qt::UserRole;
constexpr int is_folder_role = Qt::UserRole + 1;

class FileBrowser : public QDialog {
 public:
  FileBrowser(QWidget& parent, Session& session) : QDialog(&parent), client_(session.client()) {
    setWindowTitle("Open a cube");
    resize(680, 440);
    place_->setObjectName("folder");
    place_->setToolTip("Type a folder, a cube or a pattern such as img-*.fits, and press Enter");
    files_->setObjectName("files");
    files_->setHeaderLabels({"Name", "Shape", "In memory", "On disk"});
    files_->setRootIsDecorated(false);
    files_->header()->setStretchLastSection(false);
    files_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    files_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    note_->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    stack_in(*this, {place_, files_, note_, buttons});
    layout()->setContentsMargins(10, 10, 10, 10);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this] {
      if (place_->isModified()) return list(place_->text().toStdString());
      choose(files_->currentItem());
    });
    connect(files_, &QTreeWidget::itemDoubleClicked, this, &FileBrowser::choose);
    files_->setFocus();
    list("");
  }
  FileBrowser(const FileBrowser&) = delete;
  FileBrowser& operator=(const FileBrowser&) = delete;
  ~FileBrowser() override { client_.cancel(call_); }

  std::string chosen;

 private:
  void choose(const QTreeWidgetItem* item) {
    if (item == nullptr) return;
    chosen = item->data(0, path_role).toByteArray().toStdString();
    item->data(0, is_folder_role).toBool() ? list(chosen) : accept();
  }

  void list(const std::string& folder) {
    wire::BrowseRequest request;
    request.set_path(folder);
    request.set_lists_patterns(true);
    client_.cancel(call_);
    call_ = client_.call(
        request, this,
        {[this](const wire::Reply& reply) { fill(parsed<wire::BrowseReply>(reply)); },
         [this](const Error& error) {
           note_->setText(error.fault() == Fault::cancelled ? "" : shown(error.what()));
         }});
  }

  void fill(const wire::BrowseReply& folder) {
    chosen = folder.path();
    if (folder.is_file()) return accept();
    place_->setText(shown(folder.path()));
    note_->setText(folder.is_cut_short()
                       ? "This folder has more files than are listed. Type a name to open it."
                       : "");
    files_->clear();
    for (const wire::BrowseReply::Entry& entry : folder.entries()) {
      auto* item = new QTreeWidgetItem(
          files_, {shown(entry.name()), "", "",
                   entry.is_folder() ? "" : shown(size_text(static_cast<double>(entry.bytes())))});
      item->setIcon(
          0, style()->standardIcon(entry.is_folder() ? QStyle::SP_DirIcon : QStyle::SP_FileIcon));
      item->setData(0, path_role, QByteArray::fromStdString(entry.path()));
      item->setData(0, is_folder_role, entry.is_folder());
      // Describing a pattern would read every header.
      if (entry.files() > 0) item->setText(1, count_label(entry.files()) + " files");
    }
    files_->setCurrentItem(files_->topLevelItem(0));
    describe(0);
  }

  /// One header at a time, since a gzipped one can take long.
  void describe(int row) {
    while (row < files_->topLevelItemCount() &&
           (files_->topLevelItem(row)->data(0, is_folder_role).toBool() ||
            !files_->topLevelItem(row)->text(1).isEmpty()))
      ++row;
    if (row == files_->topLevelItemCount()) return;
    wire::InfoRequest request;
    request.mutable_cube()->set_path(
        files_->topLevelItem(row)->data(0, path_role).toByteArray().toStdString());
    const auto done = [this, row](const wire::Reply& reply) {
      const auto info = parsed<wire::InfoReply>(reply);
      files_->topLevelItem(row)->setText(
          1, shown(shape_text({info.shape(0), info.shape(1), info.shape(2)})).replace('x', "×"));
      files_->topLevelItem(row)->setText(2, shown(size_text(static_cast<double>(info.bytes()))));
      describe(row + 1);
    };
    call_ = client_.call(request, this, {done, [this, row](const Error& error) {
                                           if (error.fault() != Fault::refused) return;
                                           files_->topLevelItem(row)->setText(1, "not a cube");
                                           describe(row + 1);
                                         }});
  }

  ServiceClient& client_;
  QLineEdit* place_ = new QLineEdit;
  QTreeWidget* files_ = new QTreeWidget;
  QLabel* note_ = plain_label("browse_note");
  std::uint64_t call_ = 0;
};

}  // namespace

std::optional<std::string> ask_for_remote_cube(QWidget& parent, Session& session) {
  FileBrowser browser(parent, session);
  return browser.exec() == QDialog::Accepted ? std::optional(browser.chosen) : std::nullopt;
}

}  // namespace teravox::gui
