#include "server/network/session.hpp"

#include <fmt/format.h>

#include <condition_variable>

#include "common/base/text.hpp"
#include "common/protocol/framing.hpp"
#include "server/log.hpp"
#include "server/network/greeting.hpp"
#include "server/network/part_inbox.hpp"
#include "server/network/serving.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

/// Bounds the parts of one request that wait to be written.
class PartQueue {
 public:
  void enter(const std::stop_token& cancelled) {
    std::unique_lock lock(mutex_);
    left_.wait(lock, cancelled, [this] { return waiting_ < 2; });
    if (cancelled.stop_requested()) throw cancellation();
    ++waiting_;
  }
  void leave() {
    const std::scoped_lock lock(mutex_);
    --waiting_;
    left_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any left_;
  int waiting_ = 0;
};

CallerLink link_to(const std::shared_ptr<Channel>& channel, const User& user, std::uint64_t id,
                   const std::stop_source& cancel) {
  const std::stop_token cancelled = cancel.get_token();
  // A caller that has stopped reading gets no more progress, so its queue cannot grow.
  const auto progress = [=, unwritten = std::make_shared<std::atomic<bool>>(false)](
                            const std::string& activity, double fraction) {
    if (unwritten->exchange(true)) return;
    wire::ServiceMessage message;
    message.set_id(id);
    message.mutable_progress()->set_activity(activity);
    message.mutable_progress()->set_fraction(fraction);
    channel->send(framed(message), [unwritten] { *unwritten = false; });
  };
  const auto send_part = [=, window = std::make_shared<PartQueue>()](std::string part) {
    wire::ServiceMessage message;
    message.set_id(id);
    message.set_part(std::move(part));
    window->enter(cancelled);
    channel->send(framed(message), [window] { window->leave(); });
  };
  const auto send_ready = [=] {
    wire::ServiceMessage message;
    message.set_id(id);
    message.mutable_ready();
    channel->send(framed(message), nullptr);
  };
  return {cancelled, progress, send_part, user, std::make_shared<PartInbox>(send_ready, cancel)};
}

}  // namespace

struct Session::OpenRequests {
  struct Request {
    std::stop_source cancel;
    std::shared_ptr<PartInbox> parts;
  };

  std::mutex mutex;
  std::map<std::uint64_t, Request> requests;
  std::atomic<std::size_t> unanswered = 0;

  void forget(std::uint64_t id) {
    const std::scoped_lock lock(mutex);
    requests.erase(id);
  }
  /// Returns nothing if the request has ended.
  std::optional<Request> find(std::uint64_t id) {
    const std::scoped_lock lock(mutex);
    const auto found = requests.find(id);
    return found == requests.end() ? std::nullopt : std::optional(found->second);
  }
};

Session::Session(Service& service, RequestThreads& threads, Tokens tokens,
                 std::shared_ptr<Channel> channel)
    : service_(service),
      threads_(threads),
      tokens_(std::move(tokens)),
      channel_(std::move(channel)),
      open_(std::make_shared<OpenRequests>()) {}

Session::~Session() {
  service_.users.leave(user_.id);
  {
    const std::scoped_lock lock(open_->mutex);
    for (auto& [id, request] : open_->requests) request.cancel.request_stop();
  }
  if (user_.id != 0) service_.cubes.close_temporaries(user_.id, service_.team);
}

void Session::receive(const std::string& bytes) {
  if (state_ == State::dismissed) return;
  try {
    wire::CallerMessage message;
    if (!message.ParseFromString(bytes) || message.has_hello() == is_admitted()) {
      throw Error("that is not the Teravox protocol", Fault::unreachable);
    }
    if (message.has_hello()) greet(message.hello());
    if (message.has_request()) start(std::move(*message.mutable_request()));
    if (message.has_ping()) {
      wire::ServiceMessage answer;
      answer.mutable_ping();
      channel_->send(framed(answer), nullptr);
    }
    if (message.has_cancel()) {
      if (auto request = open_->find(message.cancel().id())) request->cancel.request_stop();
    }
    if (message.has_part()) {
      if (const auto request = open_->find(message.part().id()))
        request->parts->deliver(std::move(*message.mutable_part()->mutable_body()));
    }
  } catch (...) {
    dismiss(current_error());
  }
}

void Session::dismiss(const Error& reason) {
  state_ = State::dismissed;
  log_warning(fmt::format("dismissed {}: {}", channel_->peer(), reason.what()));
  channel_->send(failure_frame(0, reason), nullptr);
  channel_->close();
}

void Session::greet(const wire::Hello& hello) {
  if (!hello.build().empty())
    throw Error("this port is for users; give --join the file of the server's --join-file",
                Fault::unreachable);
  const bool is_owner = is_same_secret(hello.token(), tokens_.owner);
  const bool is_guest = is_same_secret(hello.token(), tokens_.guest);
  if (!is_owner && !is_guest) {
    throw Error(
        "access denied: the token is missing or wrong; use the URL file that the service wrote",
        Fault::unreachable);
  }
  if (hello.oldest_version() > protocol_version || hello.newest_version() < protocol_version) {
    throw Error(fmt::format("the service is {} and speaks protocol {}, but this program speaks {} "
                            "to {}; upgrade the older one",
                            software_version(), protocol_version, hello.oldest_version(),
                            hello.newest_version()),
                Fault::unreachable);
  }
  user_ = service_.users.join(is_guest, channel_->peer());
  state_ = State::admitted;
  wire::ServiceMessage message;
  message.mutable_welcome()->set_version(protocol_version);
  message.mutable_welcome()->set_software(software_version());
  message.mutable_welcome()->set_revision(protocol_revision);
  message.mutable_welcome()->set_patience_s(service_.patience_s);
  channel_->send(framed(message), nullptr);
}

void Session::start(wire::Request request) {
  const std::uint64_t id = request.id();
  const std::stop_source cancel;
  const CallerLink link = link_to(channel_, user_, id, cancel);
  {
    const std::scoped_lock lock(open_->mutex);
    if (id == 0 || !open_->requests.insert({id, {cancel, link.parts}}).second) {
      throw Error("a request's id must not be 0, nor that of an open request", Fault::unreachable);
    }
  }
  const auto answer = [id, channel = channel_, open = open_](std::string frame) {
    open->forget(id);
    channel->send(std::move(frame), [open] { --open->unanswered; });
  };
  try {
    if (++open_->unanswered > most_open_requests) {
      throw Error(
          fmt::format("this connection has its limit of {} open requests; read their replies first",
                      most_open_requests));
    }
    threads_.start(cancel, [&service = service_, request = std::move(request), link, answer] {
      try {
        answer(framed(serve(service, request, link)));
      } catch (...) {
        answer(failure_frame(request.id(), current_error()));
      }
    });
  } catch (...) {
    answer(failure_frame(id, current_error()));
  }
}

}  // namespace teravox
