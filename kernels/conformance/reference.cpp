#include "kernels/conformance/reference.hpp"

#include <algorithm>
#include <cmath>

namespace teravox::reference {
namespace {

double trilinear_in(const Box& box, const std::vector<float>& values, const Box& bounds,
                    Point point) {
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    double weight = 1;
    Voxel voxel;
    for (const int axis : memory_order) {
      const double node = std::floor(point[axis]) + ((corner >> axis) & 1);
      weight *= 1 - std::abs(point[axis] - node);
      voxel[axis] = std::clamp(static_cast<Index>(node), bounds.begin[axis], bounds.end[axis] - 1);
    }
    if (weight > 0) sum += weight * values.at(box.offset_of(voxel));
  }
  return sum;
}

double cell_coordinate(const NoiseCellGrid& grid, int axis, double voxel) {
  const Index length = grid.box.shape()[axis];
  const Index count = grid.counts[axis];
  const auto middle = [&](Index cell) {
    const Index twice =
        2 * grid.box.begin[axis] + cell * length / count + (cell + 1) * length / count - 1;
    return static_cast<double>(twice) / 2;
  };
  double coordinate = 0;
  for (Index cell = 0; cell + 1 < count; ++cell)
    coordinate += std::clamp((voxel - middle(cell)) / (middle(cell + 1) - middle(cell)), 0.0, 1.0);
  return coordinate;
}

TransferPoint classify(const TransferFunction& function, double value) {
  const auto to = std::ranges::upper_bound(function, value, {}, &TransferPoint::value);
  if (to == function.begin()) return function.front();
  if (to == function.end()) return function.back();
  const TransferPoint& from = *(to - 1);
  const double part = (value - from.value) / (to->value - from.value);
  TransferPoint point{value, {}, std::lerp(from.opacity, to->opacity, part)};
  for (int channel = 0; channel < 3; ++channel) {
    point.colour[channel] = std::lerp(from.colour[channel], to->colour[channel], part);
  }
  return point;
}

}  // namespace

std::vector<float> Cube::values(const Box& chunk) const {
  std::vector<float> found;
  for (Index offset = 0; offset < chunk.volume(); ++offset) {
    const float value = at(chunk.voxel_at(offset));
    if (!std::isnan(value)) found.push_back(value);
  }
  return found;
}

Summary summarize(const std::vector<float>& values) {
  if (values.empty()) return {};
  long double mean = 0;
  for (const float value : values) mean += value;
  mean /= static_cast<long double>(values.size());
  long double m2 = 0;
  for (const float value : values) m2 += (value - mean) * (value - mean);
  return {std::ssize(values), static_cast<double>(mean), static_cast<double>(m2),
          std::ranges::min(values), std::ranges::max(values)};
}

Counts histogram(const std::vector<float>& values, const std::vector<double>& edges) {
  Counts counts{std::vector<Index>(edges.size() + 1)};
  for (const double value : values) {
    const Index slot = std::ranges::upper_bound(edges, value) - edges.begin();
    ++counts.slots[value == edges.back() ? slot - 1 : slot];
  }
  return counts;
}

double trilinear(const Cube& cube, const Box& bounds, Point point) {
  return trilinear_in(cube.box, cube.voxels, bounds, point);
}

double significance(const MiniMap& map, Point point, double value) {
  Point place;
  for (const int axis : memory_order) {
    const double below = std::floor(point[axis]);
    place[axis] = std::lerp(cell_coordinate(map.grid, axis, below),
                            cell_coordinate(map.grid, axis, below + 1), point[axis] - below);
  }
  return (value - trilinear_in(map.cells, map.centers, map.cells, place)) /
         trilinear_in(map.cells, map.sigmas, map.cells, place);
}

std::vector<double> samples(const Cube& cube, const Lattice& lattice, const Box& part, Index column,
                            Index row, const MiniMap* map) {
  const auto voxels = [](Index position) {
    return std::ldexp(static_cast<double>(position), -fraction_bits);
  };
  std::vector<double> found;
  for (Index plane = 0;
       plane < lattice.bounds.shape()[lattice.depth_axis] * lattice.planes_per_voxel; ++plane) {
    Point point;
    point[lattice.columns.axis] = voxels(lattice.columns.position(column, plane));
    point[lattice.rows.axis] = voxels(lattice.rows.position(row, plane));
    point[lattice.depth_axis] = voxels(lattice.depth_position(plane));
    Voxel nearest;
    for (const int axis : memory_order)
      nearest[axis] = static_cast<Index>(std::floor(point[axis] + 0.5));
    if (!part.contains(nearest) || plane % lattice.plane_stride != lattice.plane_phase) continue;
    const double sample = trilinear(cube, lattice.bounds, point);
    if (!std::isnan(sample))
      found.push_back(map == nullptr ? sample : significance(*map, point, sample));
  }
  if (!lattice.ascending) std::ranges::reverse(found);
  return found;
}

std::array<double, 4> colour(const std::vector<double>& samples, const TransferFunction& function,
                             double step_length) {
  std::array<double, 4> ray{0, 0, 0, 1};
  for (const double sample : samples) {
    const TransferPoint point = classify(function, sample);
    const double passed = std::pow(1 - point.opacity, step_length);
    for (int channel = 0; channel < 3; ++channel)
      ray[channel] += ray[3] * (1 - passed) * point.colour[channel];
    ray[3] *= passed;
  }
  return ray;
}

}  // namespace teravox::reference
