// The clients, cubes, users and work of a service.

#include "common/protocol/framing.hpp"
#include "common/protocol/machine_figures.hpp"
#include "server/metrics/reports.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

void describe_cubes(const Service& service, Team* team, wire::StatusReply& reply) {
  const std::vector<CubeRegistry::Record> records = service.cubes.named_cubes();
  const std::set named(records.begin(), records.end());
  const auto add_row = [&](const CubeRegistry::Record& record, const Box& box, Index bytes,
                           const char* storage) {
    wire::StatusReply::Cube& row = *reply.add_cubes();
    const bool is_closed = record->is_derived() && !named.contains(record);
    row.set_name(service.roots.shorten(record->key()) + (is_closed ? " (closed)" : ""));
    row.set_bytes(bytes);
    row.set_storage(storage);
    row.set_lineage(record->lineage);
    for (const int axis : memory_order) row.add_shape(box.shape()[axis]);
  };
  std::set<CubeRegistry::Record> held;
  for (const auto& cube :
       team != nullptr ? team->residency.list() : std::vector<std::shared_ptr<Placement>>()) {
    held.insert(cube->record());
    reply.set_memory_used(reply.memory_used() + cube->bytes_needed());
    if (!cube->sources)
      add_row(cube->record(), cube->loaded(), cube->bytes(),
              storage_name(cube->storage().is_streamed()));
  }
  for (const CubeRegistry::Record& record : records) {
    if (record->formula || !held.contains(record))
      add_row(record, record->metadata.box, 0, record->formula ? "on demand" : "to be made again");
  }
}

}  // namespace

wire::StatusReply status_of(Service& service) {
  wire::StatusReply reply;
  reply.set_software(software_version());
  service.users.describe(reply);
  const auto [team, generation] = service.team.with_generation();
  reply.set_generation(generation);
  reply.set_memory_limit(team ? team->residency.memory_limit() : service.memory_limit);
  *reply.mutable_machine() = to_wire(team ? team->machine.get() : Machine());
  for (const ClientDescription& client : team ? team->clients : std::vector<ClientDescription>()) {
    wire::StatusReply::Client& row = *reply.add_clients();
    row.set_host(client.host);
    row.set_device(client.device);
    row.set_free_bytes_at_start(client.free_bytes.on_device);
  }
  describe_cubes(service, team.get(), reply);
  return reply;
}

}  // namespace teravox
