// Takes trilinear samples anywhere in a placed cube, each on the client that owns its position.
#pragma once

#include <vector>

#include "server/cubes/placed_cube.hpp"

namespace teravox {

inline constexpr Index most_line_samples = Index{1} << 22;
/// A sample's position is held in several forms on its way to a client.
inline constexpr Index line_sample_bytes = 112;

/// Returns `count` points from `start` to `end`, both included. Without a count, the points are at
/// most a voxel apart.
std::vector<Point> points_between(Point start, Point end, std::optional<Index> count);

/// Returns the voxels of `box` that are needed for samples at these points.
Box voxels_around(const std::vector<Point>& points, const Box& box);

/// Returns a value for each point, which is blank if the point is outside the requested box.
std::vector<float> sample_points(Job& job, const PlacedCube& placed,
                                 const std::vector<Point>& points);

/// Samples the points on each channel in turn. It ignores the points' z, and any mask.
std::vector<float> sample_channels(Job& job, const PlacedCube& placed,
                                   const std::vector<Point>& points, Range channels);

}  // namespace teravox
