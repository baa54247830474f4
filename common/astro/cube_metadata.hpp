// All that is known about a cube apart from its voxels, whatever format it came from.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/astro/beam.hpp"
#include "common/astro/wcs.hpp"

namespace teravox {

struct CubeMetadata {
  std::string name;  ///< Messages call the cube by this name.
  Box box;           ///< The cube has these voxels, in the coordinates of `grid`.
  Box grid;          ///< This is the whole original cube. A derived cube may be a part of it.
  std::string unit;
  Beams beams;
  /// An image without a spectral axis may still say where in the band it lies.
  std::optional<double> image_frequency_hz;
  HeaderCards observation;            ///< These are OBJECT, TELESCOP, HISTORY and the like.
  std::vector<std::string> warnings;  ///< These say which of a file's voxels were left out.
  /// This is the file's unchanged header, for people to read. A derived cube has none.
  std::shared_ptr<const HeaderCards> file_header;

  /// Builds `wcs` and `coordinate_warnings`, and keeps the arguments so that it can be done again.
  void set_coordinates(std::shared_ptr<const WorldAxes> world_axes, const SpectralOverrides& given);

  std::shared_ptr<const WorldAxes> axes;
  SpectralOverrides overrides;
  std::shared_ptr<const Wcs> wcs;
  /// These say what was assumed about the coordinates.
  std::vector<std::string> coordinate_warnings;
};

/// Returns the cards for the unit, for the typical beam of some channels, and for the observation.
HeaderCards brightness_cards(const CubeMetadata& cube, Range channels);

}  // namespace teravox
