// Shares out whole spectra among threads, a stretch of a row at a time.
#pragma once

#include <functional>

#include "common/base/raw_vector.hpp"
#include "common/host/thread_pool.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::cpu {

/// The channels of a cube are often a power of two apart, and then evict each other from every
/// cache. A kernel that goes through spectra more than once therefore works on a compact copy.
struct SpectrumTile {
  Box box;  ///< This is one row high.
  float* copy;
  Index
      pitch;  ///< Each channel of the copy lies this far after the last. It has whole cache lines.

  [[nodiscard]] float* row(Index channel) const { return copy + channel * pitch; }
  /// Fills the copy. The pixels beyond the box become blank.
  void fill_from(const VoxelView& view) const;
};

/// The copy starts unset, and has room for `spare_rows` after the channels.
void for_each_spectrum_tile(ThreadPool& pool, const Box& spectra, Index spare_rows,
                            const std::function<void(const SpectrumTile&)>& work);

}  // namespace teravox::cpu
