// teravox-server: rank 0 is the server and every other rank a processing client. Without a
// launcher, the clients are threads of this process. --join-file and --join part the two roles.

#include <fmt/format.h>

#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <optional>
#include <thread>

#include "common/base/text.hpp"
#include "common/host/memory.hpp"
#include "common/host/output_file.hpp"
#include "common/host/termination_watch.hpp"
#include "common/joining/joining.hpp"
#include "common/transport/archive.hpp"
#include "common/transport/in_process.hpp"
#include "common/transport/launcher.hpp"
#include "common/transport/mpi.hpp"
#include "gpu_client/runtime/device_choice.hpp"
#include "server/log.hpp"
#include "server/program_options.hpp"
#include "server/url_file.hpp"

namespace teravox {
namespace {

struct Program : ProgramOptions {
  Launch launch;

  void tell_parent(const std::string& line) const {
    // If this fails the parent has gone, and the lifeline ends the service.
    ::send(settings.lifeline, (line + '\n').data(), line.size() + 1, MSG_NOSIGNAL);
  }

  /// Without a transport, the server's clients come as teams.
  void serve(Transport* transport) const {
    if (!is_private()) start_logging();
    if (!is_private() && !launch.warning.empty()) log_warning(launch.warning);
    if (transport != nullptr && shape.clients != 0 && shape.clients != transport->clients())
      log_warning(
          "--clients is ignored under a launcher, where each rank but the first is a client");
    std::optional<UrlFile> owner_file;
    std::optional<UrlFile> guest_file;
    std::optional<UrlFile> teams_file;
    if (!url_file.empty()) owner_file.emplace(url_file);
    if (!guest_url_file.empty()) guest_file.emplace(guest_url_file);
    if (!join_file.empty()) teams_file.emplace(join_file);
    const auto announce = [&](const ServiceUrls& urls) {
      if (teams_file && urls.join) teams_file->write(*urls.join);
      if (guest_file) guest_file->write(urls.guest);
      if (is_private()) return tell_parent(urls.owner.text());
      if (owner_file) return owner_file->write(urls.owner);
      std::cout << urls.owner.text() << '\n' << std::flush;
    };
    transport != nullptr ? run_server(*transport, settings, announce)
                         : run_server_for_teams(settings, announce);
  }

  [[nodiscard]] std::unique_ptr<Uplink> join_with(const std::vector<int>& nodes) const {
    return join_server(locate_service(join, "--join"), nodes);
  }

  /// Stands in for the server among clients that are threads, until the real one stops them.
  void relay(Transport& transport) const {
    const TerminationWatch watch([&] { transport.send(server_rank, {MessageKind::stop}); });
    const std::unique_ptr<Uplink> uplink = join_with(transport.nodes());
    uplink->start([&](int rank, Message message) {
      const bool is_last = message.kind == MessageKind::stop && rank == transport.clients();
      transport.send(rank, std::move(message));
      if (is_last) transport.send(server_rank, {MessageKind::wake});
    });
    for (Message next = transport.receive(true); next.kind != MessageKind::wake;
         next = transport.receive(true)) {
      next.source = std::max(next.source, rank_of_client(0));
      uplink->send(std::move(next));
    }
  }

  [[nodiscard]] int threads_at(NodePlace place) const {
    return shape.threads > 0 ? shape.threads : std::max(1, usable_cores() / place.sharing_cores);
  }

  void be_client(Transport& transport, NodePlace place) const {
    run_processing_client(transport, threads_at(place),
                          choose_device(shape.backend, place.index, shape.memory_limit > 0));
  }

  void run_as_threads() const {
    start_worker_threads(usable_cores());
    const int clients = shape.clients > 0 ? shape.clients : default_client_count(shape.backend);
    const auto transports = make_in_process_transports(clients, shape.ranks_per_node);
    const auto client_thread = [&](int client) {
      Transport& own = *transports[rank_of_client(client)];
      try {
        be_client(own, {client, clients});
      } catch (...) {
        own.send(server_rank, {MessageKind::lost, 0, pack(std::string(current_error().what()))});
      }
    };
    std::vector<std::jthread> threads;
    try {
      for (int client = 0; client < clients; ++client) threads.emplace_back(client_thread, client);
      join.empty() ? serve(transports[server_rank].get()) : relay(*transports[server_rank]);
    } catch (...) {
      // The clients that did start must end before they can be joined.
      for (int client = 0; client < clients; ++client)
        transports[server_rank]->send(rank_of_client(client), {MessageKind::stop});
      throw;
    }
  }

  [[nodiscard]] MpiRank join_peers() const {
    if (join.empty()) return join_mpi_job(shape.ranks_per_node, settings.patience_s);
    return join_mpi_team(shape.ranks_per_node,
                         [this](const auto& nodes) { return join_with(nodes); });
  }

  void run() {
    if (!is_private()) launch = find_launch();
    if (!join_file.empty()) {
      if (!launch.proof_of_peers.empty())
        throw usage_error("a server with --join-file is one process; start it without a launcher");
      start_worker_threads(usable_cores());
      return serve(nullptr);
    }
    const MpiRank rank = launch.may_have_peers ? join_peers() : MpiRank{};
    if (!rank.transport) {
      launch.refuse_to_run_alone();
      run_as_threads();
    } else if (rank.transport->rank() == server_rank) {
      start_worker_threads(usable_cores());
      serve(rank.transport.get());
    } else {
      start_worker_threads(threads_at(rank.place));
      const TerminationWatch watch(
          [&rank] { rank.transport->send(server_rank, {MessageKind::stop}); });
      be_client(*rank.transport, rank.place);
    }
  }
};

}  // namespace
}  // namespace teravox

int main(int argc, char** argv) {
  using namespace teravox;
  keep_freed_memory();
  report_oversized_files_as_errors();
  // The log's reader may go, as `tee` or `less` does, and the service must outlive it.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  Program program;
  try {
    if (!program.parse(argc, argv)) return 0;
    apply_vector_target_setting();
    program.run();
    return 0;
  } catch (...) {
    const Error error = current_error();
    const std::string message = printable(error.what());
    if (program.is_private()) {
      program.tell_parent(
          fmt::format("{}{} {}", private_service_failure, exit_status(error.fault()), message));
    } else {
      std::cerr << "teravox-server: " << message << '\n';
    }
    return exit_status(error.fault());
  }
}
