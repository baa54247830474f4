// Goes once through a client's part of a cube, and gathers all that later requests can share.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "common/geometry/partition.hpp"
#include "common/steps/first_pass.hpp"
#include "gpu_client/storage/summary_cache.hpp"
#include "gpu_client/storage/voxel_store.hpp"

namespace teravox {

class SubCube;

/// The part is cut along z into slabs. Evenly spread slabs are read first, and each stands in for
/// the unread ones after it, so the reduced copy is usable early and sharpens as the pass goes on.
class FirstPass {
 public:
  /// If the summary cache has this part, the pass is done from the start.
  FirstPass(Device& device, SubCube& cube, int client, const FirstPassStep& step);

  [[nodiscard]] bool is_done() const { return next_ == std::ssize(chunks_); }
  /// Reads until the extent is reached. Others may go on with the pass during a checkpoint.
  void advance(FirstPassStep::Extent extent, const Checkpoint& checkpoint);

  [[nodiscard]] PartDigest digest() const;
  [[nodiscard]] const ValueRange* bricks() const { return bricks_.data(); }
  [[nodiscard]] const std::shared_ptr<SubCube>& peaks() const { return peaks_; }
  [[nodiscard]] const std::shared_ptr<SubCube>& middles() const { return middles_; }

 private:
  struct Chunk {
    Box places;       ///< These are coarse voxels, and may include the reduced copy's halo.
    Index stands_to;  ///< They are repeated along z up to here, until those there have been read.
  };

  void start_empty();
  void plan_chunks();
  /// Returns the voxels that a chunk alone covers. Those at the part's faces include its halo.
  [[nodiscard]] Box own_voxels(const Chunk& chunk) const;
  [[nodiscard]] Box pinned_voxels(const Chunk& chunk) const;
  /// Tells the store which of the chunks before `end` come next.
  void expect_more(Index end);
  void read(const Chunk& chunk);
  void take_sample(const VoxelView& view, const Box& counted);
  void reduce(const VoxelView& view, const Chunk& chunk);
  [[nodiscard]] CachedArrays arrays();

  Device& device_;
  VoxelStore& voxels_;
  Box owned_;
  std::optional<CoarsePart> part_;  ///< This is empty if the client owns no voxel.
  std::shared_ptr<SubCube> peaks_;
  std::shared_ptr<SubCube> middles_;
  DeviceBuffer<ValueRange> bricks_;
  std::vector<Summary> channels_;
  std::vector<Voxel> sample_places_;
  std::vector<float> sample_;
  std::vector<Chunk> chunks_;
  Index rough_chunks_ = 0;
  Index next_ = 0;
  Index expected_ = 0;
  std::optional<SummaryCache> cache_;
};

}  // namespace teravox
