#include "common/statistics/sampling.hpp"

namespace teravox {

std::vector<Voxel> sample_positions(const Box& box, Index count, const Box& part) {
  std::vector<Voxel> positions;
  if (part.empty()) return positions;
  count = lesser(count, box.volume());
  const Range offsets{0, box.volume()};
  for (Index index = 0; index < count; ++index) {
    const Range stretch = offsets.share(index, count);
    const auto jitter =
        scrambled(static_cast<std::uint64_t>(index)) % static_cast<std::uint64_t>(stretch.size());
    const Voxel voxel = box.voxel_at(stretch.begin + static_cast<Index>(jitter));
    if (part.contains(voxel)) positions.push_back(voxel);
  }
  return positions;
}

}  // namespace teravox
