// teravox status, metrics, close and shutdown

#include <fmt/format.h>

#include <iostream>

#include "common/base/text.hpp"
#include "common/geometry/box.hpp"
#include "common/protocol/operations/close.pb.h"
#include "common/protocol/operations/metrics.pb.h"
#include "common/protocol/operations/shutdown.pb.h"
#include "common/protocol/operations/status.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

void report_use(const wire::StatusReply& status, Report& report) {
  const auto size = [](Index bytes) { return size_text(static_cast<double>(bytes)); };
  const bool is_limited = status.memory_limit() > 0;
  report.set("memory",
             Json::object({{"used", status.memory_used()},
                           {"limit", is_limited ? Json(status.memory_limit()) : Json()}}));
  report.line("memory", size(status.memory_used()) + " for cubes" +
                            (is_limited ? ", of " + size(status.memory_limit()) : ""));
  Json users = Json::list();
  for (const wire::StatusReply::User& user : status.users()) {
    users.add(Json::object({{"id", user.id()},
                            {"guest", user.is_guest()},
                            {"address", user.address()},
                            {"shared_view", Json::text_or_null(user.shared_view())}}));
    report.line(
        fmt::format("user {}", user.id()),
        fmt::format("{} from {}{}{}", user.is_guest() ? "guest" : "owner", user.address(),
                    user.shared_view().empty() ? "" : ", sharing the view ", user.shared_view()));
  }
  report.set("users", users);
  Json running = Json::list();
  for (const wire::StatusReply::Work& work : status.work()) {
    running.add(Json::object({{"user", work.user()},
                              {"request", work.request()},
                              {"activity", work.activity()},
                              {"fraction", work.fraction()},
                              {"seconds", work.seconds()}}));
    report.line(
        "running",
        fmt::format("{} for user {}, {:.1f} s{}", work.request(), work.user(), work.seconds(),
                    work.activity().empty()
                        ? ""
                        : fmt::format(", {} {:.0f}%", work.activity(), 100 * work.fraction())));
  }
  report.set("work", running);
  report.set("idle_seconds", status.idle_seconds());
  if (status.work().empty())
    report.line("running", fmt::format("nothing, for {:.0f} s", status.idle_seconds()));
}

class Status final : public Command {
 public:
  void declare(Options& options) override { service_.declare_running_only(options); }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
    const auto status = service_.call<wire::StatusReply>(wire::StatusRequest(), report);
    report.set("software", status.software());
    report.line("service", status.software());
    Json devices = Json::list();
    int index = 0;
    for (const wire::StatusReply::Client& client : status.clients()) {
      devices.add(Json::object({{"host", client.host()},
                                {"device", client.device()},
                                {"free_bytes_at_start", client.free_bytes_at_start()}}));
      report.line(fmt::format("client {}", index++), client.host() + ": " + client.device());
    }
    report.set("devices", devices);
    report.set("clients", status.clients_size());
    // A service of the first release has one team, and does not say so.
    const Index generation =
        status.clients().empty() ? status.generation() : greater<Index>(1, status.generation());
    report.set("generation", generation);
    if (status.clients().empty()) report.line("clients", "none; the service is waiting for a team");
    if (generation != 1) report.line("teams so far", count_text(generation));
    Json cubes = Json::list();
    for (const wire::StatusReply::Cube& cube : status.cubes()) {
      const std::string storage = cube.storage().empty() ? "resident" : cube.storage();
      cubes.add(Json::object({{"name", cube.name()},
                              {"bytes", cube.bytes()},
                              {"shape", Json::list(cube.shape())},
                              {"storage", storage}}));
      report.line("cube", fmt::format("{}: {} voxels, {}{}", cube.name(),
                                      shape_text({cube.shape(0), cube.shape(1), cube.shape(2)}),
                                      size_text(static_cast<double>(cube.bytes())),
                                      storage == "resident" ? "" : ", " + storage));
    }
    report.set("cubes", cubes);
    if (status.cubes().empty()) report.line("cubes", "none");
    report_use(status, report);
  }

 private:
  ServiceLink service_;
};

class Close final : public RequestCommand<wire::CloseRequest> {
  [[nodiscard]] bool needs_a_running_service() const override { return true; }

  void answer(const Invocation& /*invocation*/, Report& report) override {
    const auto closed = service_.call<wire::CloseReply>(request_, report);
    report.set("bytes", closed.bytes());
    report.line("freed", size_text(static_cast<double>(closed.bytes())));
  }
};

class Metrics final : public Command {
 public:
  void declare(Options& options) override { service_.declare_running_only(options); }

  void run(const Invocation& invocation) override {
    const auto metrics =
        service_.call<wire::MetricsReply>(wire::MetricsRequest(), invocation.report);
    invocation.report.set("text", metrics.text());
    if (invocation.wants_json) return;
    for (const std::string_view line : split(trimmed(metrics.text()), '\n'))
      std::cout << printable(line) << '\n';
  }

 private:
  ServiceLink service_;
};

class Shutdown final : public Command {
 public:
  void declare(Options& options) override { service_.declare_running_only(options); }

  void run(const Invocation& invocation) override {
    service_.call<wire::ShutdownReply>(wire::ShutdownRequest(), invocation.report);
    invocation.report.line("service", "shutting down");
  }

 private:
  ServiceLink service_;
};

const CommandRegistration<Status> status({900, "status",
                                          "A running service's clients, cubes, users and work",
                                          "teravox status --server run.url"});
const CommandRegistration<Metrics> metrics_command(
    {905, "metrics", "A running service's metrics, in Prometheus's text format",
     "teravox metrics --server run.url"});
const CommandRegistration<Close> close_cube({910, "close", "Free a cube in a running service",
                                             "teravox close cube.fits --server run.url"});
const CommandRegistration<Shutdown> shut_down({920, "shutdown", "End a running service",
                                               "teravox shutdown --server run.url"});

}  // namespace
}  // namespace teravox
