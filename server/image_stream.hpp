// Sends images to the caller in parts, no faster than it takes them.
#pragma once

#include <span>

#include "common/formats/images/image_header.hpp"
#include "common/geometry/stencil.hpp"
#include "server/job.hpp"

namespace teravox {

class ImageStream {
 public:
  /// A part holds at most this many values, so it is a good number to compute at a time.
  static constexpr Index batch_values = Index{1} << 20;

  /// Starts the request's next image. The header's extensions follow its last values.
  ImageStream(Job& job, const ImageHeader& header);

  void write(std::span<const float> values);

 private:
  Job& job_;
  Index unwritten_ = 1;
  std::string extensions_;
};

/// Returns the values of a small box, with x varying fastest.
RawVector<float> read_box(Job& job, const CubeBox& input);

/// Sends a box of a placed cube. The header may leave out axes of length 1. Voxels outside
/// a stencil are sent as blanks.
void stream_voxels(Job& job, const CubeBox& input, const ImageHeader& header,
                   const Stencil* stencil = nullptr);

}  // namespace teravox
