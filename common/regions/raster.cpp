#include "common/regions/raster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"

namespace teravox {
namespace {

/// An edge that was drawn through the centres of pixels must take them, in spite of rounding.
constexpr double edge_slack = 1e-6;

Range centres_between(double low, double high, Range all) {
  const auto index = [&](double place) {
    return static_cast<Index>(
        std::clamp(place, static_cast<double>(all.begin), static_cast<double>(all.end)));
  };
  return {index(std::ceil(low - edge_slack)), index(std::floor(high + edge_slack) + 1)};
}

}  // namespace

void Allowance::spend(Index count) {
  spent_ += count;
  if (spent_ > most_)
    throw Error(fmt::format(
        "the region is too intricate, since it takes more than {} {}; use fewer shapes, a smaller "
        "--box or a --mask",
        most_, what_));
}

PixelRuns ellipse_runs(const PixelAxes& ellipse, const Box& box, Allowance& rows) {
  const auto& [centre, u, v] = ellipse;
  const double height = greater(std::hypot(u.y, v.y), 1e-30);
  const double lean = (u.x * u.y + v.x * v.y) / height;
  const double width = std::abs(cross(u, v).z) / height;
  const Range ys = centres_between(centre.y - height, centre.y + height, box.along(y_axis));
  rows.spend(ys.size());
  PixelRuns runs;
  for (Index y = ys.begin; y < ys.end; ++y) {
    const double up = std::clamp((static_cast<double>(y) - centre.y) / height, -1.0, 1.0);
    const double middle = centre.x + lean * up;
    const double half = width * std::sqrt(1 - up * up);
    const Range xs = centres_between(middle - half, middle + half, box.along(x_axis));
    if (!xs.empty()) runs.push_back({y, xs});
  }
  return runs;
}

PixelRuns polygon_runs(std::vector<Point> vertices, const Box& box, Allowance& rows) {
  for (Point& vertex : vertices) {
    if (std::abs(vertex.y - std::round(vertex.y)) <= edge_slack) vertex.y = std::round(vertex.y);
  }
  const auto for_each_edge = [&](auto visit) {
    for (std::size_t index = 0; index < vertices.size(); ++index) {
      const auto [low, high] = std::ranges::minmax(
          {vertices[index], vertices[(index + 1) % vertices.size()]}, {}, &Point::y);
      visit(low, high, centres_between(low.y, high.y, box.along(y_axis)));
    }
  };
  Index edge_rows = 0;
  for_each_edge([&](Point /*low*/, Point /*high*/, Range ys) { edge_rows += ys.size(); });
  rows.spend(edge_rows / 2);

  std::vector<PixelRun> runs;
  const auto add = [&](Index y, double from, double to) {
    runs.push_back({y, centres_between(lesser(from, to), greater(from, to), box.along(x_axis))});
  };
  std::vector<std::pair<Index, double>> crossings;
  for_each_edge([&](Point low, Point high, Range ys) {
    for (Index y = ys.begin; y < ys.end; ++y) {
      const auto row = static_cast<double>(y);
      if (row < low.y || row > high.y) continue;
      // An edge does not cross the row at its top, so each row is crossed an even number of times.
      if (row == high.y) {
        add(y, low.y == high.y ? low.x : high.x, high.x);
      } else {
        crossings.emplace_back(y, std::lerp(low.x, high.x, (row - low.y) / (high.y - low.y)));
      }
    }
  });
  std::ranges::sort(crossings);
  for (std::size_t index = 0; index + 1 < crossings.size(); index += 2)
    add(crossings[index].first, crossings[index].second, crossings[index + 1].second);
  return united(std::move(runs));
}

}  // namespace teravox
