// Who is connected, what they are running, and the views that they share.
#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>

#include "common/base/stopwatch.hpp"
#include "common/protocol/operations/status.pb.h"
#include "common/transport/transport.hpp"

namespace teravox {

/// A user is a connection that has given a valid token.
struct User {
  UserId id = 0;  ///< The service itself is user 0.
  bool is_guest = false;
  std::string address = {};
};

/// Any thread may use this class.
class Users {
 public:
  static constexpr std::size_t most_users = 256;
  static constexpr std::size_t most_view_bytes = 1U << 20U;

  /// Throws if there are already `most_users`.
  User join(bool is_guest, const std::string& address);
  /// Also ends the sharing of that user's view.
  void leave(UserId user);

  /// Stands for a running request, which `status` lists for as long as this object lives.
  class Work {
   public:
    /// A request that only watches, as `status` does, has `keeps_awake` false and is not listed.
    Work(Users& users, UserId user, std::string name, bool keeps_awake);
    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;
    ~Work();

    void report(const std::string& activity, double fraction);

   private:
    friend Users;

    Users& users_;
    wire::StatusReply::Work row_;
    Stopwatch stopwatch_;
    bool keeps_awake_;
  };

  /// Returns the time since the last work ended, or 0 while any work runs.
  [[nodiscard]] double idle_seconds();
  void restart_idle_time();
  void describe(wire::StatusReply& status);

  struct SharedView {
    std::string name;
    std::string text;
    std::uint64_t revision = 0;
  };
  /// A user shares at most one view. An empty text ends the sharing.
  void share(UserId user, const std::string& name, const std::string& text);
  /// Waits until the view's revision differs from `known`. Throws once nobody shares the view.
  SharedView follow(const std::string& name, std::uint64_t known, const std::stop_token& cancelled);

 private:
  std::mutex mutex_;
  std::condition_variable_any views_changed_;
  UserId last_user_ = 0;
  std::uint64_t last_revision_ = 0;
  std::map<UserId, User> users_;
  std::map<UserId, SharedView> views_;
  std::list<const Work*> work_;
  Stopwatch since_work_;
};

}  // namespace teravox
