// Plans the rays that render a camera's frame, and how they map back to its pixels.
#pragma once

#include "common/geometry/camera.hpp"
#include "common/rendering/sub_frame.hpp"

namespace teravox {

/// A client casts and bundles a strip of rows at a time. This bounds a strip's rays, and so memory.
inline constexpr Index most_unbundled_rays = Index{1} << 22;

/// Gives a screen cell's column or row as a linear function of the pixel. Centres lie on integers.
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
  bool zoomed_out = false;  ///< If set, a source could fall between the rays of two pixels.

  /// A bundle is a block of rays that are composited as one. It is a screen cell, unless that is
  /// over 256 rays long, as when a few pixels show the whole cube. Then it is a single ray.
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

/// Says how close rays and planes may lie when the view is zoomed in.
enum class Rays : std::uint8_t { for_each_pixel, for_each_voxel };

/// Throws if the camera would need an unreasonable number of rays or planes. A preview of k samples
/// every kth row and plane. Views along x may skip columns too.
FramePlan plan_frame(const Camera& camera, const Box& box, Index preview = 1,
                     Rays rays = Rays::for_each_pixel);

/// Keeps the rays, and fits the screen cells to a mode. A pixel of a zoomed-out maximum takes the
/// greatest of its cells, so they are enlarged if a large frame would have over two for each pixel.
FramePlan plan_for_mode(FramePlan plan, RenderMode mode);

}  // namespace teravox
