// Gathers a cube's metadata from a FITS file's header, beam table and coordinate tables.
#pragma once

#include "common/formats/cubes/fits_file.hpp"

namespace teravox {

CubeMetadata read_metadata(FitsFile& file);

}  // namespace teravox
