// status, close and shutdown.

#include "common/base/text.hpp"
#include "common/protocol/framing.hpp"
#include "common/protocol/machine_figures.hpp"
#include "common/protocol/operations/close.pb.h"
#include "common/protocol/operations/shutdown.pb.h"
#include "common/protocol/operations/status.pb.h"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

void describe_cubes(const Job& job, wire::StatusReply& reply) {
  const std::vector<CubeRegistry::Record> records = job.service().cubes.named_cubes();
  const std::set named(records.begin(), records.end());
  const auto add_row = [&](const CubeRegistry::Record& record, const Box& box, Index bytes,
                           const char* storage) {
    wire::StatusReply::Cube& row = *reply.add_cubes();
    const bool is_closed = record->is_derived() && !named.contains(record);
    row.set_name(job.service().roots.shorten(record->key()) + (is_closed ? " (closed)" : ""));
    row.set_bytes(bytes);
    row.set_storage(storage);
    row.set_lineage(record->lineage);
    for (const int axis : memory_order) row.add_shape(box.shape()[axis]);
  };
  for (const auto& cube : job.team().residency.list()) {
    reply.set_memory_used(reply.memory_used() + cube->bytes_needed());
    if (!cube->sources)
      add_row(cube->record(), cube->loaded(), cube->bytes(),
              storage_name(cube->storage().is_streamed()));
  }
  for (const CubeRegistry::Record& record : records) {
    if (record->formula) add_row(record, record->metadata.box, 0, "on demand");
  }
}

wire::StatusReply status(Job& job, const wire::StatusRequest& /*request*/) {
  Service& service = job.service();
  wire::StatusReply reply;
  reply.set_software(software_version());
  reply.set_memory_limit(job.team().residency.memory_limit());
  service.users.describe(reply);
  *reply.mutable_machine() = to_wire(job.team().machine.get());
  for (const ClientDescription& client : job.team().clients) {
    wire::StatusReply::Client& row = *reply.add_clients();
    row.set_host(client.host);
    row.set_device(client.device);
    row.set_free_bytes_at_start(client.free_bytes.on_device);
  }
  describe_cubes(job, reply);
  return reply;
}

/// The file may be gone by now, so the name that status shows is tried before the disk is.
std::string real_path_of(const Job& job, const std::string& name) {
  if (name.starts_with('@')) return derived_key(job, name);
  const Service& service = job.service();
  for (const auto& cube : job.team().residency.list()) {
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
const OperationRegistration close_registration(close_cube);
const OperationRegistration shutdown_registration(shut_down);

}  // namespace
}  // namespace teravox
