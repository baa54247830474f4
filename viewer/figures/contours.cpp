#include "viewer/figures/contours.hpp"

#include <array>
#include <cmath>

#include "common/base/error.hpp"

namespace teravox::figures {
namespace {

constexpr Index most_contour_points = 2'000'000;

/// A link joins the centres of two neighbouring pixels. That from pixel i to the right is 2i, and
/// the one upward is 2i + 1. This returns the link that a contour crosses after each, or -1.
std::vector<Index> next_links(const Raster& raster, double level) {
  const Index width = raster.width;
  std::vector<Index> next(2 * raster.values.size(), -1);
  for (Index pixel = 0; pixel + width + 1 < std::ssize(raster.values); ++pixel) {
    // Both lists run counterclockwise around the square between four centres.
    const std::array corners{raster.values[pixel], raster.values[pixel + 1],
                             raster.values[pixel + width + 1], raster.values[pixel + width]};
    const auto is_high = [&](int corner) { return corners[corner % 4] >= level; };
    if ((is_high(0) == is_high(1) && is_high(1) == is_high(2) && is_high(2) == is_high(3)) ||
        (pixel + 1) % width == 0)
      continue;
    const std::array links{2 * pixel, 2 * pixel + 3, 2 * (pixel + width), 2 * pixel + 1};
    const double mean = (0.0 + corners[0] + corners[1] + corners[2] + corners[3]) / 4;
    for (int side = 0; side < 4 && std::isfinite(mean); ++side) {
      if (!is_high(side) || is_high(side + 1)) continue;
      // At a saddle, the mean decides which two corners are joined.
      int exit = side;
      while (is_high(exit) || !is_high(exit + 1)) exit += mean >= level ? 1 : 3;
      next[links[side]] = links[exit % 4];
    }
  }
  return next;
}

Point crossing_of_link(const Raster& raster, Index link, double level) {
  const Index pixel = link / 2;
  const double from = raster.values[pixel];
  const double to = raster.values[pixel + (link % 2 == 0 ? 1 : raster.width)];
  Point place = to_point(Voxel{pixel % raster.width, pixel / raster.width, 0});
  place[static_cast<int>(link % 2)] += (level - from) / (to - from);
  return {raster.x.at((place.x + 0.5) / static_cast<double>(raster.width)),
          raster.y.at((place.y + 0.5) / static_cast<double>(raster.height)), 0};
}

/// Adds a line to the map's, broken where it leaves the projection or crosses its seam.
void add_moved(const Polyline& line, const PixelMapping& to_map, std::vector<Polyline>& lines) {
  std::optional<Point> before;
  for (std::size_t index = 0; index < line.size(); ++index) {
    const std::optional<Point> point = to_map(line[index]);
    bool continues = before && point;
    const auto length = [](Point step) { return std::hypot(step.x, step.y); };
    if (continues && length(*point - *before) > 4) {
      const std::optional<Point> middle = to_map(0.5 * (line[index - 1] + line[index]));
      continues =
          middle && length(*middle - 0.5 * (*before + *point)) < length(*point - *before) / 4;
    }
    if (point && !continues) lines.emplace_back();
    if (point) lines.back().push_back(*point);
    before = point;
  }
}

}  // namespace

std::vector<Polyline> trace_contour(const Raster& raster, double level) {
  std::vector<Index> next = next_links(raster, level);
  std::vector<bool> is_reached(next.size());
  for (const Index link : next) {
    if (link >= 0) is_reached[link] = true;
  }
  std::vector<Polyline> lines;
  // Lines that have ends are taken first, and loops are what is left.
  for (const bool takes_loops : {false, true}) {
    for (Index start = 0; start < std::ssize(next); ++start) {
      if (next[start] < 0 || is_reached[start] != takes_loops) continue;
      Polyline& line = lines.emplace_back();
      for (Index link = start; link >= 0; link = std::exchange(next[link], -1))
        line.push_back(crossing_of_link(raster, link, level));
    }
  }
  return lines;
}

std::vector<Contour> contours_on_map(const Raster& other, std::span<const double> levels,
                                     const PixelMapping& to_map) {
  std::vector<Contour> contours;
  Index points = 0;
  for (const double level : levels) {
    const std::vector<Polyline> lines = trace_contour(other, level);
    for (const Polyline& line : lines) points += std::ssize(line);
    if (points > most_contour_points)
      throw field_error("levels",
                        ": the contours have over 2,000,000 points, so they most likely trace "
                        "noise; raise the lowest level, or smooth the image");
    Contour& contour = contours.emplace_back(Contour{level, {}});
    for (const Polyline& line : lines) add_moved(line, to_map, contour.lines);
  }
  return contours;
}

}  // namespace teravox::figures
