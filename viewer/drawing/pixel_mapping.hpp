// Lines up the pixels of two images by their world coordinates.
#pragma once

#include <array>
#include <optional>

#include "common/astro/wcs.hpp"
#include "common/protocol/operations/header.pb.h"

namespace teravox {

/// Returns the coordinate at a place among voxels. `values` are those of the first outer face, of
/// each voxel and of the last face, and `place` counts from the first voxel.
double tabulated_at(const google::protobuf::RepeatedField<double>& values, double place);
/// This is the inverse of tabulated_at(). It returns nothing beyond the outer faces.
std::optional<double> tabulated_place(const google::protobuf::RepeatedField<double>& values,
                                      double value);

/// Returns the place among the channels of `other` that has the spectral value of a place in
/// `cube`, or nothing if it lies beyond them. Cubes of different lines are matched in velocity.
/// Throws if the two axes cannot be compared.
std::optional<double> matching_place(const wire::HeaderReply& cube, double channel,
                                     const wire::HeaderReply& other);
std::optional<Index> matching_channel(const wire::HeaderReply& cube, Index channel,
                                      const wire::HeaderReply& other);

class PixelMapping {
 public:
  /// Throws unless both images are on the sky, or have axes of the same kinds. Images without any
  /// coordinates line up pixel by pixel if they have one shape.
  PixelMapping(const wire::HeaderReply& from, const wire::HeaderReply& to);

  /// Returns nothing if either pixel is off its projection.
  [[nodiscard]] std::optional<Point> operator()(Point pixel) const;
  /// Returns a box of the second image that holds all of a box of the first. Its z is unchanged.
  [[nodiscard]] Box covering(const Box& box, const Box& within) const;

 private:
  using AxisChange = std::function<std::optional<double>(double)>;

  [[nodiscard]] AxisChange change_along(int axis, const wire::HeaderReply& from,
                                        const wire::HeaderReply& to) const;

  Wcs from_;
  Wcs to_;
  FrameChange frame_change_;
  std::array<AxisChange, 2> changes_;  ///< These serve for images that are not on the sky.
};

}  // namespace teravox
