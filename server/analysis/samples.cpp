#include "server/analysis/samples.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/rendering/lattice.hpp"
#include "common/steps/voxels.hpp"
#include "server/cubes/coordinates.hpp"

namespace teravox {
namespace {

/// In fixed point. A point on the box's outer face moves just inside it, and one beyond gets
/// nothing.
std::optional<Voxel> position_in(const Box& box, Point point) {
  Voxel position;
  for (const int axis : memory_order) {
    const Index low = box.begin[axis] * one_voxel - one_voxel / 2;
    const Index high = box.end[axis] * one_voxel - one_voxel / 2;
    const Index fixed = std::llround(point[axis] * static_cast<double>(one_voxel));
    if (fixed < low || fixed > high) return std::nullopt;
    position[axis] = lesser(fixed, high - 1);
  }
  return position;
}

/// With `channels`, each point stands for one on each of them.
std::vector<float> sample(Job& job, const PlacedCube& placed, const std::vector<Point>& points,
                          std::optional<Range> channels) {
  const Partition& partition = placed.cube->partition();
  std::vector<std::optional<Voxel>> positions;
  positions.reserve(points.size());
  for (Point point : points) {
    if (channels) point.z = static_cast<double>(channels->begin);
    positions.push_back(position_in(placed.box, point));
  }
  const auto layers_of = [&](int client) {
    return channels ? overlap(*channels, partition.owned(client).along(z_axis)) : Range{0, 1};
  };
  std::vector<std::vector<Index>> taken(static_cast<std::size_t>(partition.clients()));
  const auto results = job.run_each([&](int client) {
    const Range layers = layers_of(client);
    InterpolateStep step{placed.cube_box(), {}, layers.size()};
    for (Index index = 0; index < std::ssize(points) && !layers.empty(); ++index) {
      std::optional<Voxel> position = positions[index];
      if (position && channels) position->z = layers.begin * one_voxel;
      if (!position || !partition.owned(client).contains(owner_of(*position))) continue;
      step.positions.push_back(*position);
      taken[client].push_back(index);
    }
    return step;
  });
  const Range all = channels.value_or(Range{0, 1});
  std::vector<float> values(points.size() * all.size(), blank);
  for (int client = 0; client < partition.clients(); ++client) {
    auto next = results[client].begin();
    for (Index layer = layers_of(client).begin; layer < layers_of(client).end; ++layer) {
      for (const Index index : taken[client])
        values[(layer - all.begin) * std::ssize(points) + index] = *next++;
    }
  }
  return values;
}

}  // namespace

std::vector<Point> points_between(Point start, Point end, std::optional<Index> count) {
  const Index samples = count.value_or(
      static_cast<Index>(std::ceil(std::sqrt(dot(end - start, end - start)) - 1e-9)) + 1);
  if ((count && samples < 2) || samples > most_line_samples) {
    throw field_error("samples",
                      fmt::format(" must be from 2 to {}, and is {}", most_line_samples, samples));
  }
  std::vector<Point> points;
  points.reserve(static_cast<std::size_t>(samples));
  // Multiplying first keeps a point that should lie on a voxel's centre exactly there.
  const auto steps = static_cast<double>(samples - 1);
  for (Index index = 0; index + 1 < samples; ++index) {
    const Point gone = static_cast<double>(index) * (end - start);
    points.push_back(start + Point{gone.x / steps, gone.y / steps, gone.z / steps});
  }
  points.push_back(end);
  return points;
}

Box voxels_around(const std::vector<Point>& points, const Box& box) {
  Box around;
  for (const Point& point : points) {
    Voxel voxel;
    for (const int axis : memory_order) voxel[axis] = nearest_voxel(box.along(axis), point[axis]);
    around = hull(around, Box{voxel, voxel + Voxel{1, 1, 1}});
  }
  return overlap(around.grown(1), box);
}

std::vector<float> sample_points(Job& job, const PlacedCube& placed,
                                 const std::vector<Point>& points) {
  return sample(job, placed, points, std::nullopt);
}

std::vector<float> sample_channels(Job& job, const PlacedCube& placed,
                                   const std::vector<Point>& points, Range channels) {
  return sample(job, placed, points, channels);
}

}  // namespace teravox
