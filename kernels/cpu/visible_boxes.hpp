// Lists the small boxes in which a sparse frame can show anything. One bright voxel makes its whole
// brick show, but it lifts only the samples right beside it.
#pragma once

#include <optional>
#include <vector>

#include "common/host/thread_pool.hpp"
#include "kernels/api/rendering.hpp"

namespace teravox::cpu {

struct VisibleBox {
  Box positions;  ///< These are fixed-point, like the lattice's.
  float floor;    ///< Values up to this cannot show.
  ValueRange brick;
};

/// Returns the rays, side by side along one axis, that cross a plane within these positions.
inline Range rays_in(const Box& positions, const LatticeAxis& axis, Index plane) {
  const Index first = axis.position(0, plane);
  return {ceil_div(positions.begin[axis.axis] - first, axis.spacing),
          ceil_div(positions.end[axis.axis] - first, axis.spacing)};
}

/// There is a list for each layer of bricks along the lattice's depth axis.
using VisibleBoxes = std::vector<std::vector<VisibleBox>>;

/// Returns nothing if the boxes would take longer to cast than whole bricks. That choice does not
/// depend on which boxes were known, so a request always gives the same picture.
std::optional<VisibleBoxes> visible_boxes_of(ThreadPool& pool, const RayCast& cast);

}  // namespace teravox::cpu
