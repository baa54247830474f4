// The kernels of the source finder.
#pragma once

#include <vector>

#include "common/statistics/detections.hpp"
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

/// Measures each run. The view must hold the runs and their neighbours within `bounds`.
inline Kernel<RawVector<RunSums>(const VoxelView& view, const Box& bounds, const MiniMapView& map,
                                 const std::vector<DetectedRun>& runs)>
    sum_runs{"sum runs"};

inline Kernel<void(const Box& chunk, const VoxelTarget& target)> clear_box{"clear box"};

/// Writes each run's label to those of its voxels that lie within the target.
inline Kernel<void(const std::vector<LabelledRun>& runs, const VoxelTarget& target)> paint_runs{
    "paint runs"};

}  // namespace kernel

}  // namespace teravox
