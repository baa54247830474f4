// All that is known about a cube apart from its voxels.
#pragma once

#include "common/astro/beam.hpp"
#include "common/astro/wcs.hpp"

namespace teravox {

struct CubeMetadata {
  std::string name;
  int hdu = 0;
  Box box;   ///< In the file's voxel coordinates.
  Box grid;  ///< That file's whole cube, which a derived cube may be a part of.
  std::string unit;
  Beams beams;
  std::shared_ptr<const Wcs> wcs;
  HeaderCards observation;                        ///< OBJECT, TELESCOP and the like.
  std::vector<std::string> warnings;             ///< About which voxels are taken.
  std::vector<std::string> coordinate_warnings;  ///< About the coordinates and the beam.
};

CubeMetadata describe_cube(FitsFile& file, const SpectralOverrides& overrides);

/// The unit, the beam that is typical of some channels, and the observation.
HeaderCards brightness_cards(const CubeMetadata& cube, Range channels);

}  // namespace teravox
