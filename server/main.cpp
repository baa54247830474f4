// teravox-server: rank 0 is the server and every other rank a processing client. Without a
// launcher, the clients are threads of this process.

#include <fmt/format.h>

#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <map>
#include <optional>
#include <thread>

#include "common/base/text.hpp"
#include "common/host/memory.hpp"
#include "common/host/output_file.hpp"
#include "common/host/termination_watch.hpp"
#include "common/options/service_shape.hpp"
#include "common/transport/archive.hpp"
#include "common/transport/in_process.hpp"
#include "common/transport/launcher.hpp"
#include "common/transport/mpi.hpp"
#include "gpu_client/runtime/device_choice.hpp"
#include "server/log.hpp"
#include "server/server.hpp"
#include "server/url_file.hpp"

namespace teravox {
namespace {

double read_duration(const std::string& text) {
  for (const auto& [unit, seconds] :
       std::map<std::string, double>{{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}}) {
    const auto number = text.ends_with(unit)
                            ? parse_number(text.substr(0, text.size() - unit.size()))
                            : std::nullopt;
    if (number && *number > 0) return *number * seconds;
  }
  throw usage_error("'" + text + "' is not a time such as 90s, 30m or 2h");
}

struct Program {
  ServerSettings settings;
  ServiceShape shape;
  std::string url_file;
  std::string guest_url_file;
  Launch launch;

  [[nodiscard]] bool is_private() const { return settings.lifeline >= 0; }

  void declare_sharing(Options& options) {
    options.value("--guest-url-file", "FILE",
                  "Where to write a second URL, for colleagues who may not shut down or close the "
                  "owner's cubes",
                  store_text(guest_url_file));
    options.flag("--tls", settings.tls.on_loopback,
                 "Encrypt on loopback too, as is always done beyond it");
    options.value("--tls-cert", "FILE", "A PEM certificate (default: a new one for this job)",
                  store_text(settings.tls.certificate_file));
    options.value("--tls-key", "FILE", "Its key", store_text(settings.tls.key_file));
    options.value(
        "--idle-timeout", "TIME",
        "End the job after this long without work, such as 90s, 30m or 2h. A bare number is "
        "seconds",
        [this](const std::string& text) { settings.idle_timeout_s = read_duration(text); });
    options.value("--client-timeout", "TIME",
                  "End the job if a rank is silent for this long (default 30s). Callers wait as "
                  "long for the server",
                  [this](const std::string& text) {
                    settings.patience_s = read_duration(text);
                    if (settings.patience_s < 1)
                      throw usage_error("'" + text + "' is under a second");
                  });
  }

  /// Returns false if there is nothing more to do.
  bool parse(int argc, char** argv) {
    CommandLine command_line(
        "teravox-server", "Holds cubes in memory and answers teravox.",
        "mpirun --bind-to none -np 5 teravox-server --root /data --url-file run.url");
    Options options = command_line.options();
    options.repeated("cubes", "CUBE", "Cubes to load before the service is ready", settings.cubes);
    options.repeated("--root", "FOLDER",
                     "A folder whose files may be read (default: the working directory). Relative "
                     "paths start at the first",
                     settings.roots);
    options.value("--url-file", "FILE",
                  "Where to write the URL when ready (default: standard output)",
                  store_text(url_file));
    options.value("--listen", "HOST:PORT", "Where to listen (default: loopback, a free port)",
                  [this](const std::string& text) {
                    const auto address = Address::parse(text);
                    if (!address) throw usage_error("'" + text + "' is not HOST:PORT");
                    settings.address = *address;
                  });
    declare_sharing(options);
    shape.declare(options);
    options.heading("");
    options.value("--private", "FD", "", [this](const std::string& text) {
      settings.lifeline = static_cast<int>(read_integer(text, 0, 1023));
    });
    if (!command_line.parse(argc, argv)) return false;
    if (settings.tls.certificate_file.empty() != settings.tls.key_file.empty())
      throw usage_error("--tls-cert and --tls-key go together");
    if (!guest_url_file.empty() && !url_file.empty() && is_same_file(guest_url_file, url_file))
      throw usage_error("--guest-url-file must differ from --url-file");
    settings.tls.on_loopback = settings.tls.on_loopback || !settings.tls.key_file.empty();
    settings.memory_limit = shape.memory_limit;
    settings.storage = shape.storage;
    settings.output_root = shape.output_root;
    if (settings.roots.empty() && !is_private()) settings.roots = {"."};
    return true;
  }

  void tell_parent(const std::string& line) const {
    // If this fails the parent has gone, and the lifeline ends the service.
    ::send(settings.lifeline, (line + '\n').data(), line.size() + 1, MSG_NOSIGNAL);
  }

  void serve(Transport& transport) const {
    if (!is_private()) start_logging();
    if (!is_private() && !launch.warning.empty()) log_warning(launch.warning);
    if (shape.clients != 0 && shape.clients != transport.clients())
      log_warning(
          "--clients is ignored under a launcher, where each rank but the first is a client");
    std::optional<UrlFile> owner_file;
    std::optional<UrlFile> guest_file;
    if (!url_file.empty()) owner_file.emplace(url_file);
    if (!guest_url_file.empty()) guest_file.emplace(guest_url_file);
    run_server(transport, settings, [&](const ServiceUrls& urls) {
      if (guest_file) guest_file->write(urls.guest);
      if (is_private()) return tell_parent(urls.owner.text());
      if (owner_file) return owner_file->write(urls.owner);
      std::cout << urls.owner.text() << '\n' << std::flush;
    });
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
      serve(*transports[server_rank]);
    } catch (...) {
      // The clients that did start must end before they can be joined.
      for (int client = 0; client < clients; ++client)
        transports[server_rank]->send(rank_of_client(client), {MessageKind::stop});
      throw;
    }
  }

  void run() {
    if (!is_private()) launch = find_launch();
    const MpiRank rank =
        launch.may_have_peers ? join_mpi_job(shape.ranks_per_node, settings.patience_s) : MpiRank{};
    if (!rank.transport) {
      launch.refuse_to_run_alone();
      run_as_threads();
    } else if (rank.transport->rank() == server_rank) {
      start_worker_threads(usable_cores());
      serve(*rank.transport);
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
