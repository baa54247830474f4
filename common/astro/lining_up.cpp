#include "common/astro/lining_up.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

/// Headers round their numbers, so one grid is not always described to the last digit.
constexpr double slack_voxels = 0.05;

/// A voxel of the target, and where it lies in the source, along one axis.
struct Tie {
  double target;
  double source;
};

/// Returns whole voxels from one end of a range to the other, at most `most` of them.
std::vector<double> spread_over(Range range, Index most) {
  const Index count = lesser(range.size(), most);
  std::vector<double> places;
  places.reserve(static_cast<std::size_t>(count));
  for (Index index = 0; index < count; ++index) {
    const Index place = range.begin + index * (range.size() - 1) / greater<Index>(1, count - 1);
    places.push_back(static_cast<double>(place));
  }
  return places;
}

bool fit_axis(const std::vector<Tie>& ties, int axis, VoxelMap& map) {
  if (ties.empty()) return false;
  for (const double step : {1.0, -1.0}) {
    const Tie& middle = ties[ties.size() / 2];
    const double origin = std::round(middle.source - step * middle.target);
    if (std::abs(origin) < 1e15 && std::ranges::all_of(ties, [&](const Tie& tie) {
          return std::abs(origin + step * tie.target - tie.source) <= slack_voxels;
        })) {
      map.origin[axis] = static_cast<Index>(origin);
      map.step[axis] = static_cast<Index>(step);
      return true;
    }
  }
  return false;
}

/// The two grids need to agree only where both have voxels, so the smaller one is sampled. A
/// projection repeats beyond its cube, so each place is sought from the smaller in the larger.
bool line_up_sky(const CubeMetadata& source, const CubeMetadata& target, VoxelMap& map) {
  const bool samples_source = source.box.strides().z < target.box.strides().z;
  const CubeMetadata& from = samples_source ? source : target;
  const CubeMetadata& to = samples_source ? target : source;
  const std::optional<SkyFrame> first = from.wcs->known_frame();
  const std::optional<SkyFrame> second = to.wcs->known_frame();
  if ((!first || !second) && from.wcs->frame_text() != to.wcs->frame_text()) return false;
  const FrameChange change = first && second ? FrameChange(*first, *second) : FrameChange();
  std::array<std::vector<Tie>, 2> ties;
  // A second pixel shows the scale of a source that has only one.
  const Box box = hull(from.box, Box{from.box.begin, from.box.begin + Voxel{2, 2, 1}});
  for (const double y : spread_over(box.along(y_axis), 9)) {
    for (const double x : spread_over(box.along(x_axis), 9)) {
      const std::optional<SkyPosition> place = from.wcs->sky_at({x, y});
      // A pole, and the seam of a map of the whole sky, each have several pixels.
      const auto own = place ? from.wcs->pixel_at(*place) : std::nullopt;
      if (!own || std::abs(place->latitude_deg) > 89.999 ||
          std::hypot(own->x - x, own->y - y) > 0.5)
        continue;
      const std::optional<PixelPosition> pixel = to.wcs->pixel_at(change(*place));
      if (!pixel) continue;
      ties[0].push_back(samples_source ? Tie{pixel->x, x} : Tie{x, pixel->x});
      ties[1].push_back(samples_source ? Tie{pixel->y, y} : Tie{y, pixel->y});
    }
  }
  return fit_axis(ties[0], x_axis, map) && fit_axis(ties[1], y_axis, map);
}

bool line_up_channels(const CubeMetadata& source, const CubeMetadata& target, VoxelMap& map) {
  const Wcs& from = *source.wcs;
  const Wcs& to = *target.wcs;
  // A velocity belongs to the line of its own cube.
  const Wcs& with_line = is_relative_to_rest(from.channel_type()) ? from : to;
  const std::optional<double> rest = with_line.rest_frequency_hz()
                                         ? with_line.rest_frequency_hz()
                                         : (&with_line == &to ? from : to).rest_frequency_hz();
  if (!rest && is_relative_to_rest(from.channel_type()) != is_relative_to_rest(to.channel_type()))
    return false;
  std::vector<Tie> ties;
  bool has_outside = false;
  for (const double z : spread_over(source.box.along(z_axis), 257)) {
    const double value = convert_spectral(from.spectral_at(z).value_or(std::nan("")),
                                          from.channel_type(), to.channel_type(), rest);
    const std::optional<double> channel = std::isnan(value) ? std::nullopt : to.channel_at(value);
    has_outside = has_outside || !channel;
    if (channel) ties.push_back({*channel, z});
  }
  return (!has_outside || ties.size() > 1) && fit_axis(ties, z_axis, map);
}

/// Returns nothing if the two axes do not measure the same thing.
std::optional<bool> line_up_linear(const CubeMetadata& source, const CubeMetadata& target, int axis,
                                   VoxelMap& map) {
  const std::optional<LinearAxis> from = source.wcs->linear_axis(axis);
  const std::optional<LinearAxis> to = target.wcs->linear_axis(axis);
  if (!from || !to) return std::nullopt;
  const std::optional<Unit> unit = parse_unit(to->unit);
  std::optional<double> size = unit ? unit_size(from->unit, unit->name) : std::nullopt;
  if (from->unit == to->unit) size = 1;
  if (!size || upper_case(from->type) != upper_case(to->type)) return false;
  std::vector<Tie> ties;
  for (const double voxel : spread_over(source.box.along(axis), 2))
    ties.push_back({(from->at(voxel) * *size - to->first) / to->step, voxel});
  return fit_axis(ties, axis, map);
}

/// Returns "" if the axis lines up.
std::string line_up_plain(const CubeMetadata& source, const CubeMetadata& target, int axis,
                          VoxelMap& map) {
  const std::string name(1, "xyz"[axis]);
  if (const std::optional<bool> fits = line_up_linear(source, target, axis, map))
    return *fits ? "" : "its coordinates along " + name + " differ";
  if (source.grid.along(axis) == target.grid.along(axis)) return "";
  map.origin[axis] = source.box.begin[axis] - target.box.begin[axis];
  return source.box.shape()[axis] == target.box.shape()[axis]
             ? ""
             : "one of them has no coordinates along " + name + ", and they differ in shape (" +
                   shape_text(source.box.shape()) + " and " + shape_text(target.box.shape()) + ")";
}

}  // namespace

LiningUp line_up(const CubeMetadata& source, const CubeMetadata& target) {
  const Wcs& from = *source.wcs;
  const Wcs& to = *target.wcs;
  VoxelMap map;
  if (from.has_sky() && to.has_sky()) {
    if (!from.has_the_sky_of(to) && !line_up_sky(source, target, map))
      return {{}, "its pixels lie elsewhere on the sky"};
  } else {
    for (const int axis : {x_axis, y_axis}) {
      if (std::string obstacle = line_up_plain(source, target, axis, map); !obstacle.empty())
        return {{}, obstacle};
    }
  }
  if (source.box.shape().z == 1) {
    map.origin.z = source.box.begin.z;
    map.step.z = target.box.along(z_axis) == source.box.along(z_axis) ? 1 : 0;
    if (map.step.z == 1) map.origin.z = 0;
  } else if (from.channel_type().empty() || to.channel_type().empty()) {
    if (std::string obstacle = line_up_plain(source, target, z_axis, map); !obstacle.empty())
      return {{}, obstacle};
  } else if (!from.specsys().empty() && !to.specsys().empty() && from.specsys() != to.specsys()) {
    return {{}, "its channels are in the frame " + from.specsys() + ", and not " + to.specsys()};
  } else if (!line_up_channels(source, target, map)) {
    return {{}, "its channels lie elsewhere in the band"};
  }
  return {map};
}

std::optional<VoxelMap> line_up_by_index(const CubeMetadata& source, const CubeMetadata& target) {
  if (source.grid == target.grid) return VoxelMap{};
  if (source.box.shape() == target.box.shape())
    return VoxelMap{source.box.begin - target.box.begin};
  return std::nullopt;
}

}  // namespace teravox
