// teravox status, close and shutdown

#include <fmt/core.h>

#include "common/base/text.hpp"
#include "common/geometry/box.hpp"
#include "common/protocol/operations/close.pb.h"
#include "common/protocol/operations/shutdown.pb.h"
#include "common/protocol/operations/status.pb.h"
#include "viewer/cli/command.hpp"
#include "viewer/cli/service_link.hpp"

namespace teravox {
namespace {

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
      devices.add(Json::object({{"host", client.host()}, {"device", client.device()}}));
      report.line(fmt::format("client {}", index++), client.host() + ": " + client.device());
    }
    report.set("devices", devices);
    Json cubes = Json::list();
    for (const wire::StatusReply::Cube& cube : status.cubes()) {
      cubes.add(Json::object(
          {{"name", cube.name()}, {"bytes", cube.bytes()}, {"shape", Json::list(cube.shape())}}));
      report.line("cube", fmt::format("{}: {} voxels, {}", cube.name(),
                                      shape_text({cube.shape(0), cube.shape(1), cube.shape(2)}),
                                      size_text(static_cast<double>(cube.bytes()))));
    }
    report.set("cubes", cubes);
    if (status.cubes().empty()) report.line("cubes", "none");
  }

 private:
  ServiceLink service_;
};

class Close final : public Command {
 public:
  void declare(Options& options) override {
    options.value("cube", "CUBE", "A cube that the service holds",
                  store_text(*request_.mutable_path()));
    service_.declare_running_only(options);
  }

  void run(const Invocation& invocation) override {
    const auto closed = service_.call<wire::CloseReply>(request_, invocation.report);
    invocation.report.set("bytes", closed.bytes());
    invocation.report.line("freed", size_text(static_cast<double>(closed.bytes())));
  }

 private:
  wire::CloseRequest request_;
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

const CommandRegistration<Status> status({900, "status", "A running service's clients and cubes",
                                          "teravox status --server run.url"});
const CommandRegistration<Close> close_cube({910, "close", "Free a cube in a running service",
                                             "teravox close cube.fits --server run.url"});
const CommandRegistration<Shutdown> shut_down({920, "shutdown", "End a running service",
                                               "teravox shutdown --server run.url"});

}  // namespace
}  // namespace teravox
