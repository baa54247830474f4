// Decodes the service's images and frames, so that figures can be made from them.
#pragma once

#include <QImage>
#include <optional>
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

/// Returns the box that `cube` selects within `whole`. Every bound must be given, and in voxels.
Box box_of(const wire::CubeRef& cube, const Box& whole);
/// The request must give the whole camera, and leave nothing to the service's defaults.
Camera camera_of(const wire::RenderRequest& request);
RenderMode mode_of(const wire::RenderRequest& request);

/// A rendered picture, together with the settings that produced it.
struct Frame {
  /// Throws if the pixels are damaged.
  Frame(const wire::RenderRequest& request, const wire::RenderReply& reply, const Box& whole);

  QImage image;
  Camera camera;
  Box box;
  wire::Display display;  ///< The service has filled in every default here.
  std::string unit;
  RenderMode mode;
  bool is_clipped;
  double threshold;
  bool is_preview;
  std::optional<double> rough_fraction;  ///< Only this part of the channels had been read.
  Index step = 0;                        ///< This is the step of a series.

  /// Returns the span of the transfer function if there is one, and otherwise the display's range.
  [[nodiscard]] Scale scale() const;
};

}  // namespace teravox::figures
