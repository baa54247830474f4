// Sends images to the caller in parts, no faster than it takes them.
#pragma once

#include <span>

#include "common/formats/images/image_header.hpp"
#include "server/job.hpp"

namespace teravox {

class ImageStream {
 public:
  /// The most values in one part, and so a good number to make at a time.
  static constexpr Index batch_values = Index{1} << 20;

  /// Starts the request's next image. The header's extensions follow its last values.
  ImageStream(Job& job, const ImageHeader& header);

  void write(std::span<const float> values);

 private:
  Job& job_;
  Index unwritten_ = 1;
  std::string extensions_;
};

/// Sends a box of a resident cube, whose axes of length 1 the header may have left out.
void stream_voxels(Job& job, const CubeBox& input, const ImageHeader& header);

}  // namespace teravox
