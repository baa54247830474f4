// Measures the mini-map of a placed cube, and leaves it with the clients for clipping.
#pragma once

#include <memory>
#include <vector>

#include "common/protocol/noise_settings.pb.h"
#include "common/steps/noise.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/teams/working_memory.hpp"

namespace teravox {

/// Holds a request's settings for a mini-map, which the constructor checks.
struct NoisePlan {
  NoisePlan(Job& job, const RequestedCube& requested, const wire::NoiseSettings& settings);

  NoiseCellGrid grid;
  Estimator estimator;
};

/// Returns each noise cell's own measurement, which ignores any mask. The service caches it.
std::shared_ptr<const std::vector<CellNoise>> measure_noise(Job& job, const PlacedCube& placed,
                                                            const NoisePlan& plan);

/// Counts the memory that it takes to make a mini-map from measured cells.
Charge charge_for_filling(Job& job, const NoisePlan& plan);

struct ClipPlan {
  ClipPlan(Job& job, const RequestedCube& requested, const wire::ClipSettings& settings);

  NoisePlan noise;
  float threshold;
};

/// The clients keep the map for as long as this lives, or the service remembers it.
struct Clipping {
  std::shared_ptr<Holding> holding;
  HeldClip clip;
  double peak = 0;  ///< This is roughly the greatest significance in the requested box.
  Charge charge = nullptr;
};

Clipping prepare_clipping(Job& job, const PlacedCube& placed, const ClipPlan& plan);
/// Gives the placed cube's mini-map to a reduced copy, in which its cells divide `box`.
Clipping prepare_clipping(Job& job, const PlacedCube& placed, const ClipPlan& plan,
                          Placement& target, const Box& box);

}  // namespace teravox
