#include "server/teams/team.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "server/log.hpp"

namespace teravox {

void describe_clients(Job& job) {
  std::vector<ClientDescription>& clients = job.team().clients;
  clients = job.run(DescribeStep{});
  for (std::size_t index = 0; index < clients.size(); ++index) {
    const ClientDescription& client = clients[index];
    log_info(fmt::format("client {} on {}: {}, {} free", index, client.host, client.device,
                         size_text(static_cast<double>(client.free_bytes.on_device))));
    if (client.is_pinned)
      log_warning(
          fmt::format("client {} is pinned to one core; give mpirun --bind-to none", index));
    if (!client.warning.empty())
      log_warning(fmt::format("client {} on {}: {}", index, client.host, client.warning));
  }
}

}  // namespace teravox
