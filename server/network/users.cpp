#include "server/network/users.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace teravox {

User Users::join(bool is_guest, const std::string& address) {
  const std::scoped_lock lock(mutex_);
  // The owner can always get in, to see who is there or to end the job.
  const std::size_t most = is_guest ? most_users - 16 : most_users;
  if (users_.size() >= most)
    throw Error(
        fmt::format("the service has its limit of {} connections; try again when some have ended",
                    most),
        Fault::unreachable);
  ++last_user_;
  return users_[last_user_] = {last_user_, is_guest, address};
}

void Users::leave(UserId user) {
  const std::scoped_lock lock(mutex_);
  users_.erase(user);
  if (views_.erase(user) > 0) views_changed_.notify_all();
}

Users::Work::Work(Users& users, UserId user, std::string name, bool keeps_awake)
    : users_(users), keeps_awake_(keeps_awake) {
  row_.set_user(user);
  row_.set_request(std::move(name));
  const std::scoped_lock lock(users_.mutex_);
  if (keeps_awake_) users_.work_.push_back(this);
}

Users::Work::~Work() {
  const std::scoped_lock lock(users_.mutex_);
  users_.work_.remove(this);
  if (keeps_awake_) users_.since_work_.restart();
}

void Users::Work::report(const std::string& activity, double fraction) {
  const std::scoped_lock lock(users_.mutex_);
  row_.set_activity(activity);
  row_.set_fraction(fraction);
}

double Users::idle_seconds() {
  const std::scoped_lock lock(mutex_);
  return work_.empty() ? since_work_.seconds() : 0;
}

void Users::restart_idle_time() {
  const std::scoped_lock lock(mutex_);
  since_work_.restart();
}

void Users::describe(wire::StatusReply& status) {
  status.set_idle_seconds(idle_seconds());
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, user] : users_) {
    wire::StatusReply::User& row = *status.add_users();
    row.set_id(id);
    row.set_is_guest(user.is_guest);
    row.set_address(user.address);
    if (views_.contains(id)) row.set_shared_view(views_[id].name);
  }
  for (const Work* work : work_) {
    wire::StatusReply::Work& row = *status.add_work() = work->row_;
    row.set_seconds(work->stopwatch_.seconds());
  }
}

void Users::share(UserId user, const std::string& name, const std::string& text) {
  if (name.empty() || name.size() > 64 || text.size() > most_view_bytes)
    throw Error("a shared view needs a name of 1 to 64 bytes, and may take up to 1 MiB");
  const std::scoped_lock lock(mutex_);
  if (std::ranges::any_of(views_, [&](const auto& view) {
        return view.first != user && view.second.name == name;
      })) {
    throw Error(
        fmt::format("someone else shares a view as '{}'; choose another name", printable(name)));
  }
  views_.erase(user);
  if (!text.empty() && users_.contains(user)) views_[user] = {name, text, ++last_revision_};
  views_changed_.notify_all();
}

Users::SharedView Users::follow(const std::string& name, std::uint64_t known,
                                const std::stop_token& cancelled) {
  std::unique_lock lock(mutex_);
  auto found = views_.end();
  const auto has_news = [&] {
    found =
        std::ranges::find_if(views_, [&](const auto& view) { return view.second.name == name; });
    return found == views_.end() || found->second.revision != known;
  };
  if (!views_changed_.wait(lock, cancelled, has_news)) throw cancellation();
  if (found == views_.end())
    throw Error(fmt::format("nobody shares a view as '{}' now", printable(name.substr(0, 64))));
  return found->second;
}

}  // namespace teravox
