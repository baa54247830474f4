#include "viewer/gui/service/service_client.hpp"

#include <QPointer>
#include <QTimer>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "common/base/text.hpp"
#include "common/protocol/framing.hpp"
#include "viewer/connection/connection.hpp"
#include "viewer/connection/private_service.hpp"

namespace teravox::gui {

struct ServiceClient::Call {
  QPointer<const QObject> owner;
  CallHandlers handlers;
  wire::Progress progress;
};

/// What the network's thread shares with the client. The thread may outlive the client, since
/// nothing can interrupt a name lookup.
struct ServiceClient::Link : std::enable_shared_from_this<Link> {
  using PartTaker = std::function<void(const std::string&)>;

  std::mutex mutex;
  std::condition_variable changed;
  ServiceClient* client = nullptr;  ///< Null once it has let go.
  Connection* connection = nullptr;
  std::map<std::uint64_t, PartTaker> part_takers;
  bool has_ended = false;

  void run(const ServiceTarget& target) {
    std::unique_lock lock(mutex, std::defer_lock);
    for (bool is_wanted = true; is_wanted;) {
      try {
        std::optional<PrivateService> own;
        converse(target.server.empty() ? own.emplace(target.private_options).url()
                                       : locate_service(target.server));
      } catch (...) {
        tell([error = current_error()](ServiceClient& to) { to.on_lost(error); });
      }
      lock.lock();
      is_wanted =
          !changed.wait_for(lock, std::chrono::seconds(1), [this] { return client == nullptr; });
      has_ended = !is_wanted;
      lock.unlock();
    }
    changed.notify_all();
  }

  void converse(const ServiceUrl& url) {
    Connection open(url);
    const auto publish = [this](Connection* now) {
      const std::scoped_lock lock(mutex);
      connection = now;
      part_takers.clear();
      return client != nullptr;
    };
    const std::shared_ptr<void> withdrawal(nullptr, [&](void* /*nothing*/) { publish(nullptr); });
    if (!publish(&open)) return;
    tell([text = url.text(), near = open.is_loopback()](ServiceClient& to) {
      to.on_connected(text, near);
    });
    while (true) {
      auto message = std::make_shared<wire::ServiceMessage>(open.receive());
      if (message->has_part() && take_part(*message)) continue;
      tell([message](ServiceClient& to) { to.on_message(*message); });
    }
  }

  /// False if that failed, and the message has become the call's failure.
  bool take_part(wire::ServiceMessage& message) {
    std::unique_lock lock(mutex);
    const auto found = part_takers.find(message.id());
    if (found == part_takers.end()) return true;
    const PartTaker take = found->second;
    lock.unlock();
    try {
      take(message.part());
      return true;
    } catch (...) {
      *message.mutable_failure() = to_failure(current_error());
      cancel(message.id());
      return false;
    }
  }

  void cancel(std::uint64_t id) {
    const std::scoped_lock lock(mutex);
    part_takers.erase(id);
    if (connection != nullptr) connection->post_cancel(id);
  }

  void tell(std::function<void(ServiceClient&)> news) {
    const std::scoped_lock lock(mutex);
    if (client == nullptr) return;
    QMetaObject::invokeMethod(
        client,
        [to = client, self = shared_from_this(), news = std::move(news)] {
          if (to->link_ == self) news(*to);
        },
        Qt::QueuedConnection);
  }

  void let_go(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex);
    client = nullptr;
    if (connection != nullptr) connection->post_close();
    changed.notify_all();
    changed.wait_for(lock, patience, [this] { return has_ended; });
  }
};

ServiceClient::ServiceClient() = default;

ServiceClient::~ServiceClient() {
  if (link_) link_->let_go(std::chrono::seconds(2));
}

void ServiceClient::connect_to(const ServiceTarget& target) {
  if (link_) link_->let_go({});
  is_connected_ = false;
  fail_all(Error("the connection was closed", Fault::unreachable));
  target_ = target;
  link_ = std::make_shared<Link>();
  link_->client = this;
  std::thread([link = link_, target] { link->run(target); }).detach();
}

std::uint64_t ServiceClient::call(const google::protobuf::MessageLite& request,
                                  const QObject* owner, CallHandlers handlers) {
  const std::uint64_t id = ++last_id_;
  bool is_sent = false;
  if (is_connected_) {
    const std::scoped_lock lock(link_->mutex);
    is_sent = link_->connection != nullptr;
    if (is_sent && handlers.take_part)
      link_->part_takers[id] = std::exchange(handlers.take_part, nullptr);
    if (is_sent) link_->connection->post_request(id, request);
  }
  calls_[id] = std::make_unique<Call>(Call{owner, std::move(handlers), {}});
  if (!is_sent) {
    QTimer::singleShot(0, this, [this, id] {
      end_call(id, [](const CallHandlers& to) {
        to.failed(Error("there is no connection to a service", Fault::unreachable));
      });
    });
  }
  return id;
}

void ServiceClient::cancel(std::uint64_t id) {
  if (!calls_.contains(id)) return;
  link_->cancel(id);
  // The reply may be on its way already, but some of its parts have been dropped.
  calls_[id]->handlers.done = [failed = calls_[id]->handlers.failed](const wire::Reply& /*reply*/) {
    failed(cancellation());
  };
}

void ServiceClient::cancel_all() {
  for (const auto& [id, open] : calls_) {
    if (!open->handlers.is_background) cancel(id);
  }
}

bool ServiceClient::is_idle() const {
  return std::ranges::all_of(calls_,
                             [](const auto& open) { return open.second->handlers.is_background; });
}

void ServiceClient::on_connected(const std::string& url, bool is_loopback) {
  is_connected_ = true;
  is_loopback_ = is_loopback;
  url_ = url;
  Q_EMIT connected();
}

void ServiceClient::on_lost(const Error& error) {
  is_connected_ = false;
  fail_all(Error(error.what(), Fault::unreachable));
  Q_EMIT lost(QString::fromStdString(printable(error.what())), error.fault());
}

void ServiceClient::on_message(const wire::ServiceMessage& message) {
  if (message.has_progress() && calls_.contains(message.id())) {
    calls_[message.id()]->progress = message.progress();
    report_progress();
  }
  if (message.has_failure()) {
    Error error = to_error(message.failure());
    // Panels take that fault for the loss of the connection, which has a notice of its own.
    if (error.fault() == Fault::unreachable && message.failure().service_goes_on())
      error = Error(error.what());
    end_call(message.id(), [&](const CallHandlers& to) { to.failed(error); });
  }
  if (!message.has_reply()) return;
  Q_EMIT answered(QString::fromStdString(printable(message.reply().backend())),
                  static_cast<int>(message.reply().clients()));
  end_call(message.id(), [&](const CallHandlers& to) {
    try {
      to.done(message.reply());
    } catch (...) {
      to.failed(current_error());
    }
  });
}

void ServiceClient::end_call(std::uint64_t id,
                             const std::function<void(const CallHandlers&)>& tell) {
  const auto ended = calls_.extract(id);
  if (ended.empty()) return;
  {
    const std::scoped_lock lock(link_->mutex);
    link_->part_takers.erase(id);
  }
  if (ended.mapped()->owner) tell(ended.mapped()->handlers);
  if (!ended.mapped()->progress.activity().empty()) report_progress();
}

void ServiceClient::fail_all(const Error& error) {
  std::vector<std::uint64_t> ids;
  ids.reserve(calls_.size());
  for (const auto& [id, open] : calls_) ids.push_back(id);
  for (const std::uint64_t id : ids)
    end_call(id, [&](const CallHandlers& to) { to.failed(error); });
}

void ServiceClient::report_progress() {
  for (const auto& [id, open] : calls_) {
    if (open->progress.activity().empty()) continue;
    Q_EMIT progressed(QString::fromStdString(printable(open->progress.activity())),
                      open->progress.fraction());
    return;
  }
  Q_EMIT progressed("", 0);
}

}  // namespace teravox::gui
