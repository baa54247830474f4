// Grows each source's mask by layers, for as long as they add significant flux.
#pragma once

#include "common/sources/runs.hpp"
#include "server/sources/local_noise.hpp"

namespace teravox {

/// The runs have the labels from 1 to `count`. A voxel goes to the source that reaches it first.
RunSet dilated(Job& job, const PlacedCube& placed, const LocalNoise& noise, RunSet runs,
               Index count);

}  // namespace teravox
