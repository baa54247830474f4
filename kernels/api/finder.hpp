// The kernels of the source finder.
#pragma once

#include "common/sources/boxcars.hpp"
#include "kernels/api/sigma_clip.hpp"

namespace teravox {

/// Holds a bit for each voxel of a box, in device memory. Each row starts a new word.
struct BitMask {
  static constexpr Index word_bits = 32;

  std::uint32_t* words = nullptr;
  Box voxels;

  /// Returns the words that cover some voxels, as a box whose x counts the words of a row.
  [[nodiscard]] TERAVOX_HOST_DEVICE Box words_of(const Box& some) const {
    return {{(some.begin.x - voxels.begin.x) / word_bits, some.begin.y, some.begin.z},
            {ceil_div(some.end.x - voxels.begin.x, word_bits), some.end.y, some.end.z}};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE std::uint32_t& at(Voxel word) const {
    return words[words_of(voxels).offset_of(word)];
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Index first_x(Voxel word) const {
    return voxels.begin.x + word.x * word_bits;
  }
};

/// No scaled value is larger than this, so that no later sum overflows.
inline constexpr float most_sigmas = 1e30F;

namespace kernel {

inline Kernel<void(const VoxelView& view, const Box& chunk, const MiniMapView& map,
                   const VoxelTarget& target)>
    divide_by_noise{"divide by noise"};

/// Sets the bit of each value whose magnitude exceeds the threshold. No bit is cleared.
inline Kernel<void(const VoxelView& view, const Box& chunk, float threshold, const BitMask& mask)>
    mark_beyond{"mark beyond"};

/// Sets each marked voxel's magnitude to `size`, keeping its sign. It acts on whole mask words.
inline Kernel<void(const BitMask& mask, const Box& chunk, float size, const VoxelTarget& target)>
    replace_marked{"replace marked"};

inline Kernel<void(const Box& chunk, const VoxelTarget& target)> clear_box{"clear box"};

/// Sets each voxel of the target to the boxcar's result that lies furthest from 0. If `competes`,
/// the target's own value counts among those. A blank stays blank. The view must hold every channel
/// within reach of the chunk.
inline Kernel<void(const VoxelView& view, const Box& chunk, const Boxcars& boxcars, bool competes,
                   const VoxelTarget& target)>
    strongest_boxcar{"strongest boxcar"};

}  // namespace kernel

}  // namespace teravox
