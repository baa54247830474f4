// Writes a service's figures in Prometheus's text format, version 0.0.4.

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "server/metrics/reports.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

class MetricsPage {
 public:
  void begin(const std::string& name, const char* type, const char* help) {
    name_ = name;
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  }
  /// Labels come only from the service's own words, so none needs escaping.
  void add(auto value, const std::string& labels = "", const char* suffix = "") {
    text +=
        fmt::format("{}{}{} {}\n", name_, suffix, labels.empty() ? "" : '{' + labels + '}', value);
  }
  void add_alone(const std::string& name, const char* help, Index value) {
    begin(name, name.ends_with("_total") ? "counter" : "gauge", help);
    add(value);
  }

  std::string text;

 private:
  std::string name_;
};

const char* outcome_name(std::optional<Fault> fault) {
  if (!fault) return "answered";
  if (fault == Fault::cancelled) return "cancelled";
  return fault == Fault::unreachable ? "failed" : "refused";
}

void add_request_metrics(const ServiceCounts& counts, MetricsPage& page) {
  const std::map<std::string, ServiceCounts::Requests> requests = counts.requests();
  page.begin("teravox_requests_total", "counter", "Requests that have ended.");
  for (const auto& [name, own] : requests) {
    std::map<std::string, Index> outcomes;
    for (const auto& [fault, count] : own.outcomes) outcomes[outcome_name(fault)] += count;
    for (const auto& [outcome, count] : outcomes)
      page.add(count, fmt::format(R"(request="{}",outcome="{}")", name, outcome));
  }
  page.begin("teravox_request_duration_seconds", "histogram",
             "From a request's arrival to its end, with any loading and waiting.");
  for (const auto& [name, own] : requests) {
    const std::string label = fmt::format(R"(request="{}")", name);
    for (std::size_t bound = 0; bound < own.within_bounds.size(); ++bound)
      page.add(own.within_bounds.at(bound),
               fmt::format(R"({},le="{}")", label, ServiceCounts::latency_bounds_s.at(bound)),
               "_bucket");
    page.add(own.count, label + R"(,le="+Inf")", "_bucket");
    page.add(own.seconds, label, "_sum");
    page.add(own.count, label, "_count");
  }
  page.add_alone("teravox_request_reruns_total",
                 "Times that a request was run again on a new team.", counts.reruns);
}

void add_cube_metrics(const wire::StatusReply& status, MetricsPage& page) {
  const std::array storages{"resident", "streamed", "on demand", "to be made again"};
  page.begin("teravox_cubes", "gauge", "Cubes that the service holds.");
  for (const std::string storage : storages)
    page.add(std::ranges::count(status.cubes(), storage, &wire::StatusReply::Cube::storage),
             fmt::format(R"(storage="{}")", storage));
  page.add_alone("teravox_cube_memory_bytes", "Memory that cubes take on all the clients.",
                 status.memory_used());
  page.add_alone("teravox_cube_memory_limit_bytes", "The --memory-limit, or 0.",
                 status.memory_limit());
}

void add_team_metrics(const wire::StatusReply& status, const ServiceCounts& counts,
                      MetricsPage& page) {
  page.add_alone("teravox_clients", "Processing clients, which is 0 without a team.",
                 status.clients_size());
  page.add_alone("teravox_teams_total", "Teams that the service has had.", status.generation());
  page.begin("teravox_teams_ended_total", "counter", "Teams that have gone.");
  page.add(counts.lost_teams.load(), R"(cause="lost")");
  page.add(counts.replaced_teams.load(), R"(cause="replaced")");
  page.add_alone("teravox_joins_refused_total", "Greetings on the join port that were refused.",
                 counts.refused_joins);
  page.add_alone("teravox_launches_total", "Times that the --launch command was run.",
                 counts.launches);
  page.add_alone("teravox_launches_failed_total", "Launches that brought no team of any use.",
                 counts.failed_launches);
}

void add_process_metrics(MetricsPage& page) {
  Index virtual_pages = 0;
  Index resident_pages = 0;
  std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages;
  page.add_alone("process_resident_memory_bytes", "Resident memory of the server's process.",
                 resident_pages * ::sysconf(_SC_PAGESIZE));
  std::error_code ignored;
  page.add_alone("process_open_fds", "Open descriptors of the server's process.",
                 std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {}));
}

}  // namespace

std::string metrics_text(Service& service) {
  const wire::StatusReply status = status_of(service);
  MetricsPage page;
  add_request_metrics(service.counts, page);
  page.add_alone("teravox_requests_running", "Requests that are at work, or waiting for a team.",
                 status.work_size());
  page.add_alone("teravox_users", "Open connections of users.", status.users_size());
  add_cube_metrics(status, page);
  add_team_metrics(status, service.counts, page);
  add_process_metrics(page);
  return page.text;
}

}  // namespace teravox
