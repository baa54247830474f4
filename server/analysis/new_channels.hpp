// Which old channels make each channel of a regridded cube, and with what weights.
#pragma once

#include "common/astro/new_grid.hpp"
#include "common/processing/averaging.hpp"
#include "common/processing/sky_map.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

inline constexpr Index most_new_channels = Index{1} << 22;

/// The averaging takes single pixels, from the corner of the old cube's box.
struct NewChannels {
  Averaging averaging;
  Beams beams;  ///< A new channel has the beam of the old one at its middle.
};

/// Takes `count` blocks of `bin` channels, of which the last may be partial. Values are multiplied
/// by `gain` and scaled to the new beams. Without a gain, neither is done.
NewChannels binned_channels(Job& job, const RequestedCube& old, Index bin, Index count,
                            std::optional<double> gain);

/// These two also give `grid` its new channels.
NewChannels even_channels(Job& job, const RequestedCube& old, const wire::Quantity& width,
                          const std::string& spectral_type, NewGrid& grid);
NewChannels channels_like(Job& job, const RequestedCube& old, const RequestedCube& other,
                          SkyMethod method, NewGrid& grid);

/// Says whether a cube's z axis has coordinates.
bool has_channel_values(const CubeMetadata& cube);

}  // namespace teravox
