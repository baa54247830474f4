// The edges of a region's shapes among a cube's pixels, for drawing.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "common/regions/projection.hpp"

namespace teravox {
namespace {

/// Returns a point on the edge of an ellipse or a box whose half axes are 1, for 0 to 1 turns.
HalfAxes on_unit_edge(RegionShape::Kind kind, double turns) {
  if (kind == RegionShape::Kind::ellipse)
    return {std::cos(2 * std::numbers::pi * turns), std::sin(2 * std::numbers::pi * turns)};
  constexpr std::array<double, 6> corners{-1, -1, 1, 1, -1, -1};
  const int side = std::min(3, static_cast<int>(4 * turns));
  const double part = 4 * turns - side;
  return {std::lerp(corners.at(side + 1), corners.at(side + 2), part),
          std::lerp(corners.at(side), corners.at(side + 1), part)};
}

/// This is the edge that sky_box() and sky_ellipse() fill.
Point on_sky_edge(RegionShape::Kind kind, const SkyAxes& axes, HalfAxes offset_deg) {
  if (kind == RegionShape::Kind::ellipse)
    return axes.offset_by(offset_deg.along, offset_deg.across);
  const Point local = direction_of({offset_deg.along, offset_deg.across});
  return local.x * axes.centre + local.y * axes.first + local.z * axes.second;
}

}  // namespace

std::vector<Polyline> RegionProjection::outline_of(const RegionShape& shape, double tolerance) {
  using Kind = RegionShape::Kind;
  if (shape.kind == Kind::polygon || shape.kind == Kind::path) {
    if (is_far_away(shape)) return {};
    Polyline vertices = vertices_of(shape);
    if (shape.kind == Kind::polygon) vertices.push_back(vertices.front());
    return {vertices};
  }
  const auto flat = shape.is_sized_in_pixels ? unit_axes_of(shape) : std::nullopt;
  if (shape.is_sized_in_pixels && !flat) return {};
  SkyAxes axes = flat ? SkyAxes{} : sky_axes_of(shape);
  const bool is_turned = !flat && shape.kind == Kind::box && shape.outer.across > shape.outer.along;
  if (is_turned) std::swap(axes.first, axes.second);
  std::vector<Polyline> lines;
  for (HalfAxes half : {shape.outer, shape.hole}) {
    if (half.along <= 0 || half.across <= 0) continue;
    if (is_turned) std::swap(half.along, half.across);
    const auto edge = [&](double turns) -> std::optional<Point> {
      const HalfAxes unit = on_unit_edge(shape.kind, turns);
      const HalfAxes offset{unit.along * half.along, unit.across * half.across};
      if (flat) return flat->at(offset.along, offset.across);
      return pixel_toward(on_sky_edge(shape.kind, axes, offset));
    };
    std::ranges::move(CurveTracer::trace(edge, 12, tolerance), std::back_inserter(lines));
  }
  return lines;
}

}  // namespace teravox
