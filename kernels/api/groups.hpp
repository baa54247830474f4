// The kernels that reduce a chunk along one or two of its axes.
#pragma once

#include <span>

#include "common/statistics/groups.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox {

/// Says where a chunk's groups lie in memory. A group is some lines along the inner reduced axis.
struct GroupedVoxels {
  VoxelView view;
  Box places;
  Voxel corner;  ///< A place plus this is the first voxel of its group.
  Index line_start;
  Index line_length;
  Index line_stride;  ///< This lies between the voxels of a line, and is 1 if x is reduced.
  Index lines;
  Index lines_apart;
  bool keeps_x;

  GroupedVoxels(const VoxelView& voxels, const Box& chunk, Grouping grouping)
      : view(voxels),
        places(grouping.places_of(chunk)),
        corner(chunk.begin - places.begin),
        line_start(chunk.begin[grouping.inner]),
        line_length(chunk.shape()[grouping.inner]),
        line_stride(voxels.stored.strides()[grouping.inner]),
        lines(grouping.outer == grouping.inner ? 1 : chunk.shape()[grouping.outer]),
        lines_apart(voxels.stored.strides()[grouping.outer]),
        keeps_x(!grouping.reduces(x_axis)) {}

  [[nodiscard]] TERAVOX_HOST_DEVICE Index group_size() const { return line_length * lines; }
  /// Groups are numbered as their places are stored.
  [[nodiscard]] TERAVOX_HOST_DEVICE const float* first_of(Index group) const {
    return view.at(places.voxel_at(group) + corner);
  }
};

struct Ranking {
  std::span<const double> fractions;  ///< These are from 0 to 1, and lie in host memory.
  bool of_distances = false;          ///< If so, a Measure about each group's median is ranked.
};

namespace kernel {

inline Kernel<GroupStates<Totals>(const VoxelView& view, const Box& chunk, Grouping grouping)>
    total_groups{"total groups"};
/// Each value is first multiplied by `sign`, which is 1 or -1.
inline Kernel<GroupStates<Greatest>(const VoxelView& view, const Box& chunk, Grouping grouping,
                                    float sign)>
    greatest_of_groups{"greatest of groups"};
/// Returns a pair for each fraction at each place. A group may have up to most_ranked_voxels.
inline Kernel<RawVector<RankedPair>(const VoxelView& view, const Box& chunk, Grouping grouping,
                                    const Ranking& ranking)>
    rank_groups{"rank groups"};

}  // namespace kernel

}  // namespace teravox
