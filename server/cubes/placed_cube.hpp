// Turns the cube that a request names into a box of voxels that the clients hold.
#pragma once

#include "common/protocol/cube.pb.h"
#include "common/statistics/summary.hpp"
#include "server/job.hpp"
#include "server/teams/digest.hpp"
#include "server/teams/placement.hpp"
#include "server/teams/residency.hpp"

namespace teravox {

/// Describes the cube and the box that a request names, from the header alone.
struct RequestedCube {
  std::shared_ptr<const CubeRecord> record;
  CubeMetadata metadata;  ///< The request's overrides have been applied.
  Box box;
  bool no_cache = false;
  bool wants_mask = false;  ///< A region counts as a mask here.
  bool wants_region = false;
  Want want = Want::everything;
};

/// Returns a number that changes when a cube's file does, or another cube takes its name.
std::uint64_t edition_of(const CubeRecord& record);

/// `spectral_type` is the one that the request asked for, if any. It settles what km/s means.
RequestedCube requested_cube(Job& job, const wire::CubeRef& reference,
                             const std::string& spectral_type = "");

/// This is for a second cube of a request. If both are series, it takes the other's step.
RequestedCube requested_beside(Job& job, wire::CubeRef reference, const RequestedCube& other);

/// Returns another step of a series, for a request that goes through many and makes no cube.
RequestedCube requested_step(Job& job, const RequestedCube& any_step,
                             const wire::CubeRef& reference, Index step);

/// Returns a placement that holds this box. The cube is loaded or made again if the team lacks it.
std::shared_ptr<Placement> acquire(Job& job, const std::shared_ptr<const CubeRecord>& record,
                                   const Box& box, Want want = Want::everything);

/// Holds a second input of a step, which is shared out among the clients as the first is.
struct AlignedCube {
  std::shared_ptr<Placement> cube;
  std::shared_ptr<Holding> copy = nullptr;  ///< It is null if the cube's own placement serves.

  [[nodiscard]] HoldingId id() const { return copy ? copy->id() : cube->id(); }
};

/// A requested cube whose voxels, and those of its mask, stay with the clients while this lives.
struct PlacedCube : RequestedCube {
  /// `cube` is null only if every voxel counts. Without labels, it is the masked cube itself.
  struct Mask : AlignedCube {
    HeldMask held;
    std::string key;
    std::shared_ptr<Holding> stencil = nullptr;
  };

  std::shared_ptr<Placement> cube;
  Mask mask;

  [[nodiscard]] CubeBox cube_box() const { return {cube->id(), box, mask.held}; }
  /// Returns the mask's own labels, which are blank wherever it does not admit a voxel.
  [[nodiscard]] CubeBox admitted_labels() const {
    if (mask.held.labels != 0) return {mask.held.labels, box, mask.held};
    return {cube->id(), box, {0, {}, mask.held.stencil, true}};
  }
  template <class Compute>
  auto remembered(const std::string& what, Compute compute) const {
    return cube->remembered(what + ' ' + box_text(box) + mask.key, no_cache, compute);
  }
};

/// Loading may take minutes, so check the rest of the request first. Throws if it has a mask or
/// a region.
PlacedCube place(Job& job, RequestedCube requested);

/// Returns the findings of the cube's first pass, if they describe just the request's voxels, and
/// are known or worth gathering. Otherwise it returns null.
std::shared_ptr<const Digest::Findings> findings_for(Job& job, const PlacedCube& placed);

Summary summary_of(Job& job, const PlacedCube& placed);

}  // namespace teravox
