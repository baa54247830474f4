// A member of a SAMP hub, by the standard profile. It knows nothing of what messages mean.
#pragma once

#include <QNetworkAccessManager>
#include <map>

#include "viewer/gui/samp/rpc_listener.hpp"

namespace teravox::gui {

class SampClient : public QObject {
  Q_OBJECT

 public:
  /// A handler throws an Error to refuse a message. The key is the message's type.
  using Handlers = std::map<QString, std::function<void(const QVariantMap& parameters)>>;

  explicit SampClient(Handlers handlers);

  [[nodiscard]] static bool is_hub_announced();
  /// Throws if no hub is announced. Later failures are signalled, but with `is_quiet` not that of a
  /// hub that has gone and left its announcement.
  void join(bool is_quiet = false);
  /// Waits for the hub's answer, for up to half a second.
  void leave();
  [[nodiscard]] bool is_member() const { return is_member_; }

  /// Sends a message to every member that takes its type, and gives `then` their number.
  void broadcast(const QString& type, const QVariantMap& parameters,
                 const std::function<void(qsizetype)>& then = nullptr);
  [[nodiscard]] QNetworkAccessManager& network() { return network_; }

 Q_SIGNALS:
  void membership_changed();
  void failed(const QString& message);

 private:
  QNetworkReply* call_hub(const QString& method, const QVariantList& values,
                          const std::function<void(const QVariant&)>& then = nullptr);
  void introduce();
  void forget_hub();
  void receive(const RpcMessage& call);

  Handlers handlers_;
  QNetworkAccessManager network_;
  std::unique_ptr<RpcListener> listener_;
  QUrl hub_;
  QString key_;  ///< The hub gives this to a member, and the two show it in every call.
  bool is_member_ = false;
  bool is_quiet_ = false;
};

}  // namespace teravox::gui
