#include "viewer/gui/model/region_shapes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/regions/projection.hpp"
#include "common/regions/sky_axes.hpp"
#include "viewer/figures/outlines.hpp"
#include "viewer/files/region_writer.hpp"

namespace teravox::gui {
namespace {

using ShapeKind = RegionShape::Kind;
using ValueUnit = RegionValue::Unit;

constexpr double least_half_axis_pixels = 0.25;

bool has_vertices(const RegionShape& shape) {
  return shape.kind == ShapeKind::polygon || shape.kind == ShapeKind::path;
}

bool is_circular(const RegionShape& shape) {
  return shape.kind == ShapeKind::ellipse && shape.outer.along == shape.outer.across;
}

/// Runs `work` on a projection that keeps its warnings to itself. The service gives them when it
/// measures the shape, as it does the cause for one that cannot be laid on the cube.
template <class Result>
Result projected(const CubeMetadata& cube, auto work) {
  const RegionTarget target{cube, cube.box, std::nullopt, [](const std::string& /*warning*/) {}};
  try {
    RegionProjection projection({}, target);
    return work(projection);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

bool is_on_sky(const RegionShape& shape) {
  return shape.frame && !shape.is_sized_in_pixels && !shape.points.front().x.is_pixel() &&
         (!shape.planes.range || shape.planes.range->unit != RegionRange::Unit::channel);
}

std::vector<RegionShape> copies_of(const std::vector<SharedShape>& shapes) {
  std::vector<RegionShape> copies;
  copies.reserve(shapes.size());
  for (const SharedShape& shape : shapes) copies.push_back(*shape);
  return copies;
}

std::string measured_region(const ViewState& state) {
  if (!state.chosen_region) return "";
  const Index chosen = *state.chosen_region;
  std::vector<RegionShape> shapes;
  for (Index index = std::max<Index>(0, chosen); index < std::ssize(state.regions); ++index) {
    const RegionShape& shape = *state.regions[index];
    if (index == chosen && shape.kind == ShapeKind::path) return "";
    if (shape.kind == ShapeKind::path || (chosen >= 0 && index > chosen && shape.adds)) continue;
    shapes.push_back(shape);
    shapes.back().label.clear();
    if (index != chosen || shape.adds) continue;
    // An exclusion that is chosen is measured by itself.
    shapes.back().adds = true;
    break;
  }
  try {
    return shapes.empty() ? "" : region_text(shapes);
  } catch (const Error&) {
    return "";  // One needs DS9's format and another CRTF, so they cannot be measured together.
  }
}

void add_shapes(ViewState& state, const std::vector<RegionShape>& shapes) {
  std::size_t vertices = 0;
  for (const SharedShape& shape : state.regions) vertices += shape->points.size();
  for (const RegionShape& shape : shapes) vertices += shape.points.size();
  if (state.regions.size() + shapes.size() > limits::most_shapes ||
      vertices > limits::most_vertices)
    throw Error(fmt::format(
        "The viewer holds up to {} shapes with {} vertices. The commands' --region takes more.",
        limits::most_shapes, limits::most_vertices));
  if (shapes.empty()) return;
  state.chosen_region = std::ssize(state.regions);
  state.sight.reset();
  for (const RegionShape& shape : shapes)
    state.regions.push_back(std::make_shared<RegionShape>(shape));
}

void remove_chosen_shape(ViewState& state) {
  const std::optional<Index> chosen = std::exchange(state.chosen_region, std::nullopt);
  if (chosen == all_regions) state.regions.clear();
  if (chosen >= 0) state.regions.erase(state.regions.begin() + *chosen);
}

ShapeEditor::ShapeEditor(const CubeFacts& facts, const std::string& cube_name)
    : wcs_(*facts.wcs()), cube_(metadata_for_regions(facts, cube_name)) {}

RegionPoint ShapeEditor::point_like(const RegionShape& shape, QPointF place) const {
  if (shape.points.front().x.is_pixel())
    return {{place.x(), ValueUnit::pixel}, {place.y(), ValueUnit::pixel}};
  std::optional<SkyPosition> sky = wcs_.sky_at({place.x(), place.y()});
  if (!sky) throw Error("That place is off the sky.");
  if (shape.frame && wcs_.known_frame()) sky = FrameChange(*wcs_.known_frame(), *shape.frame)(*sky);
  return {{sky->longitude_deg, ValueUnit::degree}, {sky->latitude_deg, ValueUnit::degree}};
}

RegionShape ShapeEditor::empty_shape(ShapeKind kind, QPointF first) const {
  RegionShape shape;
  shape.kind = kind;
  if (const std::optional<SkyFrame> own = wcs_.known_frame()) {
    // Both formats, and every program that reads them, know these frames.
    const bool is_common = own->is_icrs() || own->system == SkyFrame::System::galactic;
    shape.frame = is_common ? SkyFrame{own->system, own->equinox} : SkyFrame{};
  }
  shape.is_turned_on_sky = shape.frame && !has_vertices(shape);
  shape.is_sized_in_pixels = !shape.frame && !has_vertices(shape);
  shape.points = {{{0, shape.frame ? ValueUnit::degree : ValueUnit::pixel}, {}}};
  shape.points = {point_like(shape, first)};
  return shape;
}

double ShapeEditor::length_for(const RegionShape& shape, QLineF line) const {
  line.setLength(std::max(line.length(), least_half_axis_pixels));
  if (shape.is_sized_in_pixels) return line.length();
  const auto degrees = wcs_.separation_deg({line.x1(), line.y1()}, {line.x2(), line.y2()});
  if (!degrees || *degrees == 0) throw Error("That place is off the sky.");
  return *degrees;
}

RegionShape ShapeEditor::circle(QLineF radius) const {
  RegionShape shape = empty_shape(ShapeKind::ellipse, radius.p1());
  if (radius.isNull()) radius.setP2(radius.p1() + QPointF(least_half_axis_pixels, 0));
  shape.outer.along = shape.outer.across = length_for(shape, radius);
  return shape;
}

RegionShape ShapeEditor::between_corners(ShapeKind kind, QLineF diagonal) const {
  const QPointF centre = diagonal.center();
  RegionShape shape = empty_shape(kind, centre);
  const auto half = [](double side) {
    return std::max(std::abs(side) / 2, least_half_axis_pixels);
  };
  const QPointF along = centre + QPointF(half(diagonal.dx()), 0);
  shape.outer = {length_for(shape, {centre, along}),
                 length_for(shape, {centre, centre + QPointF(0, half(diagonal.dy()))})};
  if (!shape.is_turned_on_sky) return shape;
  const auto position = [&](QPointF place) {
    const RegionPoint point = point_like(shape, place);
    return SkyPosition{point.x.value, point.y.value};
  };
  const SkyAxes compass = SkyAxes::turned(position(centre), 0, {});
  const Point ahead = direction_of(position(along));
  shape.angle_deg =
      std::atan2(dot(ahead, compass.second), dot(ahead, compass.first)) / radians_per_degree;
  return shape;
}

RegionShape ShapeEditor::polygon(const std::vector<QPointF>& vertices) const {
  RegionShape shape = empty_shape(ShapeKind::polygon, vertices.front());
  for (const QPointF vertex : std::span(vertices).subspan(1))
    shape.points.push_back(point_like(shape, vertex));
  return shape;
}

std::vector<RegionShape> ShapeEditor::imported(const std::string& text,
                                               std::vector<std::string>& warnings) const {
  Region region = parse_region(text);
  const RegionTarget target{cube_, cube_.box, std::nullopt,
                            [&](const std::string& warning) { warnings.push_back(warning); }};
  RegionProjection projection(region, target);
  if (region.shapes.size() > limits::most_shapes) return region.shapes;
  for (RegionShape& shape : region.shapes) {
    // This refuses what the commands would, with the line and the column.
    projection.outline_of(shape, 1);
    if (shape.points.front().x.is_pixel()) continue;
    const bool has_hours = shape.frame ? shape.frame->is_equatorial() : wcs_.is_equatorial();
    for (RegionPoint& point : shape.points) {
      if (has_hours && point.x.unit != ValueUnit::degree) point.x.value *= 15;
      point.x.unit = point.y.unit = ValueUnit::degree;
    }
    if (!shape.frame && (has_vertices(shape) || shape.is_turned_on_sky))
      shape.frame = wcs_.known_frame();
    static_cast<void>(region_text({&shape, 1}));
  }
  return region.shapes;
}

std::vector<Polyline> ShapeEditor::outline(const RegionShape& shape) const {
  return projected<std::vector<Polyline>>(
      cube_, [&](RegionProjection& projection) { return projection.outline_of(shape, 0.01); });
}

std::vector<QPointF> ShapeEditor::pixels_of(const RegionShape& shape) const {
  std::vector<QPointF> pixels;
  for (const Point& point : projected<Polyline>(
           cube_, [&](RegionProjection& projection) { return projection.vertices_of(shape); }))
    pixels.emplace_back(point.x, point.y);
  return pixels;
}

std::vector<QPointF> ShapeEditor::handles(const RegionShape& shape) const {
  if (has_vertices(shape)) return pixels_of(shape);
  std::vector<QPointF> ends;
  // An ellipse's outline starts at the end of its first axis.
  RegionShape ellipse = shape;
  ellipse.kind = ShapeKind::ellipse;
  while (ends.size() < (is_circular(shape) ? 1U : 2U)) {
    const std::vector<Polyline> lines = outline(ellipse);
    if (lines.empty()) return {};
    ends.emplace_back(lines[0][0].x, lines[0][0].y);
    std::swap(ellipse.outer.along, ellipse.outer.across);
    ellipse.angle_deg += 90;
  }
  return ends;
}

RegionShape ShapeEditor::moved(RegionShape shape, QPointF shift) const {
  const std::vector<QPointF> pixels = pixels_of(shape);
  for (std::size_t index = 0; index < pixels.size(); ++index)
    shape.points[index] = point_like(shape, pixels[index] + shift);
  return shape;
}

RegionShape ShapeEditor::with_handle_at(RegionShape shape, std::size_t handle,
                                        QPointF place) const {
  if (has_vertices(shape)) {
    shape.points.at(handle) = point_like(shape, place);
    return shape;
  }
  const std::vector<QPointF> centre = pixels_of(shape);
  const std::vector<QPointF> ends = handles(shape);
  if (centre.empty() || handle >= ends.size() || place == centre[0]) return shape;
  const QLineF before(centre[0], ends[handle]);
  const QLineF after(centre[0], place);
  const double length = length_for(shape, after);
  const bool both = is_circular(shape);
  for (const auto axis : {&HalfAxes::along, &HalfAxes::across}) {
    if (!both && (axis == &HalfAxes::along) != (handle == 0)) continue;
    shape.hole.*axis *= length / (shape.outer.*axis);
    shape.outer.*axis = length;
  }
  if (both) return shape;
  // Qt's angles run from x away from y. On the sky, so do a shape's if east is to the right.
  double sense = -1;
  if (shape.is_turned_on_sky) {
    const auto [x, y] = wcs_.pixel_steps();
    if (x.longitude_deg * y.latitude_deg > y.longitude_deg * x.latitude_deg) sense = 1;
  }
  shape.angle_deg = std::remainder(shape.angle_deg + sense * before.angleTo(after), 360);
  return shape;
}

}  // namespace teravox::gui
