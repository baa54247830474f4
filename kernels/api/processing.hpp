// The kernels that make one cube from others. Each sets a chunk of `target`.
#pragma once

#include <atomic>
#include <span>

#include "common/geometry/voxel_map.hpp"
#include "common/processing/averaging.hpp"
#include "common/processing/convolution.hpp"
#include "common/processing/program.hpp"
#include "common/processing/sky_map.hpp"
#include "common/processing/spectral_fits.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox {

/// Shows a cube in another's coordinates. It is blank outside `covered`.
struct LinedUpView {
  VoxelView view;
  VoxelMap map;
  Box covered;
};

namespace kernel {

inline Kernel<void(const Program& program, std::span<const LinedUpView> inputs, const Box& chunk,
                   const VoxelTarget& target)>
    evaluate{"evaluate"};

/// The chunk has whole spectra.
inline Kernel<void(const VoxelView& view, const Box& chunk, const ContinuumFit& fit,
                   const VoxelTarget& target)>
    fit_continuum{"fit continuum"};

/// Sets the fit's planes, from z = 0, at the pixels of `spectra`. Returns how many were fitted.
inline Kernel<Index(const VoxelView& view, const Box& spectra, const LineFit& fit,
                    const VoxelTarget& target)>
    fit_lines{"fit lines"};

/// The view must hold `convolution.support(chunk)`. Cancelling may leave the result unfinished.
inline Kernel<void(const VoxelView& view, const Box& chunk, const Convolution& convolution,
                   const VoxelTarget& target, const std::atomic<bool>& cancelled)>
    convolve{"convolve"};

/// The view must hold `averaging.support(chunk)`.
inline Kernel<void(const VoxelView& view, const Box& chunk, const Averaging& averaging,
                   const VoxelTarget& target)>
    average{"average"};

/// `samples` has the planes that SkySample lists, for the chunk's pixels. Only the old voxels in
/// `support` count. A new voxel is blank if the nearest old one is. With `spreads_blanks`, an
/// interpolated one is blank if any that has a weight in it is.
inline Kernel<void(const VoxelView& view, const Box& support, const VoxelView& samples,
                   bool spreads_blanks, const Box& chunk, const VoxelTarget& target)>
    reproject{"reproject"};

}  // namespace kernel
}  // namespace teravox
