// Exchanges images, tables, chosen rows and positions with other programs, over SAMP.
#pragma once

#include <QTemporaryDir>
#include <QTimer>

#include "viewer/gui/samp/samp_client.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

class SampExchange : public QObject {
 public:
  SampExchange(Workspace& workspace, QObject* parent);

  [[nodiscard]] SampClient& client() { return client_; }
  /// Sends the moment map if the main view shows it, and otherwise the channel map.
  void send_map(const View& view);
  void send_cube(const View& view);
  void send_sources();
  /// While this is on, each move of the crosshair on the sky is sent.
  void send_positions(bool sends);

 private:
  /// Other programs name a table by either.
  struct TableName {
    QString id;
    QString url;

    [[nodiscard]] bool is_in(const QVariantMap& parameters) const;
  };

  SampClient::Handlers handlers();
  /// Gives `then` the path of the file at a URL, which must be on this computer.
  void fetch(const QVariantMap& parameters, const std::function<void(const std::string&)>& then);
  void take_table(const QVariantMap& parameters);
  void take_rows(const QVariantMap& parameters, const QVariantList& rows);
  void take_position(const QVariantMap& parameters);
  [[nodiscard]] bool has_sent_these_sources() const;
  void send_chosen_rows();
  void send_position();
  void send_file(const QString& type, const std::string& path, QVariantMap more = {});
  /// Returns a path for a new file, which lasts as long as the window.
  std::string scratch_path(const QString& name);

  Workspace& workspace_;
  Session& session_;
  SampClient client_;
  std::optional<QTemporaryDir> folder_;
  int files_ = 0;
  TableName sent_;
  int sent_search_ = 0;
  TableName received_;
  std::string received_path_;
  bool sends_positions_ = false;
  bool is_receiving_ = false;  ///< What another program has chosen is not sent back to it.
  QVariantMap last_position_;
  QTimer position_pause_;
};

}  // namespace teravox::gui
