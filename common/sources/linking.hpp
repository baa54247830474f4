// Links runs into detections. A client links its own, and the server those at the clients' faces.
#pragma once

#include <cmath>
#include <vector>

#include "common/sources/runs.hpp"

namespace teravox {

/// Disjoint sets, each known by its first member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count);

  std::uint32_t first_of(std::uint32_t member);
  void join(std::uint32_t one, std::uint32_t other);
  /// Returns each member's set. Sets are numbered from 0, in the order of their first members.
  std::vector<std::uint32_t> numbered() &&;

 private:
  std::vector<std::uint32_t> parents_;
};

/// Describes linked voxels, or the part of them that one client has.
struct Detection {
  Box box;
  Voxel first;  ///< This is the voxel that comes first in memory.
  Index voxels = 0;
  float peak = 0;

  static Detection of(const FoundRun& found) {
    return {found.run.voxels(), found.run.voxels().begin, found.run.size(), found.peak};
  }
  [[nodiscard]] auto order() const { return std::tuple(first.z, first.y, first.x); }
  void merge(const Detection& other);
};

struct LinkRule {
  Box bounds;
  /// Two voxels are linked if one lies in an ellipsoid of these radii around the other.
  /// Radii of 1 link those that share a face.
  Voxel radii{1, 1, 1};
  Voxel least_size{1, 1, 1};
  float least_peak = 0;

  [[nodiscard]] bool keeps(const Detection& detection) const {
    return std::abs(detection.peak) >= least_peak &&
           Box{{}, detection.box.shape()}.contains(Box{{}, least_size});
  }
  /// Says whether these voxels may be linked to some outside a part of the bounds.
  [[nodiscard]] bool reaches_out(const Box& voxels, const Box& part) const {
    return !part.contains(overlap({voxels.begin - radii, voxels.end + radii}, bounds));
  }
};

/// Returns the number of each run's detection. The runs must be sorted by z, y and x.
std::vector<std::uint32_t> link(std::span<const FoundRun> runs, Voxel radii);

/// Links all the runs of a part of the bounds, and drops those that can be in no detection that the
/// rule keeps. Each remaining run has a number, which is its place among the detections.
struct LinkedRuns {
  LinkedRuns(std::vector<FoundRun> sorted, const Box& part, const LinkRule& rule);

  std::vector<FoundRun> runs;
  std::vector<std::uint32_t> numbers;
  std::vector<Detection> detections;
};

}  // namespace teravox
