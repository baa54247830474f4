#include "viewer/figures/graticule.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "viewer/figures/sky_labels.hpp"

namespace teravox::figures {
namespace {

/// Returns the least change from one angle to another. Latitudes never differ by over 180 degrees.
double turn_between(double from, double to) { return std::remainder(to - from, 360); }

/// Returns the shortest interval that holds the longitudes, or the whole circle if they fill it.
Interval span_of_longitudes(std::vector<double> longitudes) {
  std::ranges::sort(longitudes);
  Interval span{longitudes.front(), longitudes.back()};
  for (std::size_t index = 1; index < longitudes.size(); ++index) {
    const Interval around{longitudes[index], longitudes[index - 1] + 360};
    if (around.length() < span.length()) span = around;
  }
  return span.length() > 300 ? Interval{0, 360} : span;
}

}  // namespace

QLineF edge_of(const QRectF& area, Side side) {
  return std::array{
      QLineF(area.bottomLeft(), area.bottomRight()), QLineF(area.topLeft(), area.bottomLeft()),
      QLineF(area.topLeft(), area.topRight()), QLineF(area.topRight(), area.bottomRight())}
      .at(static_cast<std::size_t>(side));
}

QPointF outward_of(Side side) {
  return std::array{QPointF(0, 1), QPointF(-1, 0), QPointF(0, -1), QPointF(1, 0)}.at(
      static_cast<std::size_t>(side));
}

Graticule::Graticule(const Wcs& wcs, const PlotMap& map, double line_height)
    : wcs_(wcs),
      map_(map),
      styles_(wcs.is_equatorial() ? std::array{TickStyle::hours, TickStyle::degrees}
                                  : std::array{TickStyle::longitude, TickStyle::decimal}) {
  for (const Side side : all_sides) {
    for (int step = 0; step <= edge_steps; ++step)
      edges_.at(static_cast<std::size_t>(side)).at(step) =
          angles_at(point_on(side, static_cast<double>(step) / edge_steps));
  }
  // The file's own order stands unless the other is clearly better.
  const double usual = change(longitude, Side::bottom, true) * change(latitude, Side::left, true);
  const double turned = change(longitude, Side::left, true) * change(latitude, Side::bottom, true);
  is_longitude_below_ = wcs.longitude_is_x() ? turned <= 1.2 * usual : usual > 1.2 * turned;
  find_extent();
  for (const Coordinate coordinate : {longitude, latitude}) choose_step(coordinate, line_height);
}

std::optional<Graticule::Angles> Graticule::angles_at(QPointF screen) const {
  const QPointF pixel = map_.to_data(screen);
  const std::optional<SkyPosition> sky = wcs_.sky_at({pixel.x(), pixel.y()});
  return sky ? std::optional(Angles{sky->longitude_deg, sky->latitude_deg}) : std::nullopt;
}

std::optional<QPointF> Graticule::place_of(Coordinate coordinate, double own, double other) const {
  const auto pixel =
      wcs_.pixel_at(coordinate == longitude ? SkyPosition{own, other} : SkyPosition{other, own});
  return pixel ? std::optional(map_.to_screen({pixel->x, pixel->y})) : std::nullopt;
}

QPointF Graticule::point_on(Side side, double fraction) const {
  // The frame may be the very border of the projection.
  constexpr double inset = 1e-4;
  return edge_of(map_.area.adjusted(inset, inset, -inset, -inset), side).pointAt(fraction);
}

double Graticule::change(Coordinate coordinate, Side side, bool on_sphere) const {
  const auto& edge = edges_.at(static_cast<std::size_t>(side));
  double total = 0;
  for (std::size_t step = 1; step < edge.size(); ++step) {
    if (!edge[step - 1] || !edge[step]) continue;
    const double shortening = std::cos((*edge[step])[latitude] * radians_per_degree);
    total += std::abs(turn_between((*edge[step - 1])[coordinate], (*edge[step])[coordinate])) *
             (on_sphere && coordinate == longitude ? shortening : 1);
  }
  return total;
}

void Graticule::find_extent() {
  constexpr int steps = 12;
  std::array<std::vector<double>, 2> found;
  const auto add = [&](const std::optional<Angles>& angles) {
    for (std::size_t index = 0; angles && index < 2; ++index)
      found.at(index).push_back(angles->at(index));
  };
  for (const auto& edge : edges_) std::ranges::for_each(edge, add);
  for (int row = 1; row < steps; ++row) {
    for (int column = 1; column < steps; ++column)
      add(angles_at(map_.area.topLeft() +
                    QPointF(column * map_.area.width(), row * map_.area.height()) / steps));
  }
  if (found[longitude].empty()) return;
  for (const double pole : {-90, 90}) {
    const std::optional<QPointF> place = place_of(latitude, pole, found[longitude].back());
    if (!place || !map_.area.adjusted(1, 1, -1, -1).contains(*place)) continue;
    has_pole_ = true;
    found[latitude].push_back(pole);
  }
  const auto [lowest, highest] = std::ranges::minmax(found[latitude]);
  extents_ = {has_pole_ ? Interval{0, 360} : span_of_longitudes(found[longitude]),
              Interval{lowest, highest}};
}

void Graticule::choose_step(Coordinate coordinate, double line_height) {
  const double extent = extents_.at(coordinate).length();
  if (extent < 1e-11) return;
  const Side side = labelled_side(coordinate);
  const double length = edge_of(map_.area, side).length();
  const bool is_on_sky = std::ranges::all_of(edges_.at(static_cast<std::size_t>(side)),
                                             &std::optional<Angles>::has_value);
  const double span = is_on_sky ? std::max(change(coordinate, side, false), extent / 4) : extent;
  // Ticks are a few lines of text apart, and further on a large screen.
  const double lines = length / line_height;
  double parts = std::max(2.5, std::min(lines / (side == Side::bottom ? 2.8 : 2.4), 4 + lines / 8));
  double& step = steps_.at(coordinate) = angle_step(styles_.at(coordinate), span / parts);
  // One label alone gives no scale.
  while (is_on_sky && values_on_frame(coordinate) < 2 && ++parts < 6)
    step = angle_step(styles_.at(coordinate), span / parts);
  // Around a pole, the frame meets only the outer circles of latitude.
  if (has_pole_ && coordinate == latitude) step = angle_step(styles_[latitude], extent / 7);
}

Graticule::Coordinate Graticule::along(Side side) const {
  return (side == Side::bottom || side == Side::top) == is_longitude_below_ ? longitude : latitude;
}

Side Graticule::labelled_side(Coordinate coordinate) const {
  return along(Side::bottom) == coordinate ? Side::bottom : Side::left;
}

Graticule::Crossing Graticule::crossing_at(Coordinate coordinate, double value, Side side,
                                           Interval within, bool rises) const {
  Angles angles{};
  for (int halving = 0; halving < 14; ++halving) {
    angles = angles_at(point_on(side, within.at(0.5))).value_or(angles);
    const bool is_before = (turn_between(value, angles.at(coordinate)) < 0) == rises;
    (is_before ? within.from : within.to) = within.at(0.5);
  }
  Crossing crossing{value, point_on(side, within.at(0.5)), outward_of(side)};
  const double other = angles.at(1 - coordinate);
  const auto here = place_of(coordinate, value, other);
  const auto ahead =
      place_of(coordinate, value, other + 1e-3 * extents_.at(1 - coordinate).length());
  const QLineF step(here.value_or(QPointF()), ahead.value_or(QPointF()));
  if (!here || !ahead || step.length() < 1e-6 || step.length() > 20) return crossing;
  const QPointF direction = (step.p2() - step.p1()) / step.length();
  crossing.outward = QPointF::dotProduct(direction, crossing.outward) < 0 ? -direction : direction;
  return crossing;
}

std::vector<Graticule::Crossing> Graticule::crossings(Coordinate coordinate, Side side) const {
  const auto& edge = edges_.at(static_cast<std::size_t>(side));
  const double step = steps_.at(coordinate);
  std::vector<Crossing> found;
  for (int index = 0; index < edge_steps && step > 0; ++index) {
    if (!edge.at(index) || !edge.at(index + 1)) continue;
    const double from = edge.at(index)->at(coordinate);
    const double turn = turn_between(from, edge.at(index + 1)->at(coordinate));
    // The longitude jumps where the frame runs through a pole.
    if (std::abs(turn) > 90) continue;
    const double end = edge.at(index + 1)->at(coordinate);
    const auto first = std::llround(std::floor(from / step));
    // Both steps that share a sample must round it alike, so it is moved only by whole circles.
    const auto last = std::llround(std::floor(end / step) + (from + turn - end) / step);
    for (auto count = first; count != last; count += first < last ? 1 : -1) {
      const double value = static_cast<double>(first < last ? count + 1 : count) * step;
      found.push_back(crossing_at(coordinate, value, side,
                                  {1.0 * index / edge_steps, (index + 1.0) / edge_steps},
                                  first < last));
    }
  }
  return found;
}

std::size_t Graticule::values_on_frame(Coordinate coordinate) const {
  std::set<double> distinct;
  for (const Crossing& crossing : crossings(coordinate, labelled_side(coordinate)))
    distinct.insert(crossing.value_deg);
  return distinct.size();
}

QStringList Graticule::label(Coordinate coordinate, double value_deg) const {
  return angle_fields(styles_.at(coordinate), value_deg, steps_.at(coordinate));
}

std::vector<double> Graticule::values(Coordinate coordinate) const {
  const double step = steps_.at(coordinate);
  if (step == 0) return {};
  const Interval extent = extents_.at(coordinate);
  std::vector<double> all;
  for (auto count = std::llround(std::floor(extent.from / step));
       static_cast<double>(count - 1) * step < extent.to; ++count) {
    const double value = static_cast<double>(count) * step;
    if (coordinate == latitude ? std::abs(value) < 90 - step / 4
                               : all.empty() || value - all.front() < 360 - step / 2)
      all.push_back(value);
  }
  return all;
}

std::vector<Polyline> Graticule::lines(Coordinate coordinate) const {
  // The samples may have missed a little of the other coordinate's extent.
  const Interval extent = extents_.at(1 - coordinate);
  Interval run{extent.at(-0.15), extent.at(1.15)};
  if (coordinate == longitude) run = {std::max(-90.0, run.from), std::min(90.0, run.to)};
  if (run.length() > 360) run = {0, 360};
  const double tolerance = 0.1 * map_.x.length() / map_.area.width();
  std::vector<Polyline> all;
  for (const double value : values(coordinate)) {
    const auto line = [&](double fraction) -> std::optional<Point> {
      const std::optional<QPointF> place = place_of(coordinate, value, run.at(fraction));
      if (!place) return std::nullopt;
      const QPointF pixel = map_.to_data(*place);
      return Point{pixel.x(), pixel.y(), 0};
    };
    std::ranges::move(CurveTracer::trace(line, 23, tolerance), std::back_inserter(all));
  }
  return all;
}

std::vector<Graticule::Crossing> Graticule::inner_labels(Coordinate coordinate) const {
  const bool surrounds_pole = has_pole_ && coordinate == latitude;
  const bool has_sky_beside = change(coordinate, labelled_side(coordinate), false) > 0;
  // A frame that is too short for two labels has no room inside for them either.
  const bool is_short = edge_of(map_.area, labelled_side(coordinate)).length() < 100;
  if ((values_on_frame(coordinate) >= 2 && !surrounds_pole) || (is_short && has_sky_beside))
    return {};
  const Angles middle = angles_at(map_.area.center()).value_or(Angles{});
  std::vector<double> others = values(coordinate == longitude ? latitude : longitude);
  // Between the other lines, a label cannot be taken for theirs.
  for (double& other : others) other += steps_.at(1 - coordinate) / 2;
  std::erase_if(others, [=](double other) { return coordinate == longitude && other > 90; });
  std::ranges::stable_sort(others, {}, [&](double other) {
    return std::abs(turn_between(other, middle.at(1 - coordinate)));
  });
  // The labels share the value of the other coordinate at which the most of them show.
  std::vector<Crossing> best;
  for (const double other : others) {
    std::vector<Crossing> found;
    for (const double value : values(coordinate)) {
      const std::optional<QPointF> place = place_of(coordinate, value, other);
      if (place && map_.area.adjusted(8, 8, -8, -8).contains(*place))
        found.push_back({value, *place});
    }
    if (found.size() > best.size()) best = std::move(found);
  }
  return best;
}

}  // namespace teravox::figures
