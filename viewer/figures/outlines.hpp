// Lays the shapes of a region on a map.
#pragma once

#include "common/astro/cube_metadata.hpp"
#include "viewer/figures/cube_facts.hpp"
#include "viewer/figures/map_layers.hpp"

namespace teravox::figures {

struct RegionToOutline {
  std::string text;       ///< This is in the format of DS9 or CRTF.
  std::string cube_name;  ///< Messages call the cube so.
  /// Positions that name no frame are in this one, or else in the cube's.
  std::optional<SkyFrame> frame = {};
  double tolerance_pixels = 0.01;
};

/// Returns as much of a cube's metadata as a RegionProjection needs.
CubeMetadata metadata_for_regions(const CubeFacts& facts, const std::string& cube_name);

/// Returns an outline for each shape, in the cube's pixels. Errors give the line and the column.
std::vector<Outline> outlines_of(const RegionToOutline& region, const CubeFacts& facts,
                                 std::vector<std::string>& warnings);

}  // namespace teravox::figures
