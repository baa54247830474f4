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

/// From CTYPE. Axes count from 0.
AxisKind kind_of_axis(const HeaderCards& header, int axis);

/// I, Q, RR and so on, or a question mark.
std::string stokes_name(const HeaderCards& header, int axis, Index plane);

struct AxisMap {
  static constexpr int none = -1;

  std::vector<Index> lengths;  ///< Of the file's axes.
  std::vector<Index> planes;   ///< For each of the file's axes, the plane taken if it is left out.
  std::array<int, 3> file_axes{none, none, none};  ///< For x, y and z.

  [[nodiscard]] Voxel shape() const;
  /// The cube's axes as the file orders them.
  [[nodiscard]] AxisOrder order() const;
  /// The range of each file axis that a box of the cube takes.
  [[nodiscard]] std::vector<Range> ranges(const Box& box) const;
  /// Steps along x, y and z in an array whose axes are in file order and have these lengths.
  [[nodiscard]] Voxel strides(const std::vector<Index>& array_lengths) const;
  /// Where the cube's first voxel lies among the image's values.
  [[nodiscard]] Index first_value() const;
};

/// `stokes` is a name such as Q, a plane counted from 0, or empty for the first plane. Throws if
/// the image has no such plane, and adds to `warnings` when it leaves data out unasked.
AxisMap map_axes(const HeaderCards& header, std::vector<Index> lengths, const std::string& stokes,
                 std::vector<std::string>& warnings);

}  // namespace teravox
