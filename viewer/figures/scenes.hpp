// Makes the plots of maps and diagrams, using only results and a cube's CubeFacts.
#pragma once

#include "common/protocol/operations/moment.pb.h"
#include "common/protocol/operations/pv.pb.h"
#include "viewer/figures/cube_facts.hpp"
#include "viewer/figures/plot_content.hpp"

namespace teravox::figures {

struct MapStyle {
  Scale scale;
  std::string colour_map;
  std::string unit;
};

PlotScene raster_scene(Axis x, Axis y, const Raster& raster, const MapStyle& style,
                       const SharedFacts& facts);

/// Returns a map with its colour bar, and with layers that have the sky and the beam of one
/// channel.
PlotScene map_scene(const Raster& raster, const MapStyle& style, const SharedFacts& facts,
                    Index channel);

/// Returns `style` with a range, and for a velocity field a colour map, that suit a moment.
MapStyle moment_style(wire::MomentRequest::Order order, const Raster& raster, MapStyle style);
/// The title names the map's channels if they are given.
QString moment_title(const wire::MomentRequest& request, const wire::MomentReply& reply,
                     std::optional<Range> channels = std::nullopt);

/// `origin` is the sample from which offsets count.
PlotScene pv_scene(const wire::PvReply& reply, const Raster& raster, const MapStyle& style,
                   const SharedFacts& facts, Range channels, const std::string& spectral_type,
                   double origin = 0);

}  // namespace teravox::figures
