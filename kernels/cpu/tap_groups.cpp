#include "kernels/cpu/tap_groups.hpp"

#include <map>

namespace teravox::cpu {
namespace {

TapGroups grouped_along(const PlaneFilter::Pass& pass, Voxel step, Index pitch) {
  std::map<std::pair<Index, Index>, float> left;
  for (const PlaneFilter::Tap& tap : pass.taps) left[{tap.y, tap.x}] += tap.weight;
  TapGroups grouped{step};
  for (; !left.empty(); ++grouped.count) {
    const auto [y, x] = left.begin()->first;
    TapGroups::Group group{y * pitch + x, {}};
    int taps = 0;
    for (; taps < TapGroups::longest; ++taps) {
      const auto tap = left.extract({y + taps * step.y, x + taps * step.x});
      if (tap.empty()) break;
      group.weights.at(taps) = tap.mapped();
    }
    grouped.groups.at(taps - 1).push_back(group);
  }
  return grouped;
}

}  // namespace

TapGroups TapGroups::of(const PlaneFilter::Pass& pass, Index lanes, Index pitch) {
  TapGroups best = grouped_along(pass, {lanes, 0, 0}, pitch);
  for (const Index slant : {0, 1, -1, 2, -2}) {
    TapGroups other = grouped_along(pass, {slant, 1, 0}, pitch);
    if (other.count < best.count) best = std::move(other);
  }
  return best;
}

}  // namespace teravox::cpu
