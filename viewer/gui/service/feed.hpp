// A feed keeps one result up to date. It runs one request at a time, and queues only the newest.
#pragma once

#include <optional>

#include "common/base/stopwatch.hpp"
#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

template <class Request, class Reply>
class Feed : public QObject {
 public:
  struct Result {
    Request request;
    Reply reply;
    std::vector<Image> images;
    double seconds = 0;  ///< This is the time from sending the request to its reply.
  };

  /// `arrived` is called when result() changes.
  Feed(Session& session, std::function<void()> arrived)
      : session_(session), arrived_(std::move(arrived)) {
    connect(&session, &Session::cube_replaced, this, [this] { clear(); });
  }

  /// Sends a request, unless it repeats the last one. A new request cancels a running settled one,
  /// whose result is never shown. A live one is left to finish, or a drag would show nothing. An
  /// empty `request` cancels either kind, and keeps the result.
  void want(const std::optional<Request>& request, Pace pace = Pace::settled) {
    std::optional<std::string> bytes =
        request ? std::optional(request->SerializeAsString()) : std::nullopt;
    if (bytes == wanted_) return;
    wanted_ = std::move(bytes);
    waiting_ = request;
    waiting_pace_ = pace;
    if (running_ != 0 && (running_pace_ == Pace::settled || !request))
      session_.client().cancel(running_);
    proceed();
  }

  /// Makes the next want() send its request even if that repeats the last one.
  void outdate() { wanted_.reset(); }

  void clear() {
    want(std::nullopt);
    if (std::exchange(result_, nullptr)) arrived_();
  }

  /// Returns null while there is no result.
  [[nodiscard]] const Result* result() const { return result_.get(); }
  [[nodiscard]] bool is_busy() const { return running_ != 0; }

 private:
  void proceed() {
    if (running_ != 0 || !waiting_) return;
    const auto next = std::make_shared<Result>(Result{*waiting_, {}, {}});
    waiting_.reset();
    running_pace_ = waiting_pace_;
    const auto done = [this, next, stopwatch = Stopwatch()](const wire::Reply& reply) {
      next->reply = parsed<Reply>(reply);
      next->seconds = stopwatch.seconds();
      running_ = 0;
      result_ = next;
      proceed();
      session_.pass_on_warnings(reply);
      arrived_();
    };
    const auto failed = [this, next](const Error& error) {
      if (result_ != next) running_ = 0;
      // Drop the old result, so that it is not mistaken for the answer to a refused request.
      const bool is_refused = !waiting_ && wanted_ && error.fault() != Fault::unreachable;
      if (is_refused) session_.report(error);
      if (is_refused && std::exchange(result_, nullptr)) arrived_();
      proceed();
    };
    running_ = session_.client().call(
        next->request, this,
        {done, failed, [next](const std::string& part) { add_part(next->images, part); }});
  }

  Session& session_;
  std::function<void()> arrived_;
  std::optional<std::string> wanted_;
  std::optional<Request> waiting_;
  Pace waiting_pace_ = Pace::settled;
  Pace running_pace_ = Pace::settled;
  std::uint64_t running_ = 0;
  std::shared_ptr<Result> result_;
};

}  // namespace teravox::gui
