// Lays the shapes of a region on the pixels of a cube.
#pragma once

#include <functional>

#include "common/astro/cube_metadata.hpp"
#include "common/geometry/curve_tracing.hpp"
#include "common/regions/region.hpp"
#include "common/regions/sky_tiles.hpp"

namespace teravox {

/// A region is laid on this. Positions that name no frame are in `frame`, or else in the cube's.
struct RegionTarget {
  const CubeMetadata& cube;
  Box box;
  std::optional<SkyFrame> frame;
  std::function<void(const std::string& warning)> warn;
};

/// Errors start with the line and the column of the shape.
class RegionProjection {
 public:
  /// Passes on the region's warnings.
  RegionProjection(const Region& region, const RegionTarget& target);

  /// Returns the vertices of a polygon or a path, whose edges are straight among the pixels.
  std::vector<Point> vertices_of(const RegionShape& shape);
  /// Returns the pixels of the target's box whose centres lie in a shape that has an area.
  PixelRuns pixels_of(const RegionShape& shape, Allowance& rows);
  /// Returns the edges of any shape, as lines that stay within `tolerance` pixels of them.
  std::vector<Polyline> outline_of(const RegionShape& shape, double tolerance);

 private:
  /// Converts from the shape's frame to the cube's or, if `is_backward`, the other way.
  FrameChange frame_change(const RegionShape& shape, bool is_backward = false);
  /// The position is in the shape's frame.
  SkyPosition position_in(const RegionShape& shape, const RegionPoint& point);
  [[nodiscard]] std::optional<Point> pixel_toward(Point direction) const;
  [[nodiscard]] SkyPosition sky_under(const RegionShape& shape, Point pixel) const;
  void require_unbroken(const RegionShape& shape, Point from, Point to, double arc_rad) const;
  bool is_far_away(const RegionShape& polygon);
  SkyTiles& tiles();

  SkyAxes sky_axes_of(const RegionShape& shape);
  /// Returns the centre and axes a pixel long, or nothing if the centre is off the projection.
  std::optional<PixelAxes> unit_axes_of(const RegionShape& shape);
  PixelRuns runs_on_sky(RegionShape::Kind kind, const SkyAxes& axes, HalfAxes half,
                        Allowance& rows);

  const RegionTarget& target_;
  const Wcs& wcs_;
  std::optional<SkyTiles> tiles_;
  bool has_warned_of_frame_ = false;
  bool has_warned_of_tie_ = false;
};

}  // namespace teravox
