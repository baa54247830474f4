#include "server/server.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <exception>

#include "common/base/secrets.hpp"
#include "common/base/text.hpp"
#include "common/host/identity.hpp"
#include "common/host/nameless_file.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/log.hpp"
#include "server/network/listener.hpp"
#include "server/network/session.hpp"
#include "server/service.hpp"
#include "server/teams/digest.hpp"

namespace teravox {
namespace {

void prepare(Service& service, const ServerSettings& settings) {
  Job job(service, {service.ending.get_token(), nullptr}, service.team.get());
  std::vector<ClientDescription>& clients = job.team().clients;
  clients = job.run(DescribeStep{});
  for (std::size_t index = 0; index < clients.size(); ++index) {
    const ClientDescription& client = clients[index];
    log_info(fmt::format("client {} on {}: {}, {} free", index, client.host, client.device,
                         size_text(static_cast<double>(client.free_bytes.on_device))));
    if (client.is_pinned)
      log_warning(
          fmt::format("client {} is pinned to one core; give mpirun --bind-to none", index));
    if (client.warning.empty()) continue;
    log_warning(fmt::format("client {} on {}: {}", index, client.host, client.warning));
    if (settings.lifeline >= 0) service.standing_warnings.push_back(client.warning);
  }
  for (const std::string& path : settings.cubes) {
    wire::CubeRef reference;
    reference.set_path(path);
    const PlacedCube placed = place(job, requested_cube(job, reference));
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

void direct(Cluster& cluster, const ServerSettings& settings, const std::stop_source& ending,
            const std::function<void(const ServiceUrls&)>& ready) {
  Service service{Roots(settings.roots), OutputRoot(settings.output_root), ending};
  service.patience_s = settings.patience_s;
  service.team.set(std::make_shared<Team>(
      cluster, Residency::Rules{settings.lifeline < 0, settings.memory_limit, settings.storage}));
  if (const std::string& scratch = settings.storage.scratch;
      !scratch.empty() && !nameless_file(scratch).is_open()) {
    throw Error("--scratch: cannot write in " + printable(scratch) + ": " + errno_text() +
                "; name a folder that exists");
  }
  RequestThreads requests;
  Listener listener(settings.address, settings.tls, service.ending, settings.lifeline);
  try {
    prepare(service, settings);
  } catch (const Error&) {
    if (service.ending.stop_requested()) return;
    throw;
  }
  const Address address = listener.address();
  const Tokens tokens{make_token(), make_token()};
  keep_secret(tokens.owner);
  keep_secret(tokens.guest);
  ready({{address, tokens.owner, listener.fingerprint()},
         {address, tokens.guest, listener.fingerprint()}});
  listener.accept([&service, &requests, tokens](std::shared_ptr<Channel> channel) {
    return std::make_unique<Session>(service, requests, tokens, std::move(channel));
  });
  log_info("ready on " + address.text() + (listener.fingerprint().empty() ? "" : ", with TLS"));
  if (listener.is_loopback())
    log_info(fmt::format("from another machine, first run: ssh -L {}:{} {}", address.port,
                         address.text(), host_name()));
  wait_for_the_end(service, settings.idle_timeout_s);
  log_info("shutting down");
  requests.finish();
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

}  // namespace teravox
