// All that is known about a cube apart from its voxels.
#pragma once

#include "common/fits/beam.hpp"
#include "common/fits/wcs.hpp"

namespace teravox {

struct CubeDescription {
  std::string name;
  int hdu = 0;
  Box box;  ///< In the file's voxel coordinates.
  std::string unit;
  Beams beams;
  std::shared_ptr<const Wcs> wcs;
  FitsHeader observation;                        ///< OBJECT, TELESCOP and the like.
  std::vector<std::string> warnings;             ///< About which voxels are taken.
  std::vector<std::string> coordinate_warnings;  ///< About the coordinates and the beam.
};

CubeDescription describe_cube(CubeFile& file, const SpectralOverrides& overrides);

/// The cards for a FITS file that holds a box of the cube.
FitsHeader cards_for(const CubeDescription& cube, const Box& box);

}  // namespace teravox
