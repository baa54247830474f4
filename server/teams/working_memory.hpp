// Counts the memory that requests take beside the cubes, such as noise maps, frames and pairs.
#pragma once

#include <atomic>
#include <memory>

#include "common/base/host_device.hpp"

namespace teravox {

/// Some bytes are counted for as long as this lives.
using Charge = std::shared_ptr<const void>;

class WorkingMemory {
 public:
  /// This much does not count toward --memory-limit, so that a small limit still allows work.
  static constexpr Index free_bytes = 100'000'000;

  [[nodiscard]] Charge add(Index bytes) {
    *bytes_ += bytes;
    return {bytes_.get(), [all = bytes_, bytes](const void* /*counter*/) { *all -= bytes; }};
  }

  /// Returns what would count toward the limit if `more` were added.
  [[nodiscard]] Index counted(Index more = 0) const {
    return greater<Index>(0, *bytes_ + more - free_bytes);
  }

 private:
  std::shared_ptr<std::atomic<Index>> bytes_ = std::make_shared<std::atomic<Index>>(0);
};

}  // namespace teravox
