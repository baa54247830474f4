#include "common/sources/linking.hpp"

#include <numeric>
#include <utility>

namespace teravox {
namespace {

/// Joins each run to those in the row `back` before it that come within `back.x` columns of it.
void join_back(std::span<const FoundRun> runs, Voxel back, DisjointSets& sets) {
  using Place = std::tuple<Index, Index, Index>;
  std::uint32_t behind = 0;
  for (std::uint32_t index = 0; index < runs.size(); ++index) {
    const DetectedRun& run = runs[index].run;
    const Place begin(run.z - back.z, run.y - back.y, run.x - back.x);
    const Place end(run.z - back.z, run.y - back.y, run.x_end + back.x);
    while (runs[behind].run.order_of_end() <= begin) ++behind;
    for (std::uint32_t other = behind; other < index && runs[other].order() < end; ++other)
      sets.join(index, other);
  }
}

}  // namespace

DisjointSets::DisjointSets(std::size_t count) : parents_(count) {
  std::iota(parents_.begin(), parents_.end(), 0);
}

std::uint32_t DisjointSets::first_of(std::uint32_t member) {
  while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
  return member;
}

void DisjointSets::join(std::uint32_t one, std::uint32_t other) {
  one = first_of(one);
  other = first_of(other);
  parents_[greater(one, other)] = lesser(one, other);
}

std::vector<std::uint32_t> DisjointSets::numbered() && {
  // A parent comes before its members, so it has its number by then.
  std::uint32_t count = 0;
  for (std::uint32_t member = 0; member < parents_.size(); ++member)
    parents_[member] = parents_[member] == member ? count++ : parents_[parents_[member]];
  return std::move(parents_);
}

void Detection::merge(const Detection& other) {
  if (voxels == 0 || other.order() < order()) first = other.first;
  box = hull(box, other.box);
  voxels += other.voxels;
  // A tie goes to the positive peak, so that the order of merging does not matter.
  if (std::pair(std::abs(other.peak), other.peak) > std::pair(std::abs(peak), peak))
    peak = other.peak;
}

std::vector<std::uint32_t> link(std::span<const FoundRun> runs, Voxel radii) {
  DisjointSets sets(runs.size());
  const auto is_within = [radii](Voxel step) {
    const Voxel scaled{step.x * radii.y * radii.z, step.y * radii.x * radii.z,
                       step.z * radii.x * radii.y};
    const Index radius = radii.x * radii.y * radii.z;
    return dot(scaled, scaled) <= radius * radius;
  };
  for (Index z = 0; z <= radii.z; ++z) {
    for (Index y = z == 0 ? 0 : -radii.y; y <= radii.y; ++y) {
      const Index beyond =
          first_where({0, radii.x + 1}, [&](Index x) { return !is_within({x, y, z}); });
      if (beyond > 0) join_back(runs, {beyond - 1, y, z}, sets);
    }
  }
  return std::move(sets).numbered();
}

LinkedRuns::LinkedRuns(std::vector<FoundRun> sorted, const Box& part, const LinkRule& rule)
    : runs(std::move(sorted)), numbers(link(runs, rule.radii)) {
  std::vector<Detection> all;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (numbers[index] == all.size()) all.emplace_back();
    all[numbers[index]].merge(Detection::of(runs[index]));
  }
  constexpr std::uint32_t dropped = UINT32_MAX;
  std::vector<std::uint32_t> places(all.size(), dropped);
  for (std::size_t number = 0; number < all.size(); ++number) {
    if (!rule.keeps(all[number]) && !rule.reaches_out(all[number].box, part)) continue;
    places[number] = static_cast<std::uint32_t>(detections.size());
    detections.push_back(all[number]);
  }
  std::size_t kept = 0;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (places[numbers[index]] == dropped) continue;
    runs[kept] = runs[index];
    numbers[kept++] = places[numbers[index]];
  }
  runs.resize(kept);
  numbers.resize(kept);
}

}  // namespace teravox
