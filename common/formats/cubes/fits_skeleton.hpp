// Lets CFITSIO read a gzipped file, which it would inflate whole, or one that lacks its final
// padding.
#pragma once

#include <optional>

#include "common/formats/cubes/fits_bytes.hpp"

namespace teravox {

/// A sparse file in memory with the source's headers and tables in their places, and holes where
/// the images are. It is not open if the source can serve as it is.
Descriptor make_skeleton(FitsBytes& source, std::optional<Index> last_hdu);

}  // namespace teravox
