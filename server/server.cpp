#include "server/server.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <exception>

#include "common/base/text.hpp"
#include "common/host/identity.hpp"
#include "common/host/nameless_file.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/log.hpp"
#include "server/metrics/metrics_port.hpp"
#include "server/metrics/reports.hpp"
#include "server/network/greeting.hpp"
#include "server/network/listener.hpp"
#include "server/network/session.hpp"
#include "server/service.hpp"
#include "server/teams/digest.hpp"
#include "server/teams/join_port.hpp"
#include "server/teams/launching.hpp"

namespace teravox {
namespace {

RequestedCube named_cube(Job& job, const std::string& path) {
  wire::CubeRef reference;
  reference.set_path(path);
  return requested_cube(job, reference);
}

void load_first_cubes(Job& job, const ServerSettings& settings) {
  for (const std::string& path : settings.cubes) {
    const PlacedCube placed = place(job, named_cube(job, path));
    prepare_bricks(job, *placed.cube);
    log_info(fmt::format("loaded {}: {} voxels", path, shape_text(placed.box.shape())));
  }
}

void wait_for_the_end(Service& service, double idle_timeout_s) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  service.users.restart_idle_time();
  while (!service.ending.stop_requested()) {
    const double left_s = idle_timeout_s > 0 ? idle_timeout_s - service.users.idle_seconds() : 3600;
    if (left_s <= 0) {
      log_info("idle for longer than --idle-timeout");
      service.ending.request_stop();
    }
    never.wait_for(lock, service.ending.get_token(),
                   std::chrono::duration<double>(std::min(left_s, 3600.0)), [] { return false; });
  }
}

/// What a server has, wherever its clients come from.
class Server {
 public:
  /// Binds its ports at once, so that one in use is reported before any cube is loaded.
  Server(const ServerSettings& settings, const std::stop_source& ending)
      : service{Roots(settings.roots), OutputRoot(settings.output_root), ending},
        settings_(settings),
        listener_(settings.address, settings.tls, ending, settings.lifeline) {
    service.patience_s = settings.patience_s;
    service.memory_limit = settings.memory_limit;
    service.scratch = settings.storage.scratch;
    if (!service.scratch.empty() && !nameless_file(service.scratch).is_open()) {
      throw Error("--scratch: cannot write in " + printable(service.scratch) + ": " + errno_text() +
                  "; name a folder that exists");
    }
    if (!settings.metrics_address) return;
    metrics_.emplace(*settings.metrics_address, [this] { return metrics_text(service); });
    log_info(fmt::format("metrics on http://{}/metrics", metrics_->address().text()));
  }

  [[nodiscard]] Residency::Rules rules() const {
    return {settings_.lifeline < 0, settings_.memory_limit, settings_.storage};
  }

  void open(const std::optional<ServiceUrl>& join_url,
            const std::function<void(const ServiceUrls&)>& ready) {
    const Address address = listener_.address();
    const Tokens tokens{make_token(), make_token()};
    ready({{address, tokens.owner, listener_.fingerprint()},
           {address, tokens.guest, listener_.fingerprint()},
           join_url});
    listener_.accept([this, tokens](std::shared_ptr<Channel> channel) {
      return std::make_unique<Session>(service, requests_, tokens, std::move(channel));
    });
    log_info("ready on " + address.text() + (listener_.fingerprint().empty() ? "" : ", with TLS"));
    if (listener_.is_loopback())
      log_info(fmt::format("from another machine, first run: ssh -L {}:{} {}", address.port,
                           address.text(), host_name()));
  }

  void serve_to_the_end() {
    wait_for_the_end(service, settings_.idle_timeout_s);
    log_info("shutting down");
    requests_.finish();
  }

  Service service;

 private:
  const ServerSettings& settings_;
  RequestThreads requests_;
  Listener listener_;
  std::optional<MetricsPort> metrics_;
};

void direct(Cluster& cluster, const ServerSettings& settings, const std::stop_source& ending,
            const std::function<void(const ServiceUrls&)>& ready) {
  Server server(settings, ending);
  Service& service = server.service;
  try {
    Job job(service, {ending.get_token(), nullptr},
            std::make_shared<Team>(cluster, server.rules()));
    describe_clients(job);
    for (const ClientDescription& client : job.team().clients) {
      if (settings.lifeline >= 0 && !client.warning.empty())
        service.standing_warnings.push_back(client.warning);
    }
    service.team.set(job.shared_team());
    load_first_cubes(job, settings);
  } catch (const Error&) {
    if (ending.stop_requested()) return;
    throw;
  }
  server.open(std::nullopt, ready);
  server.serve_to_the_end();
}

}  // namespace

void run_server(Transport& transport, const ServerSettings& settings,
                const std::function<void(const ServiceUrls&)>& ready) {
  Cluster cluster(transport);
  std::stop_source ending;
  std::exception_ptr failure;
  std::thread director([&] {
    try {
      direct(cluster, settings, ending, ready);
    } catch (...) {
      failure = std::current_exception();
    }
    cluster.stop();
  });
  // If the transport itself fails, the unjoined thread ends the process, and with it the job.
  cluster.receive_answers([&ending] { ending.request_stop(); });
  director.join();
  if (const auto fatal = cluster.fatal_error()) throw Error(*fatal);
  if (failure) std::rethrow_exception(failure);
}

void run_server_for_teams(const ServerSettings& settings,
                          const std::function<void(const ServiceUrls&)>& ready) {
  Server server(settings, std::stop_source());
  Service& service = server.service;
  service.team.wait_s = settings.joining.team_wait_s;
  // A cube that cannot be read is reported now, and not to each team.
  Job checking(service, {service.ending.get_token(), nullptr}, nullptr);
  for (const std::string& path : settings.cubes) named_cube(checking, path);
  // This is joined after the port has told the teams to end, so that they can end by themselves.
  std::jthread launching;
  JoinPort port(service,
                {settings.joining.address.value_or(Address{settings.address.host, 0}), settings.tls,
                 server.rules(), [&settings](Job& job) { load_first_cubes(job, settings); }});
  server.open(port.url(), ready);
  log_info("teams join on " + port.url().address.text());
  if (!settings.joining.launch.empty())
    launching = std::jthread(
        [&] { keep_launching(service, settings.joining.launch, service.ending.get_token()); });
  server.serve_to_the_end();
}

}  // namespace teravox
