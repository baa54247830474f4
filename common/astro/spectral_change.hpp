// Describes a cube's channels by another spectral type, without moving any of them.
#pragma once

#include "common/astro/cube_metadata.hpp"

namespace teravox {

/// The axis becomes a table if no formula of the FITS standard describes it. Throws if the cube has
/// no spectral axis, or lacks a rest frequency that the change needs.
void change_spectral_type(CubeMetadata& cube, const std::string& type);

}  // namespace teravox
