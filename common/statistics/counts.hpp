// Counters that merge by addition: the bins of a histogram or of a radix pass.
#pragma once

#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

struct Counts {
  std::vector<Index> slots;

  void merge(const Counts& other) {
    if (slots.size() < other.slots.size()) slots.resize(other.slots.size());
    for (std::size_t slot = 0; slot < other.slots.size(); ++slot) slots[slot] += other.slots[slot];
  }
  friend bool operator==(const Counts&, const Counts&) = default;
};

}  // namespace teravox
