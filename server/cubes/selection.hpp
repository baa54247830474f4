// From the cube named in a request to a box of voxels that the clients hold.
#pragma once

#include "common/protocol/cube.pb.h"
#include "common/statistics/moments.hpp"
#include "server/cubes/resident_cube.hpp"
#include "server/job.hpp"

namespace teravox {

/// What a request names, known from the header alone.
struct Subject {
  std::shared_ptr<const CubeSource> source;
  CubeDescription description;  ///< With the request's overrides.
  Box box;
  bool no_cache = false;
};

/// `spectral_type` is as for Coordinates.
Subject find_subject(Job& job, const wire::CubeRef& reference,
                     const std::string& spectral_type = "");

/// Keeps its cube in memory.
struct Selection : Subject {
  std::shared_ptr<ResidentCube> cube;

  [[nodiscard]] Region region() const { return {cube->id(), box}; }

  template <class Compute>
  auto remembered(const std::string& what, Compute compute) const {
    return cube->remembered(what + ' ' + box_text(box), no_cache, compute);
  }
};

/// Check the rest of a request first: this may load for minutes.
Selection select(Job& job, Subject subject);

Moments moments_of(Job& job, const Selection& selection);

}  // namespace teravox
