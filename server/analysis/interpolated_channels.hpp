// New channels that are interpolated at given places along the spectral axis.
#pragma once

#include <span>

#include "server/analysis/new_channels.hpp"

namespace teravox {

/// The places are in SI units of the spectral `type`, which is the cube's own if it is empty. This
/// also gives `grid` its new channels.
NewChannels interpolated_channels(Job& job, const RequestedCube& old,
                                  std::span<const double> places, const std::string& type,
                                  NewGrid& grid);

}  // namespace teravox
