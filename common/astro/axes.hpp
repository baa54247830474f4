// Which of a file's axes are the cube's x, y and z, and which plane of the others is taken.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/astro/header_cards.hpp"
#include "common/geometry/box.hpp"

namespace teravox {

enum class AxisKind : std::uint8_t { other, sky, spectral, stokes };

/// Classifies an axis by its CTYPE. Axes count from 0.
AxisKind kind_of_axis(const HeaderCards& header, int axis);

/// A card of this key lists the Stokes planes, where their codes do not rise evenly.
inline constexpr const char* stokes_names_key = "POLNAMES";

/// Returns a plane's name, such as I, Q or RR, or a question mark if its code is unknown.
std::string stokes_name(const HeaderCards& header, int axis, Index plane);

struct AxisMap {
  static constexpr int none = -1;

  std::vector<Index> lengths;  ///< These are the lengths of the file's axes.
  std::vector<Index> planes;   ///< A file axis that the cube leaves out is read at this plane.
  std::array<int, 3> file_axes{none, none, none};  ///< These file axes become x, y and z.

  [[nodiscard]] Voxel shape() const;
  /// Returns the cube's axes in the file's order, fastest first.
  [[nodiscard]] AxisOrder order() const;
  /// Returns the range that a box of the cube covers on each of the file's axes.
  [[nodiscard]] std::vector<Range> ranges(const Box& box) const;
  /// Returns the strides of x, y and z in an array with these lengths, given in the file's order.
  [[nodiscard]] Voxel strides(const std::vector<Index>& array_lengths) const;
  /// Returns the offset of the cube's first voxel among the image's values.
  [[nodiscard]] Index first_value() const;
};

/// Says whether an axis measures time.
bool is_time_axis(const HeaderCards& header, int axis);
/// Returns the axis of time that a cube leaves out, or none. Its planes are the steps of a series.
int series_axis(const HeaderCards& header, const AxisMap& map);
/// Returns the plane that a cube takes of its Stokes axis, or 0 if it has none.
Index stokes_plane_of(const HeaderCards& header, const AxisMap& map);

/// `step` counts in the order of time, and is ignored without a series axis. `stokes` is a name
/// such as Q, a plane counted from 0, or empty for the first plane. Throws if the image has no such
/// plane, and adds to `warnings` when it leaves data out unasked.
AxisMap map_axes(const HeaderCards& header, std::vector<Index> lengths, const std::string& stokes,
                 std::vector<std::string>& warnings, Index step = 0);

}  // namespace teravox
