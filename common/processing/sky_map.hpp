// Where the pixels of a new grid lie among those of an old one.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// A kernel gets a plane of floats for each of these, which says how a new pixel is made.
enum SkySample : std::uint8_t {
  nearest_x,  ///< This is the old pixel that is nearest to its centre.
  nearest_y,
  offset_x,  ///< This leads from that pixel to the centre.
  offset_y,
  sample_gain,  ///< This is NaN if the centre lies outside the old grid.
  reach_x,      ///< A coarser pixel averages this many old ones on each side. Otherwise it is 0.
  reach_y,
  u_per_x,  ///< These turn a step in old pixels, x and y, into one in new pixels, u and v.
  u_per_y,
  v_per_x,
  v_per_y,
  sky_sample_planes,
};

enum class SkyMethod : std::uint8_t {
  linear,  ///< Coarser pixels are averages, and others are interpolated among the values there are.
  nearest,
  interpolate,  ///< Pixels of any size are interpolated, and a blank spreads to all that it meets.
};

/// Moves a place in the outer half of the first or the last voxel onto that voxel's middle. A place
/// on the very edge is moved too, however it was rounded.
double onto_middles(double place, Range voxels);

/// World coordinates are slow, so they are worked out only at knots. Each tile of new pixels has as
/// many as its interpolation needs, which at a seam or a projection's edge is one for every pixel.
struct SkyMap {
  static constexpr Index tile_side = 32;
  /// Interpolation is right to this many pixels of the coarser grid.
  static constexpr double tolerance = 1e-3;
  /// With SkyMethod::interpolate, it is right to this many old pixels.
  static constexpr double fine_tolerance = 1e-6;

  /// This is a place among the old pixels, or NaN if there is none.
  struct Place {
    double x;
    double y;
  };
  using Locate = std::function<Place(Index x, Index y)>;

  struct Tile {
    Index spacing = 0;  ///< Of its knots. It is 0 if the tile lies wholly outside the old grid.
    Index first_knot = 0;
    Voxel reach = {};  ///< No pixel of it needs old ones further from its centre.
    Box support = {};  ///< These are the old pixels that the whole tile needs.
  };

  Box old_pixels;  ///< Its z is not used.
  SkyMethod method = SkyMethod::linear;
  bool keeps_sums = false;  ///< If so, values are scaled by the ratio of the pixels' areas.
  Box tile_box = {};        ///< These tiles are held. They count from new pixel 0.
  std::vector<Tile> tiles = {};
  std::vector<Place> knots = {};

  /// Returns the tiles that hold a box's pixels, from 0 to 1 along z.
  static Box tiles_over(const Box& pixels);
  /// Adds the next tile of `tile_box`.
  void add_tile(const Locate& locate);

  /// Returns a copy with only the tiles of a box.
  [[nodiscard]] SkyMap for_box(const Box& pixels) const;
  /// Returns the old pixels that a box needs, which are none if it lies outside. Its z is kept.
  [[nodiscard]] Box support(const Box& pixels) const;
  /// Writes row y of the planes that SkySample lists. The planes cover `pixels`.
  void write_samples(const Box& pixels, Index y, float* planes) const;
};

}  // namespace teravox
