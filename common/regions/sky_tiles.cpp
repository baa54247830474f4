#include "common/regions/sky_tiles.hpp"

#include <algorithm>
#include <cmath>

namespace teravox {
namespace {

constexpr Index leaf_side = 8;
constexpr Index most_sky_lookups = 20'000'000;

Index longer_side(const Box& box) { return greater(box.shape().x, box.shape().y); }

/// `size` is 1 on the shape's edge, and changes by at most `margin` within the cap.
Coverage coverage_at(double size, double margin) {
  constexpr double edge = 1 + 1e-9;
  if (size + margin <= edge) return Coverage::whole;
  return size - margin > edge ? Coverage::none : Coverage::unknown;
}

}  // namespace

SkyShape sky_ellipse(const SkyAxes& axes, double first_deg, double second_deg) {
  const double a = first_deg * radians_per_degree;
  const double b = second_deg * radians_per_degree;
  return [=](const SkyCap& cap) {
    const double arc = angle_between(axes.centre, cap.centre);
    const double farthest = arc + cap.radius_rad;
    if (arc - cap.radius_rad > greater(a, b) * (1 + 1e-9)) return Coverage::none;
    if (farthest <= lesser(a, b)) return Coverage::whole;
    if (farthest > 3 && cap.radius_rad > 0) return Coverage::unknown;
    const double turn = std::atan2(dot(cap.centre, axes.second), dot(cap.centre, axes.first));
    // Steps around the centre are stretched by this much, in a plane that keeps distances from it.
    const double stretch = cap.radius_rad > 0 ? farthest / std::sin(farthest) : 1;
    return coverage_at(arc * std::hypot(std::cos(turn) / a, std::sin(turn) / b),
                       stretch * cap.radius_rad / lesser(a, b));
  };
}

SkyShape sky_box(const SkyAxes& axes, double first_deg, double second_deg) {
  if (first_deg < second_deg)
    return sky_box({axes.centre, axes.second, axes.first}, second_deg, first_deg);
  const double a = first_deg * radians_per_degree;
  const double b = second_deg * radians_per_degree;
  return [=](const SkyCap& cap) {
    const double ahead = dot(cap.centre, axes.centre);
    const double aside = dot(cap.centre, axes.first);
    const double along = std::abs(std::atan2(aside, ahead));
    const double across =
        std::abs(std::atan2(dot(cap.centre, axes.second), std::hypot(ahead, aside)));
    const double shrink = std::cos(lesser(across + cap.radius_rad, std::numbers::pi / 2 - 1e-9));
    return std::min(coverage_at(along / a, cap.radius_rad / shrink / a),
                    coverage_at(across / b, cap.radius_rad / b));
  };
}

SkyTiles::SkyTiles(const Wcs& wcs, const Box& box)
    : wcs_(wcs),
      least_sky_side_(longer_side(box) / 64),
      lookups_(most_sky_lookups, "look-ups of a pixel's place on the sky"),
      root_(tile_of(box)) {}

std::optional<Point> SkyTiles::direction_at(Index x, Index y) {
  lookups_.spend(1);
  const auto position = wcs_.sky_at({static_cast<double>(x), static_cast<double>(y)});
  return position ? std::optional(direction_of(*position)) : std::nullopt;
}

SkyTiles::Tile SkyTiles::tile_of(const Box& box) {
  Tile tile{box};
  const auto include = [&](const std::optional<SkyCap>& cap) {
    if (!cap) return;
    if (!tile.cap) tile.cap = cap;
    tile.cap->radius_rad = greater(tile.cap->radius_rad,
                                   angle_between(tile.cap->centre, cap->centre) + cap->radius_rad);
  };
  const auto include_pixel = [&](Index x, Index y) {
    const std::optional<Point> direction = direction_at(x, y);
    if (direction) include(SkyCap{*direction});
    return direction.has_value();
  };
  tile.is_all_sky = true;
  for (const Index y : {(box.begin.y + box.end.y) / 2, box.begin.y, box.end.y - 1}) {
    for (const Index x : {(box.begin.x + box.end.x) / 2, box.begin.x, box.end.x - 1})
      tile.is_all_sky = include_pixel(x, y) && tile.is_all_sky;
  }
  if (tile.is_all_sky) {
    // The pixels between those that were looked up may bulge farther out.
    tile.cap->radius_rad *= 1.25;
  } else if (longer_side(box) <= leaf_side) {
    for (Index y = box.begin.y; y < box.end.y; ++y) {
      for (Index x = box.begin.x; x < box.end.x; ++x) include_pixel(x, y);
    }
  } else if (tile.cap || longer_side(box) > least_sky_side_) {
    divide(tile);
    for (const Tile& half : tile.halves) include(half.cap);
  }
  return tile;
}

void SkyTiles::divide(Tile& tile) {
  const int axis = tile.box.shape().x > tile.box.shape().y ? x_axis : y_axis;
  for (const Index half : {0, 1})
    tile.halves.push_back(tile_of(tile.box.with(axis, tile.box.along(axis).share(half, 2))));
}

void SkyTiles::collect(Tile& tile, const SkyShape& shape, std::vector<PixelRun>& runs) {
  lookups_.spend(1);
  const Box& box = tile.box;
  const Coverage coverage = tile.cap ? shape(*tile.cap) : Coverage::none;
  if (coverage == Coverage::none) return;
  if (coverage == Coverage::whole && tile.is_all_sky) {
    lookups_.spend(box.shape().y);
    std::ranges::copy(runs_filling(box), std::back_inserter(runs));
  } else if (longer_side(box) > leaf_side) {
    if (tile.halves.empty()) divide(tile);
    for (Tile& half : tile.halves) collect(half, shape, runs);
  } else {
    std::ranges::copy(runs_in(shape, runs_filling(box)), std::back_inserter(runs));
  }
}

PixelRuns SkyTiles::runs_in(const SkyShape& shape) {
  std::vector<PixelRun> runs;
  collect(root_, shape, runs);
  return united(std::move(runs));
}

PixelRuns SkyTiles::runs_in(const SkyShape& shape, const PixelRuns& candidates) {
  PixelRuns runs;
  for (const auto& [y, xs] : candidates) {
    for (Index x = xs.begin; x < xs.end; ++x) {
      const std::optional<Point> direction = direction_at(x, y);
      if (direction && shape({*direction}) == Coverage::whole) append_run(runs, {y, {x, x + 1}});
    }
  }
  return runs;
}

}  // namespace teravox
