// teravox-server: rank 0 is the server and every other rank a processing client. Without a
// launcher, the clients are threads of this process.

#include <fmt/core.h>

#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <thread>

#include "common/base/text.hpp"
#include "common/host/memory.hpp"
#include "common/host/output_file.hpp"
#include "common/host/termination_watch.hpp"
#include "common/options/service_shape.hpp"
#include "common/transport/in_process.hpp"
#include "common/transport/mpi.hpp"
#include "gpu_client/runtime/device_choice.hpp"
#include "server/log.hpp"
#include "server/server.hpp"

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
  std::map<std::string, std::string> announced;  ///< The URL in each file.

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
  }

  /// False if there is nothing more to do.
  bool parse(int argc, char** argv) {
    CommandLine command_line(
        "teravox-server", "Holds FITS cubes in memory and answers teravox.",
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
    if (!guest_url_file.empty() && guest_url_file == url_file)
      throw usage_error("--guest-url-file must differ from --url-file");
    settings.tls.on_loopback = settings.tls.on_loopback || !settings.tls.key_file.empty();
    settings.memory_limit = shape.memory_limit;
    settings.output_root = shape.output_root;
    if (settings.roots.empty() && !is_private()) settings.roots = {"."};
    return true;
  }

  void tell_parent(const std::string& line) const {
    // If this fails the parent has gone, and the lifeline ends the service.
    ::send(settings.lifeline, (line + '\n').data(), line.size() + 1, MSG_NOSIGNAL);
  }

  void write_url(const std::string& path, const ServiceUrl& url) {
    OutputFile file(path, true, 0600);
    file.write(url.text() + '\n');
    file.commit();
    announced[path] = url.text();
  }

  void announce(const ServiceUrls& urls) {
    const ServiceUrl& url = urls.owner;
    if (!guest_url_file.empty()) write_url(guest_url_file, urls.guest);
    if (is_private()) {
      tell_parent(url.text());
    } else if (url_file.empty()) {
      std::cout << url.text() << '\n' << std::flush;
    } else {
      write_url(url_file, url);
    }
  }

  /// Leaves a file alone if another service has taken it over.
  void withdraw_urls() const {
    for (const auto& [path, url] : announced) {
      std::string held;
      std::ifstream(path) >> held;
      std::error_code ignored;
      if (held == url) std::filesystem::remove(path, ignored);
    }
  }

  void serve(Transport& transport) {
    if (!is_private()) start_logging();
    if (shape.clients != 0 && shape.clients != transport.clients()) {
      log_warning(
          "--clients is ignored under a launcher, where each rank but the first is a client");
    }
    try {
      run_server(transport, settings, [this](const ServiceUrls& urls) { announce(urls); });
    } catch (...) {
      withdraw_urls();
      throw;
    }
    withdraw_urls();
  }

  void be_client(Transport& transport, NodePlace place) const {
    const int threads =
        shape.threads > 0 ? shape.threads : std::max(1, usable_cores() / place.sharing_cores);
    run_processing_client(transport, threads, choose_device(shape.backend, place.index));
  }

  void run_as_threads() {
    const int clients = shape.clients > 0 ? shape.clients : default_client_count(shape.backend);
    const auto transports = make_in_process_transports(clients, shape.ranks_per_node);
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(clients));
    for (int client = 0; client < clients; ++client) {
      threads.emplace_back(
          [&, client] { be_client(*transports[rank_of_client(client)], {client, clients}); });
    }
    serve(*transports[server_rank]);
  }

  void run_as_rank() {
    const MpiRank rank = join_mpi_job(shape.ranks_per_node);
    if (rank.transport->rank() == server_rank) {
      serve(*rank.transport);
    } else {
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
  Program program;
  try {
    if (!program.parse(argc, argv)) return 0;
    apply_vector_target_setting();
    if (!program.is_private() && launched_with_peers()) {
      program.run_as_rank();
    } else {
      program.run_as_threads();
    }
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
