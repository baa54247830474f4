// Makes the scenes of an order's images: maps with their layers, slices and PV diagrams.
#pragma once

#include "viewer/drawing/order.pb.h"
#include "viewer/figures/scenes.hpp"

namespace teravox::figures {

/// Returns a scene for each image, all in the same colours. `drawn` gets those, and any warnings.
std::vector<PlotScene> image_scenes(const wire::FigureOrder& order, const SharedFacts& facts,
                                    wire::DrawnFigure& drawn);

}  // namespace teravox::figures
