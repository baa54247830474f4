// Which old channels make each channel of a regridded cube, and with what weights.
#pragma once

#include "common/astro/new_grid.hpp"
#include "common/processing/averaging.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

/// The averaging takes single pixels, from the corner of the old cube's box.
struct NewChannels {
  Averaging averaging;
  Beams beams;  ///< A new channel has the beam of the old one at its middle.
};

/// Takes whole blocks of `bin` channels, and multiplies the values by `gain`.
NewChannels binned_channels(Job& job, const RequestedCube& old, Index bin, double gain = 1);

/// These two also give `grid` its new channels.
NewChannels even_channels(Job& job, const RequestedCube& old, const wire::Quantity& width,
                          const std::string& spectral_type, NewGrid& grid);
NewChannels channels_like(Job& job, const RequestedCube& old, const RequestedCube& other,
                          bool takes_nearest, NewGrid& grid);

/// Says whether a cube's z axis has coordinates.
bool has_channel_values(const CubeMetadata& cube);

}  // namespace teravox
