// From the cube named in a request to a box of voxels that the clients hold.
#pragma once

#include "common/protocol/cube.pb.h"
#include "common/statistics/summary.hpp"
#include "server/teams/placement.hpp"
#include "server/job.hpp"

namespace teravox {

/// What a request names, known from the header alone.
struct RequestedCube {
  std::shared_ptr<const CubeRecord> source;
  CubeMetadata description;  ///< With the request's overrides.
  Box box;
  bool no_cache = false;
  bool wants_mask = false;
  SpectralOverrides overrides;
};

/// `spectral_type` is as for Coordinates.
RequestedCube requested_cube(Job& job, const wire::CubeRef& reference,
                     const std::string& spectral_type = "");

/// The source of a new cube of the subject's box, which keeps its voxel coordinates.
CubeRecord derived_from(const RequestedCube& requested, const std::string& name);

/// Keeps its cube and its mask in memory.
struct PlacedCube : RequestedCube {
  struct Mask {
    std::shared_ptr<Placement> cube;
    std::shared_ptr<Holding> copy;  ///< Where the mask's own partition is not the cube's.
    HeldMask held;
    std::string key;
  };

  std::shared_ptr<Placement> cube;
  Mask mask;

  [[nodiscard]] CubeBox cube_box() const { return {cube->id(), box, mask.held}; }
  /// The mask's own labels, blank wherever it does not admit a voxel.
  [[nodiscard]] CubeBox admitted_labels() const { return {mask.held.labels, box, mask.held}; }
  template <class Compute>
  auto remembered(const std::string& what, Compute compute) const {
    return cube->remembered(what + ' ' + box_text(box) + mask.key, no_cache, compute);
  }
};

/// Check the rest of a request first: this may load for minutes. Refuses a request with a mask.
PlacedCube place(Job& job, RequestedCube requested);

Summary summary_of(Job& job, const PlacedCube& placed);

}  // namespace teravox
