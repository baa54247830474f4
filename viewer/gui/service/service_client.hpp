// The viewer's only connection. Its own thread connects, retries and reads, so no call here blocks.
#pragma once

#include <QObject>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/base/error.hpp"
#include "common/protocol/envelope.pb.h"

namespace teravox::gui {

struct ServiceTarget {
  std::string server;  ///< This is a URL or a URL file. If it is empty, a private service starts.
  std::vector<std::string> private_options = {};  ///< These are the private service's options.
};

struct CallHandlers {
  std::function<void(const wire::Reply&)> done;
  /// This is also called if the call is cancelled or the connection is lost.
  std::function<void(const Error&)> failed;
  /// This runs on the network thread, so it must own what it touches. If it throws, the call fails.
  std::function<void(const std::string& part)> take_part = nullptr;
  /// A background call only waits for news. is_idle() ignores it, and cancel_all() spares it.
  bool is_background = false;
};

class ServiceClient : public QObject {
  Q_OBJECT

 public:
  ServiceClient();
  ~ServiceClient() override;

  /// Drops any earlier connection. It retries until it connects, and again if the service is lost.
  void connect_to(const ServiceTarget& target);
  [[nodiscard]] const ServiceTarget& target() const { return target_; }
  [[nodiscard]] bool is_connected() const { return is_connected_; }
  [[nodiscard]] bool is_loopback() const { return is_loopback_; }
  /// The URL includes the token.
  [[nodiscard]] const std::string& url() const { return url_; }

  /// Calls `done` or `failed` later, on this thread, unless `owner` has been destroyed by then.
  std::uint64_t call(const google::protobuf::MessageLite& request, const QObject* owner,
                     CallHandlers handlers);
  void cancel(std::uint64_t id);
  void cancel_all();
  [[nodiscard]] bool is_idle() const;

 Q_SIGNALS:
  void connected();
  void lost(const QString& reason, teravox::Fault fault);
  /// Gives the progress of the oldest open call that has any. The activity is empty if none has.
  void progressed(const QString& activity, double fraction);
  void answered(const QString& backend, int clients);

 private:
  struct Link;
  struct Call;

  void on_connected(const std::string& url, bool is_loopback);
  void on_lost(const Error& error);
  void on_message(const wire::ServiceMessage& message);
  void end_call(std::uint64_t id, const std::function<void(const CallHandlers&)>& tell);
  void fail_all(const Error& error);
  void report_progress();

  ServiceTarget target_;
  std::shared_ptr<Link> link_;
  bool is_connected_ = false;
  bool is_loopback_ = true;
  std::string url_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, std::unique_ptr<Call>> calls_;
};

}  // namespace teravox::gui
