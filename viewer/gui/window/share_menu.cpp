// The main window's menu for sharing with the service's other users, and with other programs.

#include <QInputDialog>
#include <QMenuBar>

#include "common/protocol/operations/status.pb.h"
#include "viewer/gui/samp/samp_exchange.hpp"
#include "viewer/gui/window/main_window.hpp"

namespace teravox::gui {

void MainWindow::add_samp_actions(QMenu& menu) {
  SampClient& client = samp_->client();
  QAction* join =
      add_action(menu, "samp_join", "&Join TOPCAT, Aladin and DS9 (SAMP)", {}, [this, &client] {
        client.is_member() ? client.leave() : session_.attempt([&] { client.join(); });
        Q_EMIT client.membership_changed();
      });
  const qsizetype first = menu.actions().size();
  const auto add = [&](const char* name, const char* text,
                       const std::function<void(const View&)>& send) {
    return add_action(menu, name, text, {}, [this, send] {
      if (const auto view = session_.loaded_view()) session_.attempt([&] { send(*view); });
    });
  };
  add("samp_map", "Send the &map", [this](const View& view) { samp_->send_map(view); });
  add("samp_cube", "Send the cropped &cube", [this](const View& view) { samp_->send_cube(view); });
  add("samp_sources", "Send the s&ources", [this](const View& /*view*/) { samp_->send_sources(); });
  QAction* positions =
      add_action(menu, "samp_positions", "Send the crosshair's &position as it moves", {}, [] {});
  connect(positions, &QAction::toggled, samp_, &SampExchange::send_positions);
  for (QAction* action : {join, positions}) action->setCheckable(true);
  const auto refresh = [join, &client, senders = menu.actions().mid(first)] {
    join->setChecked(client.is_member());
    for (QAction* action : senders) action->setEnabled(client.is_member());
  };
  connect(&client, &SampClient::membership_changed, this, refresh);
  refresh();
}

void MainWindow::add_share_menu() {
  QMenu& menu = *menuBar()->addMenu("&Share");
  ViewSharing& sharing = workspace_.sharing;
  add_view_action(
      menu, "share_view", "&Share my view…", {}, [this, &sharing](const View& /*view*/) {
        const QString name = QInputDialog::getText(
            this, "Share my view", "Others on this service can follow it as:", QLineEdit::Normal,
            qEnvironmentVariable("USER"));
        if (!name.isEmpty()) sharing.share_as(name.toStdString());
      });
  add_action(menu, "follow_view", "&Follow a view…", {}, [this, &sharing] {
    session_.ask<wire::StatusReply>(
        wire::StatusRequest(), this, [this, &sharing](const wire::StatusReply& status) {
          std::map<QString, std::string> names;
          for (const wire::StatusReply::User& user : status.users()) {
            if (!user.shared_view().empty() && user.shared_view() != sharing.shared_name())
              names[shown(user.shared_view())] = user.shared_view();
          }
          if (names.empty()) throw Error("Nobody else shares a view on this service.");
          auto* dialog = new QInputDialog(this);
          dialog->setAttribute(Qt::WA_DeleteOnClose);
          dialog->setWindowTitle("Follow a view");
          dialog->setLabelText("Show what this viewer shows:");
          dialog->setComboBoxItems(QMap(names).keys());
          connect(dialog, &QInputDialog::textValueSelected, this,
                  [names, &sharing](const QString& name) { sharing.follow(names.at(name)); });
          dialog->open();
        });
  });
  add_action(menu, "stop_sharing", "S&top sharing or following", {}, [&sharing] {
    sharing.share_as("");
    sharing.follow("");
  });
  menu.addSeparator();
  add_samp_actions(menu);
}

}  // namespace teravox::gui
