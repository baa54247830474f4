#include "kernels/cpu/pair_counts.hpp"

#include <algorithm>

#include "common/statistics/sampling.hpp"

namespace teravox::cpu {
namespace {

constexpr int widest_half = 128;
/// With more doubt, too many vectors hold a value at the edge of a bin.
constexpr float most_doubt = 0.003F;
constexpr Index least_voxels_per_counter = 16;

std::vector<int> sorted_sample(const VoxelView& view, const Box& chunk, const Binning& binning) {
  constexpr Index samples = 1024;
  std::vector<int> slots;
  for (const Voxel voxel : sample_positions(chunk, samples, chunk)) {
    const float value = *view.at(voxel);
    if (!is_blank(value)) slots.push_back(binning.finder.slot_of(value, binning.thresholds.data()));
  }
  std::ranges::sort(slots);
  return slots;
}

}  // namespace

Counts PairCounts::folded(Counts counts) const {
  for (int place = -half; place <= half; ++place) {
    for (int other = -half; other <= half; ++other) {
      const Index pairs = counts.slots[slot_of(place, other)];
      if (place < half) counts.slots[centre + place] += pairs;
      if (other < half) counts.slots[centre + other] += pairs;
    }
  }
  counts.slots.resize(static_cast<std::size_t>(single_slots));
  return counts;
}

std::optional<PairCounts> choose_pair_counts(const VoxelView& view, const Box& chunk,
                                             const Binning& binning) {
  const BinFinder& finder = binning.finder;
  PairCounts pairs{.single_slots = finder.slots(), .half = lesser(finder.bins / 2, widest_half)};
  if (finder.doubt > most_doubt || chunk.volume() < least_voxels_per_counter * pairs.slots()) {
    return std::nullopt;
  }
  const std::vector<int> sample = sorted_sample(view, chunk, binning);
  if (sample.empty()) return std::nullopt;

  const int middle = sample[sample.size() / 2];
  pairs.centre = std::clamp(middle, 1 + pairs.half, 1 + finder.bins - pairs.half);
  const auto within = [&](int first, int end) {
    return std::ranges::lower_bound(sample, end) - std::ranges::lower_bound(sample, first);
  };
  const Index size = std::ssize(sample);
  if (100 * within(pairs.centre - pairs.half, pairs.centre + pairs.half) < 99 * size) {
    return std::nullopt;
  }
  pairs.peaked = 10 * within(middle, middle + 1) > size;
  return pairs;
}

}  // namespace teravox::cpu
