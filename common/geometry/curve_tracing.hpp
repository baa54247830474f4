// Follows a curve through a projection that may bend it, cut it or leave parts of it out.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "common/geometry/vec.hpp"

namespace teravox {

using Polyline = std::vector<Point>;

class CurveTracer {
 public:
  /// A curve returns its point for a number from 0 to 1, or nothing where it is left out.
  using Curve = std::function<std::optional<Point>(double)>;

  /// Returns lines that stay within `tolerance` of the curve in x and y. The curve is first cut
  /// into `pieces`, and a part of it that is shorter than half a piece may be missed.
  static std::vector<Polyline> trace(const Curve& curve, int pieces, double tolerance) {
    CurveTracer tracer(curve, tolerance);
    Sample from{0, curve(0)};
    tracer.lines_.emplace_back(from.point ? 1 : 0, from.point.value_or(Point{}));
    for (int piece = 1; piece <= pieces; ++piece) {
      const double end = static_cast<double>(piece) / pieces;
      const Sample to{end, curve(end)};
      tracer.follow(from, to, most_halvings);
      from = to;
    }
    std::erase_if(tracer.lines_, [](const Polyline& line) { return line.size() < 2; });
    return std::move(tracer.lines_);
  }

 private:
  static constexpr int most_halvings = 10;

  struct Sample {
    double at;
    std::optional<Point> point;
  };

  CurveTracer(const Curve& curve, double tolerance) : curve_(curve), tolerance_(tolerance) {}

  void follow(const Sample& from, const Sample& to, int halvings) {
    const Sample middle{(from.at + to.at) / 2, curve_((from.at + to.at) / 2)};
    if (!from.point && !middle.point && !to.point) return;
    if (from.point && middle.point && to.point) {
      const Point bend = *middle.point - 0.5 * (*from.point + *to.point);
      if (std::hypot(bend.x, bend.y) <= tolerance_) return lines_.back().push_back(*to.point);
    }
    if (halvings > 0) {
      follow(from, middle, halvings - 1);
      return follow(middle, to, halvings - 1);
    }
    // What does not straighten as it is halved is a gap or a jump.
    if (to.point) lines_.push_back({*to.point});
  }

  const Curve& curve_;
  double tolerance_;
  std::vector<Polyline> lines_;
};

}  // namespace teravox
