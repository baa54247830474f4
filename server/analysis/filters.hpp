// What smoothing and the source finder share: a filter's widths, and pieces that have room for
// halos.
#pragma once

#include "common/statistics/smoothing.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/teams/rounds.hpp"

namespace teravox {

/// Throws for an even number of channels. A spectral width takes the nearest odd one.
Index boxcar_width(const Coordinates& coordinates, const wire::Quantity& width, const char* field);
/// In pixels along x and y.
Point sky_fwhm(const Coordinates& coordinates, const wire::Quantity& fwhm, const char* field);

/// From FWHMs along x and y, and the boxcar's width. Its gains are 1.
Smoothing smoothing_of(const Box& bounds, Point widths);

/// `share` gives the voxels that a client smooths. The smoothing must outlive the result.
BorrowingWork smoothing_work(const Smoothing& smoothing,
                             std::function<Box(int client)> share = nullptr);

}  // namespace teravox
