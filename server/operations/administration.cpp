// status, metrics, close and shutdown.

#include "common/base/text.hpp"
#include "common/protocol/operations/close.pb.h"
#include "common/protocol/operations/metrics.pb.h"
#include "common/protocol/operations/shutdown.pb.h"
#include "common/protocol/operations/status.pb.h"
#include "server/metrics/reports.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

wire::StatusReply status(Job& job, const wire::StatusRequest& /*request*/) {
  return status_of(job.service());
}

wire::MetricsReply metrics(Job& job, const wire::MetricsRequest& /*request*/) {
  wire::MetricsReply reply;
  reply.set_text(metrics_text(job.service()));
  return reply;
}

/// The file may be gone by now, so the name that status shows is tried before the disk is.
std::string real_path_of(const Job& job, const std::string& name) {
  if (name.starts_with('@')) return derived_key(job, name);
  const Service& service = job.service();
  const std::shared_ptr<Team> team = service.team.get();
  for (const auto& cube :
       team ? team->residency.list() : std::vector<std::shared_ptr<Placement>>()) {
    const std::string& path = cube->record()->key();
    if (name == path || name == service.roots.shorten(path)) return path;
  }
  if (!service.roots.is_pattern(name)) return service.roots.resolve(name);
  const std::vector<MatchedFile> matched = service.roots.match(name);
  return matched.size() == 1 ? matched.front().path : service.roots.absolute(name);
}

wire::CloseReply close_cube(Job& job, const wire::CloseRequest& request) {
  const auto closed = job.service().cubes.close(job, real_path_of(job, request.path()));
  if (!closed)
    throw Error(printable(request.path()) +
                ": the service does not hold this cube; `teravox status` lists those it does");
  wire::CloseReply reply;
  reply.set_bytes(*closed);
  return reply;
}

wire::ShutdownReply shut_down(Job& job, const wire::ShutdownRequest& /*request*/) {
  job.require_owner("shut the service down");
  job.service().ending.request_stop();
  return {};
}

const OperationRegistration status_registration(status, Purpose::watching);
const OperationRegistration metrics_registration(metrics, Purpose::watching);
const OperationRegistration close_registration(close_cube);
const OperationRegistration shutdown_registration(shut_down);

}  // namespace
}  // namespace teravox
