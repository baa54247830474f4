// Filter widths, and the cutting of work into pieces, for smoothing and for the source finder.
#pragma once

#include <span>

#include "common/statistics/smoothing.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/teams/rounds.hpp"

namespace teravox {

/// Throws for an even number of channels. A width in spectral units takes the nearest odd number.
Index boxcar_width(const Coordinates& coordinates, const wire::Quantity& width, const char* field);
/// Returns the FWHM in pixels along x and y.
Point sky_fwhm(const Coordinates& coordinates, const wire::Quantity& fwhm, const char* field);

/// `widths` holds the FWHMs along x and y, and the boxcar's width. The result's gains are all 1.
Smoothing smoothing_of(const Box& bounds, Point widths);
/// Makes the voxels beyond the bounds count as 0. `widths` are those that the smoothing was made
/// of.
void pad_with_zeros(Smoothing& smoothing, Point widths);
/// Replaces the boxcar by a convolution with these weights. Throws if they cannot be normalised.
void set_z_weights(Smoothing& smoothing, std::span<const double> weights);

/// Returns the work of a filter that reads this far on each side, within the bounds. `share` gives
/// the voxels that a client smooths.
BorrowingWork smoothing_work(const Box& bounds, Voxel reach,
                             std::function<Box(int client)> share = nullptr);

}  // namespace teravox
