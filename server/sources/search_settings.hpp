// What a request asks of the source finder, with its defaults filled in.
#pragma once

#include <optional>

#include "common/protocol/operations/find.pb.h"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

struct SearchSettings {
  /// Checks the request, and reads only the header.
  SearchSettings(Job& job, const RequestedCube& requested, const wire::FindRequest& request);

  [[nodiscard]] wire::FindReply::Settings to_wire() const;

  double threshold = 5;
  std::vector<Point> fwhms = {{0, 0, 0}, {3, 3, 0}, {6, 6, 0}};
  std::vector<Index> boxcars = {1, 3, 7, 15};
  float replacement = 2;
  Voxel least_size{5, 5, 5};
  Voxel merge{1, 1, 1};
  double least_reliability = 0;
  bool dilates = false;
  std::vector<std::uint8_t> is_searched;  ///< This has an entry for each channel of the box.

 private:
  void choose_for(Job& job, const RequestedCube& requested);
  void take_filters(Job& job, const RequestedCube& requested, const wire::FindRequest& request);
};

/// Returns the FWHM of a round beam with the area of the cube's, in pixels, if it has one.
std::optional<double> beam_pixels(const CubeMetadata& cube);

/// Returns the product of a beam's FWHMs in pixels. The Gaussian's own area is about 1.133 of that.
std::optional<double> beam_box_pixels(const CubeMetadata& cube, const std::optional<Beam>& beam);

}  // namespace teravox
