// One request, as the operation that serves it sees it.
#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "common/astro/sky_frames.hpp"
#include "common/base/stopwatch.hpp"
#include "common/transport/order_body.hpp"
#include "server/network/users.hpp"
#include "server/teams/cluster.hpp"
#include "server/teams/working_memory.hpp"

namespace teravox {

class KeptParts;
class PartInbox;
class SharedAncestors;
class Placement;
struct CubeRecord;
struct Service;
struct Team;

/// Connects a job to the caller that made the request.
struct CallerLink {
  std::stop_token cancelled;
  /// This function must not block.
  std::function<void(const std::string& activity, double fraction)> progress;
  /// Waits while the caller is behind with earlier parts. Throws if the request is cancelled.
  std::function<void(std::string part)> send_part = nullptr;
  User user = {};
  std::shared_ptr<PartInbox> parts = nullptr;  ///< It is null if the caller cannot send any.
  bool outwaits = false;                       ///< The request waits for a team without any limit.
};

/// Collects what a recipe needs, in case the request turns out to make a derived cube.
struct Derivation {
  std::string request_type = {};
  std::string_view request_body = {};
  std::map<std::string, std::shared_ptr<const CubeRecord>> inputs = {};
  /// If a recipe is being run again, this is its cube.
  std::shared_ptr<const CubeRecord> remaking = nullptr;
  std::shared_ptr<Placement> made = nullptr;
  std::shared_ptr<SharedAncestors> ancestors =
      nullptr;             ///< The jobs that remake one cube share these.
  bool is_upload = false;  ///< The voxels come from the caller.
  /// Where teams may change, this keeps what the caller sends, so that it can be read again.
  std::shared_ptr<KeptParts> parts = nullptr;
  bool is_rerun = false;                  ///< An earlier job for this request lost its team.
  std::set<std::string> kept_names = {};  ///< This job or an earlier one gave cubes these names.
};

/// A job lives on its request's own thread, so an operation is plain sequential code.
class Job {
 public:
  /// Without a team, the job waits for one when it first needs it.
  Job(Service& service, CallerLink caller, std::shared_ptr<Team> team);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// A cube that the job made must be released while its team still exists.
  ~Job() {
    derivation.made = nullptr;
    derivation.ancestors = nullptr;
  }

  Derivation derivation;
  /// If this is set, the request's sky positions are in this frame, and not in their cube's.
  std::optional<SkyFrame> typed_frame;
  /// This is set once the request uses voxels, and says whether any of its cubes is streamed.
  std::optional<bool> is_streamed;
  Index bytes_read = 0;  ///< This counts the voxels that the clients have read from files for it.

  [[nodiscard]] Service& service() const { return service_; }
  [[nodiscard]] Team& team() const { return *shared_team(); }
  [[nodiscard]] const std::shared_ptr<Team>& shared_team() const;
  /// Returns null unless the job has its team already.
  [[nodiscard]] std::shared_ptr<Team> team_so_far() const;
  [[nodiscard]] Cluster& cluster() const;
  [[nodiscard]] const CallerLink& caller() const { return caller_; }

  /// Runs a step on every client, and returns their results in order.
  template <class Step>
  std::vector<typename Step::Result> run(const Step& step) {
    return unpacked<Step>(run_order({{Step::name, pack(step), caller_.user.id}}));
  }

  /// This is like run(), but each client gets its own step from `step_for(client)`.
  template <class StepFor>
  auto run_each(StepFor step_for) {
    using Step = decltype(step_for(0));
    std::vector<StepOrder> order;
    order.reserve(static_cast<std::size_t>(cluster().clients()));
    for (int client = 0; client < cluster().clients(); ++client) {
      Step step = step_for(client);
      order.push_back(order_with_room(step, caller_.user.id));
    }
    return unpacked<Step>(run_order(std::move(order)));
  }

  template <class Step>
  typename Step::Result merged(const Step& step) {
    typename Step::Result total{};
    for (const auto& result : run(step)) total.merge(result);
    return total;
  }

  /// Tells the caller's progress bar that the next steps do `stretch` out of an activity's `total`.
  void begin(const std::string& activity, Range stretch, Index total);
  void begin(const std::string& activity, Index part = 0, Index parts = 1) {
    begin(activity, Range{part, part + 1}, parts);
  }

  /// While this lives, the progress bar stays within the part that was begun last.
  class Stage {
   public:
    explicit Stage(Job& job) : job_(job) { ++job.stages_; }
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;
    ~Stage() { --job_.stages_; }

   private:
    Job& job_;
  };

  /// Receives this many bytes from the caller, and calls `take(part)` for each part in turn.
  void receive_parts(const std::string& activity, Index bytes,
                     const std::function<void(std::string_view part)>& take);

  /// Throws for a guest. `action` completes "a guest may not".
  void require_owner(const std::string& action) const;

  /// Keeps counting memory until the reply has been made, which copies a large result.
  void keep_until_answered(Charge charge) { charges_.push_back(std::move(charge)); }

  /// Counts working memory until then. Throws, ending with `remedy`, if it does not fit.
  void charge(const std::string& what, Index bytes, const std::string& remedy);

  void warn(const std::string& warning);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// Leaves time spent on loading out of the time that the reply reports.
  void discount(double seconds) { discounted_ += seconds; }
  [[nodiscard]] double seconds() const { return stopwatch_.seconds() - discounted_; }

 private:
  template <class Step>
  static std::vector<typename Step::Result> unpacked(std::vector<Bytes> answers) {
    std::vector<typename Step::Result> results;
    results.reserve(answers.size());
    for (Bytes& bytes : answers)
      results.push_back(unpack<typename Step::Result>(Bytes(std::move(bytes))));
    return results;
  }
  std::vector<Bytes> run_order(std::vector<StepOrder> order);
  void report(double fraction_of_part);

  Service& service_;
  mutable std::mutex team_mutex_;
  mutable std::shared_ptr<Team> team_;
  CallerLink caller_;
  std::string activity_ = "working";
  int stages_ = 0;
  double first_fraction_ = 0;
  double part_fraction_ = 1;
  Stopwatch since_report_;
  std::vector<std::string> warnings_;
  std::vector<Charge> charges_;
  Stopwatch stopwatch_;
  mutable double discounted_ = 0;
  Index parts_read_ = 0;
};

}  // namespace teravox
