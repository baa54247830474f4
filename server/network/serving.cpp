#include "server/network/serving.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/protocol/framing.hpp"
#include "server/cubes/cube_record.hpp"
#include "server/log.hpp"
#include "server/network/kept_parts.hpp"
#include "server/network/part_inbox.hpp"
#include "server/network/part_outbox.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

/// "Stats" for teravox.wire.StatsRequest.
std::string short_name(const std::string& type) {
  std::string name = printable(type.substr(type.rfind('.') + 1, 80));
  if (name.ends_with("Request")) name.resize(name.size() - std::string_view("Request").size());
  return name;
}

wire::Reply run_job(Job& job, const Operation& operation, const std::string& body) {
  for (const std::string& warning : job.service().standing_warnings) job.warn(warning);
  wire::Reply reply;
  reply.set_body(operation.handle(job, body));
  reply.set_seconds(job.seconds());
  std::shared_ptr<Team> team = job.team_so_far();
  if (team) ++job.service().counts.answers_of_teams;
  if (!team) team = job.service().team.get();
  if (team) {
    reply.set_backend(team->backend());
    reply.set_clients(static_cast<std::uint32_t>(team->cluster.clients()));
  }
  if (job.is_streamed) reply.set_storage(storage_name(*job.is_streamed));
  reply.set_bytes_read(job.bytes_read);
  for (const std::string& warning : job.warnings()) reply.add_warnings(warning);
  return reply;
}

/// Returns what the next job for a request needs of the last. A name must still mean the cube that
/// it did, since the request itself may have given it to another. A file is opened anew.
Derivation carried_over(const Derivation& last) {
  Derivation next{
      .inputs = last.inputs, .parts = last.parts, .is_rerun = true, .kept_names = last.kept_names};
  std::erase_if(next.inputs, [](const auto& input) { return !input.second->is_derived(); });
  return next;
}

wire::Reply run_on_any_team(Service& service, const Operation& operation, const std::string& body,
                            CallerLink caller) {
  PartOutbox parts(caller.send_part);
  caller.send_part = [&parts](std::string part) { parts.add(std::move(part)); };
  Derivation derivation{.parts = std::make_shared<KeptParts>(service.parts_file, service.scratch)};
  for (int losses = 0;; parts.start_again()) {
    std::shared_ptr<void> turn;
    if (losses > 0) {
      static_cast<void>(service.team.await(caller));
      turn = service.team.take_turn(caller.cancelled);
    }
    Job job(service, caller, nullptr);
    job.derivation = derivation;
    try {
      wire::Reply reply = run_job(job, operation, body);
      turn = nullptr;
      parts.finish();
      return reply;
    } catch (const Error& error) {
      const std::shared_ptr<Team> team = job.team_so_far();
      if (error.fault() != Fault::unreachable || !team || !team->cluster.is_abandoned() ||
          service.ending.stop_requested())
        throw;
      if (!team->is_replaced && ++losses == 2)
        throw Error(
            "two teams were lost while they ran this request, so it is not run again; the server's "
            "log says how they ended",
            Fault::unreachable);
      derivation = carried_over(job.derivation);
      ++service.counts.reruns;
    }
  }
}

/// Gives the real cause where a request has failed because the service is ending.
Error cause_of(const Error& error, Service& service, const std::shared_ptr<Team>& only_team) {
  if (const auto fatal = only_team ? only_team->cluster.fatal_error() : std::nullopt) return *fatal;
  return service.ending.stop_requested() ? Error("the service was shut down", Fault::unreachable)
                                         : error;
}

}  // namespace

wire::ServiceMessage serve(Service& service, const wire::Request& request, CallerLink caller) {
  const std::string entry =
      fmt::format("user {} ({}{}) {}", caller.user.id, caller.user.is_guest ? "guest, " : "",
                  caller.user.address, short_name(request.type()));
  const std::shared_ptr<Team> only_team = service.team.may_change() ? nullptr : service.team.get();
  const std::shared_ptr<PartInbox> parts = caller.parts;
  caller.outwaits = request.outwaits();
  wire::ServiceMessage message;
  message.set_id(request.id());
  // A name that the caller made up must not become a label of the metrics.
  std::string name = "Unknown";
  const Stopwatch stopwatch;
  try {
    const Operation& operation = find_operation(request.type());
    name = short_name(request.type());
    Users::Work work(service.users, caller.user.id, name, operation.purpose == Purpose::work);
    caller.progress = [&work, tell = caller.progress](const std::string& activity,
                                                      double fraction) {
      work.report(activity, fraction);
      tell(activity, fraction);
    };
    if (only_team) {
      Job job(service, std::move(caller), only_team);
      *message.mutable_reply() = run_job(job, operation, request.body());
    } else {
      *message.mutable_reply() =
          run_on_any_team(service, operation, request.body(), std::move(caller));
    }
    log_info(fmt::format("{} in {:.3f} s", entry, message.reply().seconds()));
    service.counts.add_request(name, std::nullopt, stopwatch.seconds());
  } catch (...) {
    const Error error = cause_of(parts->fault().value_or(current_error()), service, only_team);
    *message.mutable_failure() = to_failure(error);
    message.mutable_failure()->set_service_goes_on(
        !service.ending.stop_requested() && !(only_team && only_team->cluster.fatal_error()));
    log_info(fmt::format("{} failed: {}", entry, error.what()));
    service.counts.add_request(name, error.fault(), stopwatch.seconds());
  }
  return message;
}

}  // namespace teravox
