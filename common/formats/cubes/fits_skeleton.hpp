// Lets CFITSIO read a gzipped file, which it would inflate whole, or one that lacks its final
// padding.
#pragma once

#include <optional>

#include "common/formats/cubes/fits_bytes.hpp"

namespace teravox {

/// Returns a sparse file in memory with the source's headers and tables in their places, and holes
/// for the images. The descriptor is not open if CFITSIO can read the source as it is.
Descriptor make_skeleton(FitsBytes& source, std::optional<Index> last_hdu);

}  // namespace teravox
