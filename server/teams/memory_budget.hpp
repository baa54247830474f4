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
  std::string where;  ///< Such as "on node7".
};

/// Clients that draw on the same memory are counted together. `under_limit` is what is left of
/// --memory-limit, if there is one.
/// `promised` boxes are still being filled, and count as taken in full.
std::optional<Shortfall> find_shortfall(const Partition& partition,
                                        const std::vector<Partition>& promised,
                                        const std::vector<ClientDescription>& clients,
                                        std::optional<Index> under_limit);

}  // namespace teravox
