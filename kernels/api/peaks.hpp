// The kernel behind maps of where the spectra peak.
#pragma once

#include "common/statistics/sky_peaks.hpp"
#include "kernels/api/collapse.hpp"

namespace teravox::kernel {

inline Kernel<SkyPeaks(const VoxelView& view, const Box& chunk, const VoxelChoice& choice)>
    find_peaks{"find peaks"};

}  // namespace teravox::kernel
