// The kernels that make a frame.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "common/geometry/coarsening.hpp"
#include "common/rendering/lattice.hpp"
#include "common/rendering/partial_image.hpp"
#include "common/rendering/transfer_function.hpp"
#include "kernels/api/brick_boxes.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/sigma_clip.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox {

struct RayCast {
  VoxelView view;
  /// These come from summarize_bricks(), or bound_significance() under a clip.
  const ValueRange* bricks = nullptr;
  Box part;  ///< Only samples that these voxels own count. The view holds their halo too.
  Lattice lattice;
  Range rows;
  const Shading* shading = nullptr;
  const std::atomic<bool>* cancelled = nullptr;  ///< Setting it may leave the result unfinished.
  std::optional<SigmaClip> clip = {};
  ScreenCellSize bundle = {};
  bool is_finished = false;  ///< No blending follows, so rough bundles need not keep their rays.
  /// If this is given, the CPU keeps each brick's visible boxes here. Empty it when voxels change.
  std::vector<BrickBoxes>* known_boxes = nullptr;

  /// Shrinks a box to the voxels of the part in which the rays have samples.
  [[nodiscard]] Box crossed(const Box& box) const;
  /// Says whether anything can show in a brick with this range.
  [[nodiscard]] bool shows(ValueRange brick) const {
    if (clip) brick = clip->kept(brick);
    return !brick.empty() && (shading->mode == RenderMode::maximum ||
                              any_visible(brick.min, brick.max, shading->visible.data(),
                                          static_cast<int>(shading->visible.size())));
  }
  /// Returns a value up to which no sample of a brick can show.
  [[nodiscard]] float floor_of(Voxel brick) const;
  [[nodiscard]] bool is_cancelled() const {
    return cancelled != nullptr && cancelled->load(std::memory_order_relaxed);
  }
};

/// Returns the image, and waits for it if the device is still at work. Call it at most once, on the
/// device's thread. The cast's voxels, bricks and mini-map must outlive it.
using PendingImage = std::function<PartialImage()>;

namespace kernel {

/// Sets a ValueRange for each brick of the view's BrickGrid.
inline Kernel<void(const VoxelView& view, ValueRange* ranges)> summarize_bricks{"summarize bricks"};
/// Widens the range of each brick of `grid` by the values of the chunk that lie in it or its rim.
inline Kernel<void(const VoxelView& view, const Box& chunk, const BrickGrid& grid,
                   ValueRange* ranges)>
    widen_bricks{"widen bricks"};

/// Sets some coarse voxels to the two values of CoveredVoxels.
/// The view must hold `part.voxels_of(places)`, and the targets must store the same box.
inline Kernel<void(const VoxelView& view, const CoarsePart& part, const Box& places,
                   const VoxelTarget& peaks, const VoxelTarget& middles)>
    coarsen{"coarsen"};

/// Casts rays and bundles them. Several casts may be pending at once.
inline Kernel<PendingImage(const RayCast& cast)> cast_rays{"cast rays"};

}  // namespace kernel

inline DeviceBuffer<ValueRange> brick_ranges(Device& device, const VoxelView& view) {
  DeviceBuffer<ValueRange> ranges(device, BrickGrid{view.stored}.bricks().volume());
  kernel::summarize_bricks(device, view, ranges.data());
  return ranges;
}

}  // namespace teravox
