// Lets CFITSIO read a gzipped file without inflating its images, which it would do whole.
#pragma once

#include "common/fits/byte_source.hpp"

namespace teravox {

/// A sparse file in memory with the source's headers and tables in their places, and holes where
/// the images are. With `stop_at_cube` it ends at the first cube that refers to no later table.
Descriptor make_skeleton(ByteSource& source, bool stop_at_cube);

}  // namespace teravox
