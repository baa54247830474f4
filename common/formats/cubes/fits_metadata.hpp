// Gathers a cube's metadata from a FITS file's header, beam table and coordinate tables.
#pragma once

#include "common/formats/cubes/fits_file.hpp"

namespace teravox {

CubeMetadata read_metadata(FitsFile& file);

/// Returns all but the name, the warnings, the beams and the file's own header.
CubeMetadata metadata_of_axes(WorldAxes axes, const HeaderCards& header);

}  // namespace teravox
