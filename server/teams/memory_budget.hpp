// Decides whether a cube fits, before anything is allocated for it.
#pragma once

#include <optional>
#include <vector>

#include "common/geometry/partition.hpp"
#include "common/steps/housekeeping.hpp"
#include "common/steps/step.hpp"
#include "common/steps/storage.hpp"

namespace teravox {

/// Returns the memory of all the clients together, as it was at their start, or the limit if that
/// is less.
Index memory_to_stream_in(const std::vector<ClientDescription>& clients, Index limit);

/// Sets the sizes of pins and of spare memory. They are not counted toward the limit, so they stay
/// within the 15% or 100 MB by which a service may exceed it.
Storage streaming_sizes(const std::vector<ClientDescription>& clients, Index limit,
                        Storage storage);

struct Shortfall {
  Index needed = 0;
  Index available = 0;
  std::string where;  ///< This is a phrase such as "on node7".
};

/// Returns nothing if the cube fits. Clients that share memory are counted together. `under_limit`
/// is what is left of --memory-limit, if there is one. The `promised` cubes are still being filled,
/// and count at their full size.
std::optional<Shortfall> find_shortfall(const Partition& partition,
                                        const std::vector<Partition>& promised,
                                        const std::vector<ClientDescription>& clients,
                                        std::optional<Index> under_limit);

}  // namespace teravox
