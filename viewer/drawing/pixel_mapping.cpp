#include "viewer/drawing/pixel_mapping.hpp"

#include <algorithm>
#include <cmath>

#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/base/error.hpp"
#include "common/protocol/boxes.hpp"

namespace teravox {
namespace {

/// Returns where an entry of a table of values lies among the voxels.
double place_of_entry(int entry, int entries) {
  return std::clamp(entry - 1.0, -0.5, entries - 2.5);
}

bool is_spectral_along(const wire::HeaderReply& header, int axis) {
  return header.has_image_spectral() && static_cast<int>(header.image_spectral().axis()) == axis;
}

Error unlike_images() {
  return Error(
      "the two images cannot be lined up; both need sky coordinates, or axes of the same kinds, or "
      "the same shape and no coordinates");
}

}  // namespace

double tabulated_at(const google::protobuf::RepeatedField<double>& values, double place) {
  const int entry = static_cast<int>(std::clamp(std::floor(place) + 1, 0.0, values.size() - 2.0));
  const double from = place_of_entry(entry, values.size());
  const double to = place_of_entry(entry + 1, values.size());
  return std::lerp(values[entry], values[entry + 1], (place - from) / (to - from));
}

std::optional<double> tabulated_place(const google::protobuf::RepeatedField<double>& values,
                                      double value) {
  const bool rises = *values.rbegin() > values[0];
  const auto after = std::ranges::partition_point(
      values, [=](double one) { return rises ? one < value : one > value; });
  if (after == values.begin() || after == values.end()) return std::nullopt;
  const auto entry = static_cast<int>(after - values.begin());
  return std::lerp(place_of_entry(entry - 1, values.size()), place_of_entry(entry, values.size()),
                   (value - values[entry - 1]) / (values[entry] - values[entry - 1]));
}

std::optional<double> matching_place(const wire::HeaderReply& cube, double channel,
                                     const wire::HeaderReply& other) {
  const Range own = box_in(cube.box()).along(z_axis);
  const Range channels = box_in(other.box()).along(z_axis);
  if (cube.spectral().empty() && other.spectral().empty() && own == channels) return channel;
  if (cube.spectral().empty() || other.spectral().empty())
    throw Error(
        "it is a cube, and its channels cannot be matched; give an image, such as a moment");
  std::string type = cube.frame().type();
  double value = tabulated_at(cube.spectral(), channel - static_cast<double>(own.begin));
  if (cube.has_rest_frequency_hz() && other.has_rest_frequency_hz() && !is_relative_to_rest(type)) {
    value = convert_spectral(value, type, "VRAD", cube.rest_frequency_hz());
    type = "VRAD";
  }
  const wire::HeaderReply& with_rest = other.has_rest_frequency_hz() ? other : cube;
  const auto rest = with_rest.has_rest_frequency_hz() ? std::optional(with_rest.rest_frequency_hz())
                                                      : std::nullopt;
  const auto place =
      tabulated_place(other.spectral(), convert_spectral(value, type, other.frame().type(), rest));
  return place ? std::optional(*place + static_cast<double>(channels.begin)) : place;
}

std::optional<Index> matching_channel(const wire::HeaderReply& cube, Index channel,
                                      const wire::HeaderReply& other) {
  const std::optional<double> place = matching_place(cube, static_cast<double>(channel), other);
  if (!place) return std::nullopt;
  const Range channels = box_in(other.box()).along(z_axis);
  return clamped<Index>(std::llround(*place), channels.begin, channels.end - 1);
}

PixelMapping::PixelMapping(const wire::HeaderReply& from, const wire::HeaderReply& to)
    : from_(HeaderCards(from.wcs_cards())), to_(HeaderCards(to.wcs_cards())) {
  if (from_.has_sky() != to_.has_sky()) throw unlike_images();
  if (!from_.has_sky()) {
    changes_ = {change_along(x_axis, from, to), change_along(y_axis, from, to)};
  } else if (from_.known_frame() && to_.known_frame()) {
    frame_change_ = FrameChange(*from_.known_frame(), *to_.known_frame());
  } else if (from_.frame_text() != to_.frame_text()) {
    throw Error("positions cannot be converted between " + from_.frame_text() + " and " +
                to_.frame_text());
  }
}

PixelMapping::AxisChange PixelMapping::change_along(int axis, const wire::HeaderReply& from,
                                                    const wire::HeaderReply& to) const {
  const Range old_voxels = box_in(from.box()).along(axis);
  const Range new_voxels = box_in(to.box()).along(axis);
  if (is_spectral_along(from, axis) != is_spectral_along(to, axis)) throw unlike_images();
  if (is_spectral_along(from, axis)) {
    const wire::SpectralFrame& old_frame = from.image_spectral().frame();
    const wire::SpectralFrame& new_frame = to.image_spectral().frame();
    if (old_frame.type() != new_frame.type() || old_frame.specsys() != new_frame.specsys())
      throw Error("the spectral axes of the two images differ in their type or their rest frame");
    return [=, old_axis = from.image_spectral(), new_axis = to.image_spectral()](double place) {
      const auto found = tabulated_place(
          new_axis.values(),
          tabulated_at(old_axis.values(), place - static_cast<double>(old_voxels.begin)));
      return found ? std::optional(*found + static_cast<double>(new_voxels.begin)) : found;
    };
  }
  const std::optional<LinearAxis> old_axis = from_.linear_axis(axis);
  const std::optional<LinearAxis> new_axis = to_.linear_axis(axis);
  if (!old_axis && !new_axis && old_voxels == new_voxels) return [](double place) { return place; };
  if (!old_axis || !new_axis || old_axis->type != new_axis->type) throw unlike_images();
  const std::optional<double> size =
      old_axis->unit == new_axis->unit ? 1 : unit_size(old_axis->unit, new_axis->unit);
  if (!size) throw unlike_images();
  return [=](double place) {
    return (*size * old_axis->at(place) - new_axis->first) / new_axis->step;
  };
}

std::optional<Point> PixelMapping::operator()(Point pixel) const {
  if (!from_.has_sky()) {
    const std::optional<double> x = changes_[0](pixel.x);
    const std::optional<double> y = changes_[1](pixel.y);
    return x && y ? std::optional(Point{*x, *y, 0}) : std::nullopt;
  }
  const std::optional<SkyPosition> sky = from_.sky_at({pixel.x, pixel.y});
  const auto place = sky ? to_.pixel_at(frame_change_(*sky)) : std::nullopt;
  return place ? std::optional(Point{place->x, place->y, 0}) : std::nullopt;
}

Box PixelMapping::covering(const Box& box, const Box& within) const {
  constexpr int steps = 32;
  Point low{HUGE_VAL, HUGE_VAL, 0};
  Point high{-HUGE_VAL, -HUGE_VAL, 0};
  for (int row = 0; row <= steps; ++row) {
    for (int column = 0; column <= steps; ++column) {
      const Point size = to_point(box.shape());
      const std::optional<Point> place =
          (*this)(to_point(box.begin) +
                  Point{size.x * column / steps - 0.5, size.y * row / steps - 0.5, 0});
      // Near the border of a projection, no few samples bound the rest.
      if (!place) return within;
      for (const int axis : {x_axis, y_axis}) {
        low[axis] = std::min(low[axis], (*place)[axis]);
        high[axis] = std::max(high[axis], (*place)[axis]);
      }
    }
  }
  Box covered = within;
  for (const int axis : {x_axis, y_axis}) {
    // Contours need a pixel beyond the edge, and the samples may have missed a bulge.
    const double margin = 2 + (high[axis] - low[axis]) / steps;
    const auto whole = [](double place) { return std::llround(std::clamp(place, -1e15, 1e15)); };
    covered = covered.with(
        axis,
        overlap({whole(low[axis] - margin), whole(high[axis] + margin) + 1}, within.along(axis)));
  }
  return covered;
}

}  // namespace teravox
