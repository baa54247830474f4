// A feed keeps one result up to date. It runs one request at a time, and queues only the newest.
#pragma once

#include <optional>

#include "common/base/stopwatch.hpp"
#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

/// Says what becomes of a feed's warnings, and of the service's refusal of its request.
enum class Manner : std::uint8_t {
  reports,    ///< The user is shown both, above the main view.
  is_silent,  ///< Both are kept for a panel to show, or to ignore.
};

class AnyFeed : public QObject {
  Q_OBJECT

 Q_SIGNALS:
  /// This is emitted when another result is wanted, and when one arrives. A result is stale if it
  /// does not answer the request that is wanted now.
  void moved_on(bool is_stale, bool is_busy, bool has_arrived);
};

template <class Request, class Reply>
class Feed : public AnyFeed {
 public:
  struct Result {
    Request request;
    Reply reply;
    std::vector<Image> images;
    std::string asked = {};     ///< This is the request's bytes.
    QStringList warnings = {};  ///< These leave out what the user has been shown for the cube.
    double seconds = 0;         ///< This is the time from sending the request to its reply.
  };

  /// `arrived` is called when result() changes.
  Feed(Session& session, std::function<void()> arrived, Manner manner = Manner::reports)
      : session_(session), arrived_(std::move(arrived)), manner_(manner) {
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
    if (!request) refusal_.clear();
    waiting_pace_ = pace;
    if (running_ != 0 && (running_pace_ == Pace::settled || !request))
      session_.client().cancel(running_);
    proceed();
    Q_EMIT moved_on(is_stale(), is_busy(), false);
  }

  /// Makes the next want() send its request even if that repeats the last one.
  void outdate() { wanted_.reset(); }

  void clear() {
    want(std::nullopt);
    if (std::exchange(result_, nullptr)) announce();
  }

  /// Returns null while there is no result.
  [[nodiscard]] const Result* result() const { return result_.get(); }
  [[nodiscard]] bool is_busy() const { return running_ != 0; }

  [[nodiscard]] bool is_stale() const { return result_ && result_->asked != wanted_; }
  /// Returns the reply only if it answers the request that is wanted now.
  [[nodiscard]] const Reply* current() const {
    return result_ && !is_stale() ? &result_->reply : nullptr;
  }
  [[nodiscard]] const QString& refusal() const { return refusal_; }

 private:
  void announce() {
    arrived_();
    Q_EMIT moved_on(is_stale(), is_busy(), true);
  }

  void proceed() {
    if (running_ != 0 || !waiting_) return;
    const auto next = std::make_shared<Result>(Result{*waiting_, {}, {}, wanted_.value_or("")});
    waiting_.reset();
    running_pace_ = waiting_pace_;
    const auto done = [this, next, stopwatch = Stopwatch()](const wire::Reply& reply) {
      next->reply = parsed<Reply>(reply);
      next->seconds = stopwatch.seconds();
      next->warnings = session_.new_warnings(reply);
      running_ = 0;
      result_ = next;
      refusal_.clear();
      proceed();
      if (manner_ == Manner::reports) session_.pass_on_warnings(reply);
      announce();
    };
    const auto failed = [this, next](const Error& error) {
      if (result_ != next) running_ = 0;
      // Drop the old result, so that it is not mistaken for the answer to a refused request.
      const bool is_refused = !waiting_ && wanted_ && error.fault() != Fault::unreachable;
      if (is_refused) {
        if (manner_ == Manner::reports) session_.report(error);
        refusal_ = in_viewer_words(error);
        result_ = nullptr;
        announce();
      }
      proceed();
      if (error.fault() == Fault::unreachable) Q_EMIT moved_on(is_stale(), is_busy(), false);
    };
    running_ = session_.client().call(
        next->request, this,
        {done, failed, [next](const std::string& part) { add_part(next->images, part); }});
  }

  Session& session_;
  std::function<void()> arrived_;
  Manner manner_;
  QString refusal_;
  std::optional<std::string> wanted_;
  std::optional<Request> waiting_;
  Pace waiting_pace_ = Pace::settled;
  Pace running_pace_ = Pace::settled;
  std::uint64_t running_ = 0;
  std::shared_ptr<Result> result_;
};

}  // namespace teravox::gui
