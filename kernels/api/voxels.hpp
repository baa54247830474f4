// The kernels that pick voxels out or copy them.
#pragma once

#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/geometry/voxel_map.hpp"
#include "common/statistics/mask_rule.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::kernel {

inline Kernel<RawVector<float>(const VoxelView& view, const std::vector<Voxel>& positions)> gather{
    "gather"};
/// Returns a copy of the chunk in host memory.
inline Kernel<RawVector<float>(const VoxelView& view, const Box& chunk)> read_box{"read box"};
inline Kernel<void(const VoxelView& view, const Box& chunk, const VoxelTarget& target)> copy_box{
    "copy box"};
/// Sets each voxel of the chunk to the one that `map` gives for it. The view must hold those.
inline Kernel<void(const VoxelView& view, const VoxelMap& map, const Box& chunk,
                   const VoxelTarget& target)>
    copy_mapped{"copy mapped"};
inline Kernel<void(const Box& chunk, const VoxelTarget& target)> fill_blank{"fill blank"};
/// Copies the chunk, and blanks the voxels that the mask leaves out. A mask of one plane serves
/// every channel.
inline Kernel<void(const VoxelView& view, const Box& chunk, const VoxelView& mask, MaskRule rule,
                   const VoxelTarget& target)>
    copy_masked{"copy masked"};
/// Returns trilinear samples at fixed-point positions, then at the same positions one channel on,
/// and so on for `channels` channels. Beyond `bounds`, the outer voxels are repeated.
inline Kernel<RawVector<float>(const VoxelView& view, const Box& bounds,
                               const std::vector<Voxel>& positions, Index channels)>
    interpolate{"interpolate"};

}  // namespace teravox::kernel
