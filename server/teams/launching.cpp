#include "server/teams/launching.hpp"

#include <fmt/format.h>

#include <cmath>
#include <thread>

#include "common/host/shell_command.hpp"
#include "server/log.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

constexpr double first_delay_s = 0.5;
constexpr double longest_delay_s = 60;
/// A team that is lost sooner, and has answered no request, counts as a failed launch.
constexpr double least_team_life_s = 60;

double doubled(double seconds, int times, double most) {
  return lesser(most, std::ldexp(seconds, lesser(times, 30)));
}

/// Returns why no team has come, or "" once one has. A command that ends well may have left a job
/// in a queue, so the wait for that grows with each failure.
std::string await_launch(const TeamSlot& team, const ShellCommand& command, Index generation,
                         int failures, const std::stop_token& stop) {
  const double patience_s = doubled(team.wait_s, failures, greater(3600.0, team.wait_s));
  for (Stopwatch since_its_end; !stop.stop_requested();) {
    if (team.await(true, 0.05, stop) || team.with_generation().second != generation) break;
    const std::optional<int> status = command.status();
    if (!status) since_its_end.restart();
    if (status.value_or(0) != 0) return fmt::format("it ended with status {}", *status);
    if (since_its_end.seconds() > patience_s)
      return fmt::format("no team joined within {:g} s of its end", patience_s);
  }
  return "";
}

/// A team that has been told to stop should have the time to end with status 0.
void let_end(const ShellCommand& command) {
  for (const Stopwatch parting; !command.status() && parting.seconds() < 2;)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

}  // namespace

void keep_launching(Service& service, const std::string& command, const std::stop_token& stop) {
  const TeamSlot& team = service.team;
  const auto await_loss = [&] {
    while (!team.await(false, 3600, stop) && !stop.stop_requested()) {
    }
  };
  int failures = 0;
  for (await_loss(); !stop.stop_requested(); await_loss()) {
    std::string fault;
    try {
      log_info("launching a team");
      ++service.counts.launches;
      const Index generation = team.with_generation().second;
      const Index answers = service.counts.answers_of_teams;
      const ShellCommand launched(command);
      fault = await_launch(team, launched, generation, failures, stop);
      const Stopwatch life;
      if (fault.empty()) await_loss();
      if (fault.empty() && life.seconds() < least_team_life_s &&
          service.counts.answers_of_teams == answers && !stop.stop_requested())
        fault = "its team was lost before it had answered anything";
      if (team.with_generation().second != generation) let_end(launched);
    } catch (...) {
      fault = current_error().what();
    }
    if (fault.empty()) {
      failures = 0;
      continue;
    }
    ++service.counts.failed_launches;
    const double delay_s = doubled(first_delay_s, failures++, longest_delay_s);
    log_warning(fmt::format("--launch failed: {}; trying again in {:g} s", fault, delay_s));
    team.await(true, delay_s, stop);
  }
}

}  // namespace teravox
