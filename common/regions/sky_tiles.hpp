// Finds the pixels of a shape on the sphere, however the projection bends or cuts it.
#pragma once

#include <cstdint>
#include <functional>

#include "common/astro/wcs.hpp"
#include "common/regions/raster.hpp"
#include "common/regions/sky_axes.hpp"

namespace teravox {

enum class Coverage : std::uint8_t { none, unknown, whole };

/// Says how much of a cap a shape covers. For a cap of radius 0, the answer must be known.
using SkyShape = std::function<Coverage(const SkyCap&)>;

/// Half axes are in degrees. An ellipse keeps distances and directions from its centre.
SkyShape sky_ellipse(const SkyAxes& axes, double first_deg, double second_deg);
/// The long sides of a box keep their distance from the great circle that runs between them.
SkyShape sky_box(const SkyAxes& axes, double first_deg, double second_deg);

/// A tree of tiles of an image, each with a cap that holds its pixels. Only the tiles that a
/// shape's edge runs through are divided, so the work follows the length of that edge.
class SkyTiles {
 public:
  SkyTiles(const Wcs& wcs, const Box& box);

  /// Returns false only if no pixel lies in the cap.
  [[nodiscard]] bool may_meet(const SkyCap& cap) const {
    return root_.cap && root_.cap->meets(cap);
  }
  PixelRuns runs_in(const SkyShape& shape);
  /// Looks up each of the candidates, and returns those that lie in the shape.
  PixelRuns runs_in(const SkyShape& shape, const PixelRuns& candidates);

 private:
  struct Tile {
    Box box;
    std::optional<SkyCap> cap = {};  ///< This is empty if the tile is off the projection.
    bool is_all_sky = false;         ///< If not, some pixels are off the projection.
    std::vector<Tile> halves = {};
  };

  [[nodiscard]] std::optional<Point> direction_at(Index x, Index y);
  Tile tile_of(const Box& box);
  void divide(Tile& tile);
  void collect(Tile& tile, const SkyShape& shape, std::vector<PixelRun>& runs);

  const Wcs& wcs_;
  Index least_sky_side_;  ///< No patch of sky is so small that a tile of this side could hide it.
  Allowance lookups_;
  Tile root_;
};

}  // namespace teravox
