// Turns the region of a request into a stencil, and gives stencils to the clients.
#pragma once

#include <optional>

#include "common/geometry/stencil.hpp"
#include "common/regions/projection.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

/// Parses a region's text and calls `use` with it and the requested box. Errors and warnings then
/// name --region.
void with_region(Job& job, const RequestedCube& requested, const std::string& text,
                 const std::function<void(const Region&, const RegionTarget&)>& use);

/// Returns the voxels of the requested box that its region selects, or nothing if it has none. The
/// caller must apply them, since `requested` no longer asks for that. Throws if there are none.
std::optional<Stencil> take_region(Job& job, RequestedCube& requested,
                                   const wire::CubeRef& reference);

/// Gives each client the part of a stencil that lies in its own voxels of a cube.
std::shared_ptr<Holding> hold_stencil(Job& job, const Stencil& stencil, const Placement& cube);

/// Names the voxels of a stencil, so that results can be remembered.
std::string stencil_key(const Stencil& stencil);

}  // namespace teravox
