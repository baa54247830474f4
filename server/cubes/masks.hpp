// Finds the mask that a request names, and places its labels beside the cube's own voxels.
#pragma once

#include <memory>

#include "server/cubes/placed_cube.hpp"

namespace teravox {

inline constexpr const char* empty_mask_warning =
    "the mask leaves no voxel with a value; check --source, --region and --box";

/// This is like place(), for an operation that applies the request's mask and region.
PlacedCube place_masked(Job& job, RequestedCube requested, const wire::CubeRef& reference);

/// This is like place_masked(), but takes no region, and keeps the labels of a mask of one plane.
PlacedCube place_labelled(Job& job, RequestedCube requested, const wire::CubeRef& reference);

/// This is like place(), but if the request has a mask, the result is a copy of the box that is
/// blank outside it. `is_remembered` keeps that copy for the next request, as a series of frames
/// wants. Throws if a region is left that take_region() has not taken.
PlacedCube place_blanked(Job& job, RequestedCube requested, const wire::CubeRef& reference,
                         bool is_remembered = false);

}  // namespace teravox
