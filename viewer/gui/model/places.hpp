// Reads a place in a cube as people paste it from papers, databases and other programs.
#pragma once

#include "viewer/gui/model/requests.hpp"

namespace teravox::gui {

struct TypedPlace {
  Point voxel;      ///< What the text leaves out is the crosshair's. It may lie outside the cube.
  QString reading;  ///< This says how the text was understood.
};

/// Reads a position on the sky or in pixels, a spectral value or a channel, or both. Throws for
/// text that it cannot read, and for a place that the cube's coordinates do not reach.
TypedPlace read_place(const QString& typed, const View& view);

/// Returns the pixel at a position, or nothing if that is off the projection. Throws unless the
/// cube's frame can be converted.
std::optional<PixelPosition> pixel_at(const CubeFacts& facts, SkyPosition position,
                                      const SkyFrame& frame);

}  // namespace teravox::gui
