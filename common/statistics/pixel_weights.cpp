#include "common/statistics/pixel_weights.hpp"

#include <algorithm>
#include <cmath>

namespace teravox {
namespace {

constexpr double weight_tolerance = 1e-6;

double knot_place(const Box& pixels, int axis, double knot, Index knots) {
  return static_cast<double>(pixels.begin[axis]) +
         knot * static_cast<double>(pixels.shape()[axis] - 1) / static_cast<double>(knots - 1);
}

}  // namespace

PixelWeights PixelWeights::sample(const Box& pixels,
                                  const std::function<double(double x, double y)>& at) {
  constexpr Index most_knots = Index{1} << 20;
  const Voxel most{greater<Index>(2, pixels.shape().x), greater<Index>(2, pixels.shape().y), 1};
  Box grid{{}, {lesser<Index>(5, most.x), lesser<Index>(5, most.y), 1}};
  while (true) {
    const auto place_of = [&](Point knot) {
      return Point{knot_place(pixels, x_axis, knot.x, grid.end.x),
                   knot_place(pixels, y_axis, knot.y, grid.end.y), 0};
    };
    PixelWeights weights{pixels, grid.end.x, {}};
    for (Index index = 0; index < grid.volume(); ++index) {
      const Point place = place_of(to_point(grid.voxel_at(index)));
      weights.knots.push_back(at(place.x, place.y));
    }
    // Each axis is refined by itself, since a weight often depends on only one.
    Box finer = grid;
    const double largest = std::ranges::max(weights.knots);
    for (const int axis : {x_axis, y_axis}) {
      const Box gaps = grid.with(axis, {0, grid.end[axis] < most[axis] ? grid.end[axis] - 1 : 0});
      double error = 0;
      for (Index index = 0; index < gaps.volume(); ++index) {
        Point middle = to_point(gaps.voxel_at(index));
        middle[axis] += 0.5;
        const Point place = place_of(middle);
        error =
            greater(error, std::abs(at(place.x, place.y) - weights.at(place.x, place.y)) / largest);
      }
      weights.error = greater(weights.error, error);
      const auto growth =
          static_cast<Index>(std::ceil(std::sqrt(lesser(error / weight_tolerance, 64.0))));
      if (growth > 1) finer.end[axis] = lesser(most[axis], growth * (grid.end[axis] - 1) + 1);
    }
    if (finer == grid || finer.volume() > most_knots) {
      const auto is_one = [](double weight) { return std::abs(weight - 1) < weight_tolerance; };
      if (std::ranges::all_of(weights.knots, is_one)) weights.knots.clear();
      return weights;
    }
    grid = finer;
  }
}

double PixelWeights::at(double x, double y) const {
  if (knots.empty()) return 1;
  const auto locate = [this](int axis, double place, Index count) {
    const double knot = (place - static_cast<double>(pixels.begin[axis])) *
                        static_cast<double>(count - 1) /
                        static_cast<double>(greater<Index>(1, pixels.shape()[axis] - 1));
    const Index before = clamped<Index>(static_cast<Index>(knot), 0, count - 2);
    return std::pair(before, knot - static_cast<double>(before));
  };
  const auto [column, across] = locate(x_axis, x, columns);
  const auto [row, up] = locate(y_axis, y, std::ssize(knots) / columns);
  const double* const below = &knots[row * columns + column];
  const double* const above = below + columns;
  return (1 - up) * (below[0] + across * (below[1] - below[0])) +
         up * (above[0] + across * (above[1] - above[0]));
}

std::vector<float> PixelWeights::plane(const Box& box) const {
  std::vector<float> weights;
  weights.reserve(static_cast<std::size_t>(box.strides().z));
  for (Index y = box.begin.y; y < box.end.y; ++y) {
    for (Index x = box.begin.x; x < box.end.x; ++x)
      weights.push_back(static_cast<float>(at(static_cast<double>(x), static_cast<double>(y))));
  }
  return weights;
}

}  // namespace teravox
