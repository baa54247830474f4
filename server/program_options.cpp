#include "server/program_options.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/base/text.hpp"
#include "common/host/output_file.hpp"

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

Address read_address(const std::string& text) {
  if (const auto address = Address::parse(text)) return *address;
  throw usage_error("'" + text + "' is not HOST:PORT");
}

void declare_sharing(Options& options, ProgramOptions& program) {
  ServerSettings& settings = program.settings;
  options.value("--guest-url-file", "FILE",
                "Where to write a second URL, for colleagues who may not shut down or close the "
                "owner's cubes",
                store_text(program.guest_url_file));
  options.flag("--tls", settings.tls.on_loopback,
               "Encrypt on loopback too, as is always done beyond it");
  options.value("--tls-cert", "FILE", "A PEM certificate (default: a new one for this job)",
                store_text(settings.tls.certificate_file));
  options.value("--tls-key", "FILE", "Its key", store_text(settings.tls.key_file));
  options.value(
      "--idle-timeout", "TIME",
      "End the job after this long without work, such as 90s, 30m or 2h. A bare number is seconds",
      [&](const std::string& text) { settings.idle_timeout_s = read_duration(text); });
  options.value(
      "--client-timeout", "TIME",
      "A rank that is silent for this long ends the job, or its team (default 30s). Callers "
      "wait as long for the server",
      [&](const std::string& text) {
        settings.patience_s = read_duration(text);
        if (settings.patience_s < 1) throw usage_error("'" + text + "' is under a second");
      });
  options.value("--metrics-listen", "HOST:PORT",
                "Serve Prometheus's metrics there at /metrics, over HTTP and without a token",
                [&](const std::string& text) { settings.metrics_address = read_address(text); });
}

void declare_teams(Options& options, ProgramOptions& program) {
  ServerSettings::Joining& joining = program.settings.joining;
  options.heading("A server that outlives its clients");
  options.value("--join-file", "FILE",
                "Have no clients, and write here the URL by which teams of them join",
                store_text(program.join_file));
  options.value("--join-listen", "HOST:PORT",
                "Where they join (default: a free port on the host of --listen)",
                [&](const std::string& text) { joining.address = read_address(text); });
  options.value("--team-wait", "TIME", "How long a request waits for a team (default 60s)",
                [&](const std::string& text) { joining.team_wait_s = read_duration(text); });
  options.value("--launch", "COMMAND",
                "A shell command that starts a team, run whenever there is none",
                store_text(joining.launch));
  options.value("--join", "URL_OR_FILE", "Be a team of that server. Every rank is then a client",
                store_text(program.join));
}

/// An option that was given to the wrong one of the two programs would silently do nothing.
void check_roles(const ProgramOptions& program, const std::set<std::string>& given) {
  const auto is_for_clients = [](const std::string& name) {
    return is_among(name, {"--clients", "--threads", "--ranks-per-node", "--backend"});
  };
  for (const std::string& name : given) {
    if (!program.join.empty() && name != "--join" && !is_for_clients(name))
      throw usage_error((name == "cubes" ? "a cube" : name) +
                        " is for the server, and not for a team with --join");
    if (!program.join_file.empty() && is_for_clients(name))
      throw usage_error(
          name + " is for a team with --join, since a server with --join-file has no clients");
    if (program.join_file.empty() && is_among(name, {"--join-listen", "--team-wait", "--launch"}))
      throw usage_error(name + " needs --join-file");
  }
  for (const std::string& other : {program.url_file, program.guest_url_file}) {
    if (!program.join_file.empty() && !other.empty() && is_same_file(program.join_file, other))
      throw usage_error("--join-file must differ from --url-file and --guest-url-file");
  }
}

}  // namespace

bool ProgramOptions::parse(int argc, char** argv) {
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
                [this](const std::string& text) { settings.address = read_address(text); });
  declare_sharing(options, *this);
  shape.declare(options);
  declare_teams(options, *this);
  options.heading("");
  options.value("--private", "FD", "", [this](const std::string& text) {
    settings.lifeline = static_cast<int>(read_integer(text, 0, 1023));
  });
  if (!command_line.parse(argc, argv)) return false;
  check_roles(*this, command_line.given());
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

}  // namespace teravox
