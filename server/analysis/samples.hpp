// Trilinear samples anywhere in a selection, each taken by the client that owns its place.
#pragma once

#include <vector>

#include "server/cubes/placed_cube.hpp"

namespace teravox {

/// The most samples along a line.
inline constexpr Index most_line_samples = Index{1} << 22;

/// `count` points from `start` to `end`, both included. Without a count, they are at most a voxel
/// apart.
std::vector<Point> points_between(Point start, Point end, std::optional<Index> count);

/// The voxels of `box` that samples at these points mix.
Box voxels_around(const std::vector<Point>& points, const Box& box);

/// A value for each point, blank if it is outside the selection.
std::vector<float> sample_points(Job& job, const PlacedCube& placed,
                                 const std::vector<Point>& points);

/// The same on each of some channels, one after the other. The points' z is unused, and so is a
/// mask.
std::vector<float> sample_channels(Job& job, const PlacedCube& placed,
                                   const std::vector<Point>& points, Range channels);

}  // namespace teravox
