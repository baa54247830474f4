#include "tests/emulator/traffic.hpp"

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <vector>

namespace emulator {
namespace {

/// The addresses of each instruction of the measuring warp.
class Instructions {
 public:
  void note(const void* place) {
    const std::size_t index = made_.at(threadIdx.x % warp_size)++;
    all_.resize(std::max(all_.size(), index + 1));
    all_[index].push_back(reinterpret_cast<std::uintptr_t>(place));
  }
  [[nodiscard]] const std::vector<std::vector<std::uintptr_t>>& all() const { return all_; }

 private:
  std::array<std::size_t, warp_size> made_{};
  std::vector<std::vector<std::uintptr_t>> all_;
};

struct Meter {
  Traffic total;
  Instructions loads;
  Instructions atomics;
  std::set<std::uintptr_t> block_sectors;
};

Meter* meter = nullptr;

}  // namespace

Traffic traffic_of(const std::function<void()>& work) {
  static Meter measuring;
  meter = &(measuring = {});
  work();
  meter = nullptr;
  return measuring.total;
}

void note_load(const void* place, std::size_t bytes) {
  if (meter == nullptr) return;
  meter->loads.note(place);
  meter->block_sectors.insert(reinterpret_cast<std::uintptr_t>(place) / 32);
  meter->total.loaded_bytes += static_cast<double>(bytes);
}

void note_atomic(const void* place) {
  if (meter != nullptr) meter->atomics.note(place);
}

void end_of_warp() {
  if (meter == nullptr) return;
  Traffic& total = meter->total;
  for (const auto& addresses : meter->loads.all()) {
    std::set<std::uintptr_t> sectors;
    for (const std::uintptr_t address : addresses) sectors.insert(address / 32);
    ++total.loads;
    total.sectors += static_cast<double>(sectors.size());
  }
  for (const auto& addresses : meter->atomics.all()) {
    std::array<int, warp_size> banks{};
    for (const std::uintptr_t address : addresses) ++banks.at(address / 4 % warp_size);
    ++total.atomics;
    total.atomic_turns += std::ranges::max(banks);
  }
  meter->loads = meter->atomics = {};
}

void end_of_phase() {
  if (meter == nullptr) return;
  meter->total.block_sectors += static_cast<double>(meter->block_sectors.size());
  meter->block_sectors.clear();
}

}  // namespace emulator
