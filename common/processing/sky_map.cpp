#include "common/processing/sky_map.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace teravox {
namespace {

using OldPlace = SkyMap::Place;

double squared_length(OldPlace step) { return step.x * step.x + step.y * step.y; }

/// The steps among old pixels that one new pixel along u and along v makes.
struct PixelShape {
  OldPlace u;
  OldPlace v;

  [[nodiscard]] double area() const { return u.x * v.y - u.y * v.x; }
  [[nodiscard]] std::array<double, 4> inverse() const {
    return {v.y / area(), -v.x / area(), -u.y / area(), u.x / area()};
  }

  /// Returns how far a coarser pixel's weights reach, or 0 for one that is interpolated.
  [[nodiscard]] Voxel reach() const {
    // These are an old pixel's widths in new ones. Grids of nearly one size cannot alias.
    const double along_u = std::sqrt(squared_length(v)) / std::abs(area());
    const double along_v = std::sqrt(squared_length(u)) / std::abs(area());
    if (!(along_u + along_v < 1e9) || lesser(along_u, along_v) > 1 / 1.05) return {};
    const auto extent = [&](double per_u, double per_v) {
      constexpr double furthest = 2048;
      const double far = std::abs(per_u) * (along_u + greater(1.0, along_u)) / 2 +
                         std::abs(per_v) * (along_v + greater(1.0, along_v)) / 2;
      return static_cast<Index>(clamped(far + 0.5, 1.0, furthest));
    };
    return {extent(u.x, v.x), extent(u.y, v.y), 0};
  }
};

/// The knots of one tile. Pixels count from its corner.
struct TileKnots {
  const OldPlace* knots;
  Index spacing;

  [[nodiscard]] Index side() const { return SkyMap::tile_side / spacing + 1; }
  [[nodiscard]] OldPlace knot(Index column, Index row) const {
    return knots[row * side() + column];
  }

  [[nodiscard]] OldPlace at(Index x, Index y) const {
    // A knot's neighbour may be NaN, so it must not be mixed in even with no weight.
    const auto mixed = [this](OldPlace a, OldPlace b, Index pixel) {
      const double part = static_cast<double>(pixel % spacing) / static_cast<double>(spacing);
      return part == 0 ? a : OldPlace{a.x + part * (b.x - a.x), a.y + part * (b.y - a.y)};
    };
    const auto in_row = [&](Index row) {
      return mixed(knot(x / spacing, row), knot(ceil_div(x, spacing), row), x);
    };
    return mixed(in_row(y / spacing), in_row(ceil_div(y, spacing)), y);
  }

  /// Returns the shape of the pixels that follow a knot.
  [[nodiscard]] PixelShape shape_at(Index column, Index row, const Box& old_pixels) const {
    const auto step = [&](Index columns, Index rows) {
      const auto from = [&](Index back) {
        const OldPlace a = knot(column - back * columns, row - back * rows);
        const OldPlace b = knot(column + (1 - back) * columns, row + (1 - back) * rows);
        return OldPlace{(b.x - a.x) / static_cast<double>(spacing),
                        (b.y - a.y) / static_cast<double>(spacing)};
      };
      const OldPlace onward = from(0);
      if (spacing > 1) return onward;
      // The next pixel may lie across a seam, or off the projection.
      const auto longest =
          static_cast<double>(std::max({Index{32}, old_pixels.shape().x, old_pixels.shape().y})) /
          2;
      if (squared_length(onward) < longest * longest) return onward;
      const OldPlace other = from(column < columns || row < rows ? -1 : 1);
      return squared_length(other) < longest * longest ? other : OldPlace{blank, blank};
    };
    return {step(1, 0), step(0, 1)};
  }
};

/// Says whether knots at twice the spacing would give these ones, which are then better still.
bool interpolates_well(const TileKnots& fine, SkyMethod method) {
  std::vector<OldPlace> every_second;
  for (Index row = 0; row < fine.side(); row += 2) {
    for (Index column = 0; column < fine.side(); column += 2)
      every_second.push_back(fine.knot(column, row));
  }
  const TileKnots coarse{every_second.data(), 2 * fine.spacing};
  const PixelShape shape = fine.shape_at(0, 0, {});
  const double allowed =
      method == SkyMethod::interpolate
          ? SkyMap::fine_tolerance * SkyMap::fine_tolerance
          : SkyMap::tolerance * SkyMap::tolerance *
                greater(1.0, lesser(squared_length(shape.u), squared_length(shape.v)));
  for (Index index = 0; index < fine.side() * fine.side(); ++index) {
    const OldPlace guess =
        coarse.at(index % fine.side() * fine.spacing, index / fine.side() * fine.spacing);
    const OldPlace error{guess.x - fine.knots[index].x, guess.y - fine.knots[index].y};
    if (!(squared_length(error) <= allowed)) return false;
  }
  return true;
}

/// Returns the old pixel that holds a place.
Box pixel_holding(OldPlace place) {
  if (std::isnan(place.x + place.y)) return {};
  const auto whole = [](double at) {
    return static_cast<Index>(std::floor(clamped(at, -1e9, 1e9) + 0.5));
  };
  return box_of_voxel({whole(place.x), whole(place.y), 0});
}

/// The margin is for pixels that bulge out between the knots.
bool lies_far_outside(std::span<const OldPlace> knots, const Box& old_pixels) {
  Box span;
  for (const OldPlace knot : knots) span = hull(span, pixel_holding(knot));
  const Index margin = 1 + greater(span.shape().x, span.shape().y) / 2;
  return span.empty() || overlap(span.grown(margin), old_pixels.with(z_axis, {0, 1})).empty();
}

constexpr Box whole_tile{{}, {SkyMap::tile_side, SkyMap::tile_side, 1}};

Box support_of(const SkyMap& map, const SkyMap::Tile& tile, const Box& part) {
  // Between knots the places lie on straight lines, so the extremes are at knots or at the ends.
  const auto next = [&](Index at, Index end) {
    return at == end - 1 ? end : lesser(end - 1, (at / tile.spacing + 1) * tile.spacing);
  };
  const TileKnots grid{&map.knots[tile.first_knot], tile.spacing};
  Box centres;
  for (Index y = part.begin.y; y < part.end.y; y = next(y, part.end.y)) {
    for (Index x = part.begin.x; x < part.end.x; x = next(x, part.end.x))
      centres = hull(centres, pixel_holding(grid.at(x, y)));
  }
  if (centres.empty()) return {};
  return overlap({centres.begin - tile.reach, centres.end + tile.reach},
                 map.old_pixels.with(z_axis, {0, 1}));
}

/// Two descriptions of one grid differ by rounding, and must still copy it exactly.
float offset_from(Index nearest, double place) {
  const double offset = place - static_cast<double>(nearest);
  return std::abs(offset) < 1e-5 ? 0 : static_cast<float>(offset);
}

}  // namespace

double onto_middles(double place, Range voxels) {
  const double moved =
      clamped(place, static_cast<double>(voxels.begin), static_cast<double>(voxels.end - 1));
  return std::abs(moved - place) < 0.5 + 1e-5 ? moved : place;
}

Box SkyMap::tiles_over(const Box& pixels) {
  return {{pixels.begin.x / tile_side, pixels.begin.y / tile_side, 0},
          {ceil_div(pixels.end.x, tile_side), ceil_div(pixels.end.y, tile_side), 1}};
}

void SkyMap::add_tile(const Locate& locate) {
  const Voxel corner = tile_side * tile_box.voxel_at(std::ssize(tiles));
  Tile& tile = tiles.emplace_back(Tile{0, std::ssize(knots)});
  std::vector<Place> own;
  for (Index spacing = tile_side / 4; tile.spacing == 0; spacing /= 2) {
    own.clear();
    for (Index y = 0; y <= tile_side; y += spacing) {
      for (Index x = 0; x <= tile_side; x += spacing)
        own.push_back(locate(corner.x + x, corner.y + y));
    }
    if (lies_far_outside(own, old_pixels)) return;
    if (spacing == 1 || interpolates_well({own.data(), spacing}, method)) tile.spacing = spacing;
  }
  const TileKnots grid{own.data(), tile.spacing};
  Box reached = box_of_voxel({1, 1, 0});
  for (Index row = 0; row + 1 < grid.side() && method == SkyMethod::linear; ++row) {
    for (Index column = 0; column + 1 < grid.side(); ++column)
      reached = hull(reached, box_of_voxel(grid.shape_at(column, row, old_pixels).reach()));
  }
  // One more allows for rounding at the edge of a pixel.
  tile.reach = {reached.end.x, reached.end.y, 0};
  knots.insert(knots.end(), own.begin(), own.end());
  tile.support = support_of(*this, tile, whole_tile);
}

SkyMap SkyMap::for_box(const Box& pixels) const {
  SkyMap part{old_pixels, method, keeps_sums, pixels.empty() ? Box{} : tiles_over(pixels)};
  for (Index index = 0; index < part.tile_box.volume(); ++index) {
    Tile tile = tiles[tile_box.offset_of(part.tile_box.voxel_at(index))];
    const auto first = knots.begin() + tile.first_knot;
    tile.first_knot = std::ssize(part.knots);
    part.tiles.push_back(tile);
    const Index side = tile.spacing == 0 ? 0 : tile_side / tile.spacing + 1;
    part.knots.insert(part.knots.end(), first, first + side * side);
  }
  return part;
}

Box SkyMap::support(const Box& pixels) const {
  const Box over = tiles_over(pixels);
  Box all;
  for (Index index = 0; index < over.volume(); ++index) {
    const Tile& tile = tiles[tile_box.offset_of(over.voxel_at(index))];
    if (tile.spacing == 0) continue;
    const Voxel corner = tile_side * over.voxel_at(index);
    const Box part = overlap(pixels.with(z_axis, {0, 1}).moved(Voxel{} - corner), whole_tile);
    all = hull(all, part == whole_tile ? tile.support : support_of(*this, tile, part));
  }
  return all.empty() ? Box{} : all.with(z_axis, pixels.along(z_axis));
}

void SkyMap::write_samples(const Box& pixels, Index y, float* planes) const {
  const Box old_plane = old_pixels.with(z_axis, {0, 1});
  const Index plane_size = pixels.strides().z;
  float* sample = planes + (y - pixels.begin.y) * pixels.shape().x;
  std::array<double, sky_sample_planes> values{};
  double gain = 1;
  const bool takes_nearest = method == SkyMethod::nearest;
  for (Index x = pixels.begin.x; x < pixels.end.x; ++x, ++sample) {
    const Tile& tile = tiles[tile_box.offset_of({x / tile_side, y / tile_side, 0})];
    const TileKnots grid{knots.data() + tile.first_knot, tile.spacing};
    if (tile.spacing > 0 && (x == pixels.begin.x || x % tile.spacing == 0)) {
      const PixelShape shape =
          grid.shape_at(x % tile_side / tile.spacing, y % tile_side / tile.spacing, old_pixels);
      const Point reach = method == SkyMethod::linear ? to_point(shape.reach()) : Point{};
      values = {};
      values[reach_x] = reach.x;
      values[reach_y] = reach.y;
      if (reach.x > 0) std::ranges::copy(shape.inverse(), values.begin() + u_per_x);
      gain = keeps_sums ? std::abs(shape.area()) : 1;
    }
    Place place = tile.spacing > 0 ? grid.at(x % tile_side, y % tile_side) : Place{blank, 0};
    if (method == SkyMethod::interpolate)
      place = {onto_middles(place.x, old_pixels.along(x_axis)),
               onto_middles(place.y, old_pixels.along(y_axis))};
    const Box nearest = pixel_holding(place);
    const bool is_inside = !nearest.empty() && old_plane.contains(nearest);
    values[nearest_x] = static_cast<double>(nearest.begin.x);
    values[nearest_y] = static_cast<double>(nearest.begin.y);
    values[offset_x] = takes_nearest ? 0 : offset_from(nearest.begin.x, place.x);
    values[offset_y] = takes_nearest ? 0 : offset_from(nearest.begin.y, place.y);
    for (int plane = 0; plane < sky_sample_planes; ++plane)
      sample[plane * plane_size] = is_inside ? static_cast<float>(values.at(plane)) : 0;
    sample[sample_gain * plane_size] = is_inside ? static_cast<float>(gain) : blank;
  }
}

}  // namespace teravox
