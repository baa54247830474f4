// Makes the plots of maps, diagrams and curves, using only results and a cube's CubeFacts.
#pragma once

#include "common/protocol/operations/moment.pb.h"
#include "common/protocol/operations/pv.pb.h"
#include "viewer/figures/cube_facts.hpp"
#include "viewer/figures/plot_content.hpp"

namespace teravox::figures {

/// A scene keeps the facts alive, because its axes refer to them.
using SharedFacts = std::shared_ptr<const CubeFacts>;

struct MapStyle {
  Scale scale;
  std::string colour_map;
  std::string unit;
};

/// Returns a map of the sky, with its colour bar and the beam of one channel.
PlotScene map_scene(const Raster& raster, const MapStyle& style, const SharedFacts& facts,
                    Index channel);

/// Returns the scene of a moment map, with a title and a style that suit its order. The title gives
/// the map's channels unless they are `usual_channels`.
PlotScene moment_scene(const wire::MomentRequest& request, const wire::MomentReply& reply,
                       const Raster& raster, MapStyle style, const SharedFacts& facts,
                       Range usual_channels, Index channel);

PlotScene pv_scene(const wire::PvReply& reply, const Raster& raster, const MapStyle& style,
                   const SharedFacts& facts, Range channels, const std::string& spectral_type);

struct Curve {
  std::vector<double> values;
  QString quantity;
  std::string unit;
  QString title;
  Index first_channel = 0;
  /// The values lie at these evenly spaced points on a line. If empty, each value is a channel's.
  std::vector<Point> points = {};

  /// Returns the first value's place along the axis, and the step from one value to the next.
  [[nodiscard]] double first() const {
    return points.empty() ? static_cast<double>(first_channel) : 0;
  }
  [[nodiscard]] double step() const;
};

PlotScene curve_scene(const Curve& curve, const SharedFacts& facts,
                      const std::string& spectral_type);

}  // namespace teravox::figures
