// From a camera to the rays that render its frame, and back from those rays to its pixels.
#pragma once

#include "common/geometry/camera.hpp"
#include "common/rendering/sub_frame.hpp"

namespace teravox {

/// A client turns rays into bundles strip by strip, so this bounds the memory that they take.
inline constexpr Index most_unbundled_rays = Index{1} << 22;

/// A cell coordinate as a function of the pixel. Cell centres lie on integers.
struct ScreenCellCoordinate {
  double at_origin = 0;
  double per_px = 0;
  double per_py = 0;
};

struct FramePlan {
  Lattice lattice;
  ScreenCellSize cell;
  ScreenCellCoordinate column;
  ScreenCellCoordinate row;
  int width = 0;
  int height = 0;
  bool zoomed_out = false;  ///< Whether a source could fall between the rays of two pixels.

  /// The rays that are composited as one: a cell's, unless a few pixels show the whole cube.
  [[nodiscard]] ScreenCellSize bundle() const {
    return greater(cell.columns, cell.rows) <= 256 ? cell : ScreenCellSize{};
  }
  [[nodiscard]] ScreenCellSize bundles_per_cell() const {
    return {cell.columns / bundle().columns, cell.rows / bundle().rows};
  }
  [[nodiscard]] Range cell_columns() const {
    return {0, ceil_div(lattice.columns.rays, cell.columns)};
  }
  [[nodiscard]] Range cell_rows() const { return {0, ceil_div(lattice.rows.rays, cell.rows)}; }
};

/// Throws if the camera would need an unreasonable number of rays or planes.
/// A `preview` above 1 takes only every so-manyth row of rays and plane, and along x, column.
FramePlan plan_frame(const Camera& camera, const Box& box, Index preview = 1);

/// The same rays, in the cells that suit a mode. A pixel of a zoomed-out maximum takes the greatest
/// of its cells, so where a large frame would have over two for each pixel, they are made larger.
FramePlan plan_for_mode(FramePlan plan, RenderMode mode);

}  // namespace teravox
