#include "viewer/figures/resampling.hpp"

#include <cmath>

namespace teravox::figures {
namespace {

/// World coordinates are slow, so places are interpolated across any tile that is flat enough.
class Resampler {
 public:
  Resampler(Raster& target, const Raster& other, const PixelMapping& to_other)
      : target_(target),
        other_(other),
        to_other_(to_other),
        tolerance_(0.02 * other.x.length() / static_cast<double>(other.width)) {}

  void fill(Range columns, Range rows) {
    const Interval across{static_cast<double>(columns.begin), static_cast<double>(columns.end)};
    const Interval up{static_cast<double>(rows.begin), static_cast<double>(rows.end)};
    const auto exact = [&](double right, double above) {
      return to_other_({target_.x.at(across.at(right) / static_cast<double>(target_.width)),
                        target_.y.at(up.at(above) / static_cast<double>(target_.height)), 0})
          .value_or(Point{NAN, NAN, 0});
    };
    const Point middle = exact(0.5, 0.5);
    if (columns.size() * rows.size() == 1) return set(columns.begin, rows.begin, middle);
    const std::array corners{exact(0, 0), exact(1, 0), exact(0, 1), exact(1, 1)};
    const auto between = [&](double right, double above) {
      return (1 - above) * ((1 - right) * corners[0] + right * corners[1]) +
             above * ((1 - right) * corners[2] + right * corners[3]);
    };
    const auto is_off = [](Point place) { return std::isnan(place.x); };
    if (is_off(middle) && std::ranges::all_of(corners, is_off)) return;
    const Point miss = between(0.5, 0.5) - middle;
    if (!(std::hypot(miss.x, miss.y) <= tolerance_)) return split(columns, rows);
    for (Index row = rows.begin; row < rows.end; ++row) {
      for (Index column = columns.begin; column < columns.end; ++column)
        set(column, row,
            between(across.fraction_at(static_cast<double>(column) + 0.5),
                    up.fraction_at(static_cast<double>(row) + 0.5)));
    }
  }

 private:
  void split(Range columns, Range rows) {
    const bool is_wide = columns.size() > rows.size();
    const Range longer = is_wide ? columns : rows;
    const Index cut = longer.begin + longer.size() / 2;
    for (const Range half : {Range{longer.begin, cut}, Range{cut, longer.end}})
      is_wide ? fill(half, rows) : fill(columns, half);
  }

  void set(Index column, Index row, Point place) {
    if (std::isnan(place.x)) return;
    target_.values[row * target_.width + column] = other_.at({place.x, place.y}).value_or(blank);
  }

  Raster& target_;
  const Raster& other_;
  const PixelMapping& to_other_;
  double tolerance_;
};

}  // namespace

Raster resampled(Raster target, const Raster& other, const PixelMapping& to_other) {
  constexpr Index tile = 32;
  target.values.assign(static_cast<std::size_t>(target.width * target.height), blank);
  Resampler resampler(target, other, to_other);
  for (Index row = 0; row < target.height; row += tile) {
    for (Index column = 0; column < target.width; column += tile)
      resampler.fill({column, lesser(column + tile, target.width)},
                     {row, lesser(row + tile, target.height)});
  }
  return target;
}

}  // namespace teravox::figures
