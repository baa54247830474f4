#include "server/job.hpp"

#include <algorithm>
#include "common/base/secrets.hpp"
#include "server/network/kept_parts.hpp"
#include "server/network/part_inbox.hpp"
#include "server/service.hpp"

namespace teravox {

Job::Job(Service& service, CallerLink caller, std::shared_ptr<Team> team)
    : service_(service), team_(std::move(team)), caller_(std::move(caller)) {}

const std::shared_ptr<Team>& Job::shared_team() const {
  const std::scoped_lock lock(team_mutex_);
  if (team_) return team_;
  const Stopwatch waiting;
  team_ = service_.team.await(caller_);
  discounted_ += waiting.seconds();
  return team_;
}

std::shared_ptr<Team> Job::team_so_far() const {
  const std::scoped_lock lock(team_mutex_);
  return team_;
}

Cluster& Job::cluster() const { return team().cluster; }

void Job::begin(const std::string& activity, Range stretch, Index total) {
  if (stages_ > 0) return;
  activity_ = activity;
  part_fraction_ = static_cast<double>(stretch.size()) / static_cast<double>(total);
  first_fraction_ = static_cast<double>(stretch.begin) / static_cast<double>(total);
  report(0);
}

void Job::receive_parts(const std::string& activity, Index bytes,
                        const std::function<void(std::string_view part)>& take) {
  KeptParts* const kept = derivation.parts.get();
  if (!caller_.parts && !derivation.remaking)
    throw Error("this request needs parts, and its caller cannot send any");
  const Charge charge = team().residency.charge(activity, lesser(bytes, PartInbox::most_bytes),
                                                "try again when other requests have ended");
  for (Index done = 0; done < bytes;) {
    const bool is_known = kept != nullptr && parts_read_ < kept->count();
    const std::string part = is_known ? kept->read(parts_read_) : caller_.parts->take(bytes - done);
    if (kept != nullptr && !is_known && !kept->add(part))
      warn(
          "the server has no room in its --scratch for a copy of this upload, which will be lost "
          "with the team");
    ++parts_read_;
    begin(activity, {done, done + std::ssize(part)}, bytes);
    take(part);
    done += std::ssize(part);
  }
}

void Job::require_owner(const std::string& action) const {
  if (caller_.user.is_guest)
    throw Error("access denied: a guest may not " + action + "; ask whoever started the service",
                Fault::unreachable);
}

void Job::charge(const std::string& what, Index bytes, const std::string& remedy) {
  keep_until_answered(team().residency.charge(what, bytes, remedy));
}

void Job::warn(const std::string& warning) {
  std::string shown = without_secrets(warning);
  if (std::ranges::count(warnings_, shown) == 0) warnings_.push_back(std::move(shown));
}

std::vector<Bytes> Job::run_order(std::vector<StepOrder> order) {
  return cluster().run(
      std::move(order), caller_.cancelled, [this](double fraction) { report(fraction); },
      bytes_read);
}

void Job::report(double fraction_of_part) {
  constexpr double interval_s = 0.1;
  if (since_report_.seconds() < interval_s || !caller_.progress) return;
  since_report_.restart();
  caller_.progress(activity_, first_fraction_ + fraction_of_part * part_fraction_);
}

}  // namespace teravox
