#include "server/analysis/source_linking.hpp"

#include <numeric>
#include <utility>

namespace teravox {
namespace {

/// Disjoint sets, each known by its first member.
class Groups {
 public:
  explicit Groups(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::uint32_t first_of(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    a = first_of(a);
    b = first_of(b);
    parents_[greater(a, b)] = lesser(a, b);
  }

  /// Each group's members in order, as the member after each. The last has 0.
  std::vector<std::uint32_t> chains() {
    std::vector<std::uint32_t> next(parents_.size(), 0);
    for (auto member = static_cast<std::uint32_t>(parents_.size()); member-- > 0;) {
      const std::uint32_t first = first_of(member);
      if (first != member) next[member] = std::exchange(next[first], member);
    }
    return next;
  }

 private:
  std::vector<std::uint32_t> parents_;
};

/// Joins each run to those that overlap it in an earlier row, this many rows and channels back.
void join_back(const std::vector<DetectedRun>& runs, int rows, int channels, Groups& groups) {
  std::uint32_t behind = 0;
  for (std::uint32_t index = 0; index < runs.size(); ++index) {
    const DetectedRun& run = runs[index];
    const int y = run.y - rows;
    const int z = run.z - channels;
    while (std::tuple(runs[behind].z, runs[behind].y, runs[behind].x_end) <=
           std::tuple(z, y, run.x))
      ++behind;
    for (std::uint32_t other = behind; runs[other].order() < std::tuple(z, y, run.x_end); ++other)
      groups.join(index, other);
  }
}

}  // namespace

std::vector<Detection> link(const std::vector<DetectedRun>& runs, Voxel least, std::size_t most) {
  Groups groups(runs.size());
  for (std::uint32_t index = 1; index < runs.size(); ++index) {
    const DetectedRun& before = runs[index - 1];
    if (std::tuple(before.z, before.y, before.x_end) == runs[index].order())
      groups.join(index - 1, index);
  }
  join_back(runs, 1, 0, groups);
  join_back(runs, 0, 1, groups);

  const std::vector<std::uint32_t> next = groups.chains();
  std::vector<Detection> detections;
  Detection group;
  for (std::uint32_t first = 0; first < runs.size() && detections.size() <= most; ++first) {
    if (groups.first_of(first) != first) continue;
    group.box = {};
    group.runs.clear();
    for (std::uint32_t member = first; member != 0 || group.runs.empty(); member = next[member]) {
      group.box = hull(group.box, runs[member].voxels());
      group.runs.push_back(runs[member]);
    }
    if (Box{{}, group.box.shape()}.contains(Box{{}, least})) detections.push_back(group);
  }
  return detections;
}

}  // namespace teravox
