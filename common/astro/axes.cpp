#include "common/astro/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/astro/spectral.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

/// `axis` is the Stokes axis, or else a left-out one that can be chosen by number, or none.
Index stokes_plane(const HeaderCards& header, int axis, Index length, const std::string& wanted) {
  const bool is_stokes = axis != AxisMap::none && kind_of_axis(header, axis) == AxisKind::stokes;
  const auto number = parse_integer(wanted);
  if (number && *number >= 0 && *number < length) return *number;
  if (!is_stokes && length == 1 && upper_case(wanted) == "I") return 0;
  std::string names;
  for (Index plane = 0; is_stokes && plane < std::min<Index>(length, 12); ++plane) {
    if (stokes_name(header, axis, plane) == upper_case(wanted)) return plane;
    names += stokes_name(header, axis, plane) + ", ";
  }
  if (axis == AxisMap::none) throw Error("there is no Stokes axis; leave out --stokes");
  throw Error(fmt::format("there is no Stokes plane {}; --stokes can be {}a number from 0 to {}",
                          printable(wanted), names.empty() ? "" : names + "or ", length - 1));
}

void choose_cube_axes(const HeaderCards& header, AxisMap& map) {
  std::vector<int> unused;
  for (int axis = 0; axis < std::ssize(map.lengths); ++axis) {
    if (kind_of_axis(header, axis) != AxisKind::stokes) unused.push_back(axis);
  }
  const auto take = [&](int cube_axis, auto suits) {
    const auto found = std::ranges::find_if(unused, suits);
    if (map.file_axes[cube_axis] != AxisMap::none || found == unused.end()) return;
    map.file_axes[cube_axis] = *found;
    unused.erase(found);
  };
  const auto is = [&](AxisKind kind) {
    return [&header, kind](int axis) { return kind_of_axis(header, axis) == kind; };
  };
  const auto anything = [](int /*axis*/) { return true; };

  // An image stays an image, even if one of its two axes is spectral.
  if (map.lengths.size() != 2) take(z_axis, is(AxisKind::spectral));
  if (std::ranges::count_if(unused, is(AxisKind::sky)) >= 2) {
    take(x_axis, is(AxisKind::sky));
    take(y_axis, is(AxisKind::sky));
  }
  take(x_axis, anything);
  take(y_axis, anything);
  take(z_axis, [&](int axis) { return map.lengths[axis] > 1; });
  take(z_axis, anything);
}

}  // namespace

std::string stokes_name(const HeaderCards& header, int axis, Index plane) {
  if (const std::string listed = header.text(stokes_names_key); !listed.empty()) {
    const std::vector<std::string_view> own = split(listed, ',');
    return plane < std::ssize(own) ? upper_case(own[plane]) : "?";
  }
  constexpr std::array names{"YX", "XY", "YY", "XX", "LR", "RL", "LL",
                             "RR", "?",  "I",  "Q",  "U",  "V"};
  const double step = header.number(axis_key("CDELT", axis)).value_or(1);
  const double code =
      header.number(axis_key("CRVAL", axis)).value_or(0) +
      (static_cast<double>(plane) + 1 - header.number(axis_key("CRPIX", axis)).value_or(0)) * step;
  return code >= -8 && code <= 4 ? names.at(std::lround(code) + 8) : "?";
}

AxisKind kind_of_axis(const HeaderCards& header, int axis) {
  const std::string type = upper_case(header.text(axis_key("CTYPE", axis)));
  const std::string stem = (type + "----").substr(0, 4);
  if (type.starts_with("STOKES")) return AxisKind::stokes;
  // A type such as DELTA or WAVEBAND only starts like a standard one.
  if (type.size() > 4 && type[4] != '-')
    return type == "VELOCITY" ? AxisKind::spectral : AxisKind::other;
  if (stem == "RA--" || stem == "DEC-" || stem.ends_with("LON") ||
      (stem.ends_with("LAT") && stem != "FLAT") ||
      ((stem.ends_with("LN") || stem.ends_with("LT")) && type.size() >= 8)) {
    return AxisKind::sky;
  }
  return stem == "FELO" || spectral_unit(stem) != nullptr ? AxisKind::spectral : AxisKind::other;
}

Voxel AxisMap::shape() const {
  Voxel shape;
  for (const int axis : memory_order)
    shape[axis] = file_axes[axis] == none ? 1 : lengths[file_axes[axis]];
  return shape;
}

AxisOrder AxisMap::order() const {
  AxisOrder order = memory_order;
  std::ranges::stable_sort(order, {},
                           [this](int axis) { return static_cast<unsigned>(file_axes[axis]); });
  return order;
}

std::vector<Range> AxisMap::ranges(const Box& box) const {
  std::vector<Range> ranges;
  ranges.reserve(planes.size());
  for (const Index plane : planes) ranges.push_back({plane, plane + 1});
  for (const int axis : memory_order) {
    if (file_axes[axis] != none) ranges[file_axes[axis]] = box.along(axis);
  }
  return ranges;
}

Voxel AxisMap::strides(const std::vector<Index>& array_lengths) const {
  Voxel strides{1, 1, 1};
  for (const int axis : memory_order) {
    for (int faster = 0; faster < file_axes[axis]; ++faster) strides[axis] *= array_lengths[faster];
  }
  return strides;
}

Index AxisMap::first_value() const {
  Index offset = 0;
  for (std::size_t axis = lengths.size(); axis-- > 0;)
    offset = offset * lengths[axis] + planes[axis];
  return offset;
}

bool is_time_axis(const HeaderCards& header, int axis) {
  const std::string type = upper_case(header.text(axis_key("CTYPE", axis)));
  return is_among(type.substr(0, type.find('-')), {"TIME", "UTC", "TAI", "TT", "TDB", "GPS"}) &&
         !type.ends_with("-LOG");
}

int series_axis(const HeaderCards& header, const AxisMap& map) {
  for (int axis = 0; axis < std::ssize(map.lengths); ++axis) {
    if (map.lengths[axis] > 1 && std::ranges::count(map.file_axes, axis) == 0 &&
        is_time_axis(header, axis))
      return axis;
  }
  return AxisMap::none;
}

Index stokes_plane_of(const HeaderCards& header, const AxisMap& map) {
  for (int axis = 0; axis < std::ssize(map.lengths); ++axis) {
    if (kind_of_axis(header, axis) == AxisKind::stokes) return map.planes[axis];
  }
  const int of_series = series_axis(header, map);
  Index plane = 0;
  for (int axis = 0; axis < std::ssize(map.lengths); ++axis)
    plane = axis == of_series ? plane : greater(plane, map.planes[axis]);
  return plane;
}

AxisMap map_axes(const HeaderCards& header, std::vector<Index> lengths, const std::string& stokes,
                 std::vector<std::string>& warnings, Index step) {
  AxisMap map;
  map.planes.resize(lengths.size());
  map.lengths = std::move(lengths);
  choose_cube_axes(header, map);

  std::vector<int> left_out;
  for (int axis = 0; axis < std::ssize(map.lengths); ++axis) {
    const bool is_stokes = kind_of_axis(header, axis) == AxisKind::stokes;
    if (std::ranges::count(map.file_axes, axis) == 0 && (is_stokes || map.lengths[axis] > 1)) {
      left_out.insert(is_stokes ? left_out.begin() : left_out.end(), axis);
    }
  }
  const int of_series = series_axis(header, map);
  if (of_series != AxisMap::none) {
    const Index last = map.lengths[of_series] - 1;
    const double rate = header.number(axis_key("CDELT", of_series)).value_or(1) *
                        header.number(fmt::format("PC{0}_{0}", of_series + 1)).value_or(1);
    map.planes[of_series] = clamped<Index>(rate < 0 ? last - step : step, 0, last);
    // Without a Stokes axis, --stokes N chooses a plane of this one.
    if (!parse_integer(stokes) || step != 0 || left_out.front() != of_series)
      std::erase(left_out, of_series);
  }
  if (!stokes.empty() && left_out.empty()) {
    stokes_plane(header, AxisMap::none, 1, stokes);
  } else if (!stokes.empty()) {
    map.planes[left_out[0]] = stokes_plane(header, left_out[0], map.lengths[left_out[0]], stokes);
    left_out.erase(left_out.begin());
  }
  for (const int axis : left_out) {
    if (kind_of_axis(header, axis) == AxisKind::stokes) continue;
    warnings.push_back(fmt::format("axis {} has {} planes, and only the first is used", axis + 1,
                                   map.lengths[axis]));
  }
  return map;
}

}  // namespace teravox
