// Decides whether a cube fits, before anything is allocated for it.
#pragma once

#include <optional>
#include <vector>

#include "common/geometry/partition.hpp"
#include "common/steps/housekeeping.hpp"
#include "common/steps/step.hpp"

namespace teravox {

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
