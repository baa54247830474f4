#include "server/teams/memory_budget.hpp"

#include <algorithm>
#include <map>

namespace teravox {

Index memory_to_stream_in(const std::vector<ClientDescription>& clients, Index limit) {
  std::map<std::pair<std::string, std::string>, Index> pools;
  for (const ClientDescription& client : clients)
    pools[{client.host, client.memory_pool}] = client.free_bytes.on_device;
  Index bytes = 0;
  for (const auto& [name, free] : pools) bytes += free;
  return limit > 0 ? lesser(limit, bytes) : bytes;
}

Storage streaming_sizes(const std::vector<ClientDescription>& clients, Index limit,
                        Storage storage) {
  const Index count = greater<Index>(1, std::ssize(clients));
  const Index voxels = memory_to_stream_in(clients, limit) / Index{sizeof(float)};
  storage.pin_voxels =
      clamped(greater(voxels / 48, Index{1} << 20) / count, Index{1} << 16, Index{1} << 24);
  storage.spare_voxels = greater(storage.pin_voxels, voxels / 12 / count);
  return storage;
}

std::optional<Shortfall> find_shortfall(const Partition& partition,
                                        const std::vector<Partition>& promised,
                                        const std::vector<ClientDescription>& clients,
                                        std::optional<Index> under_limit) {
  const Index total = partition.bytes_needed();
  if (under_limit && total > *under_limit)
    return Shortfall{total, std::max<Index>(0, *under_limit), "under --memory-limit"};

  std::map<std::pair<std::string, std::string>, Shortfall> pools;
  std::map<std::pair<std::string, std::string>, Index> taken;
  for (const Partition& shares : promised) {
    for (int index = 0; index < partition.clients(); ++index)
      taken[{clients[index].host, clients[index].memory_pool}] += shares.bytes_needed(index);
  }
  for (int index = 0; index < partition.clients(); ++index) {
    const ClientDescription& client = clients[index];
    const std::string where =
        (client.backend == "cpu" ? "on " : "on " + client.device + " of ") + client.host;
    Shortfall& pool = pools
                          .try_emplace({client.host, client.memory_pool},
                                       Shortfall{0, client.free_bytes.on_device, where})
                          .first->second;
    pool.needed += partition.bytes_needed(index);
    pool.available = std::clamp<Index>(
        client.free_bytes.on_device - taken[{client.host, client.memory_pool}], 0, pool.available);
  }
  for (const auto& [name, pool] : pools) {
    if (pool.needed > pool.available) return pool;
  }
  return std::nullopt;
}

}  // namespace teravox
