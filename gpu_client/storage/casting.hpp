// Casts rays through a client's part, whether it is resident or streamed.
#pragma once

#include "gpu_client/storage/voxel_store.hpp"
#include "kernels/api/rendering.hpp"

namespace teravox {

/// Casts rays through `request.part`, and sets `request.view` itself. `request.bricks` must cover
/// the whole store. Of a streamed part, only what can show is read. Its chunks are cast from front
/// to back, and are blended just as the parts of different clients are.
PendingImage cast_through(Device& device, VoxelStore& voxels, RayCast request, ThreadPool& pool,
                          const Checkpoint& checkpoint);

}  // namespace teravox
