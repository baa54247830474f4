// The service's images and frames, in the form in which figures are made from them.
#pragma once

#include <QImage>
#include "common/astro/header_cards.hpp"
#include "common/geometry/camera.hpp"
#include "common/protocol/operations/render.pb.h"
#include "common/rendering/transfer_function.hpp"
#include "viewer/figures/settings.hpp"

namespace teravox::figures {

struct Image {
  std::vector<Index> shape;
  HeaderCards cards;
  std::vector<float> values;
};

/// Adds a serialised ImagePart to the images received so far.
void add_part(std::vector<Image>& images, const std::string& bytes);

/// Returns the voxels that a reference takes of a whole cube. Its bounds must all be given, in
/// voxels.
Box box_of(const wire::CubeRef& cube, const Box& whole);
/// The request must give the whole camera, and leave nothing to the service's defaults.
Camera camera_of(const wire::RenderRequest& request);
RenderMode mode_of(const wire::RenderRequest& request);

/// A picture, with what it shows.
struct Frame {
  /// Throws if the pixels are damaged.
  Frame(const wire::RenderRequest& request, const wire::RenderReply& reply, const Box& whole);

  QImage image;
  Camera camera;
  Box box;
  wire::Display display;  ///< With every default filled in.
  std::string unit;
  RenderMode mode;
  bool is_clipped;
  double threshold;
  bool is_preview;

  /// That of the display, or the span of its transfer function.
  [[nodiscard]] Scale scale() const;
};

}  // namespace teravox::figures
