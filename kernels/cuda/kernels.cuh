// The host sides of the CUDA kernels. Device documents what each computes.
#pragma once

#include "kernels/cuda/runtime.cuh"

namespace teravox::gpu {

Moments moments(Workspace& workspace, const VoxelView& view, const Box& region);
std::vector<Moments> channel_moments(Workspace& workspace, const VoxelView& view,
                                     const Box& region);
Counts histogram(Workspace& workspace, const VoxelView& view, const Box& region,
                 const Binning& binning);

std::vector<float> gather(Workspace& workspace, const VoxelView& view,
                          const std::vector<Voxel>& positions);
BracketCounts bracket(Workspace& workspace, const VoxelView& view, const Box& region,
                      Measure measure, Bracket bracket, CandidateSpace candidates);
Counts count_keys(Workspace& workspace, const VoxelView& view, const Box& region, Measure measure,
                  KeyWindow window);
TorbenCounts torben(Workspace& workspace, const VoxelView& view, const Box& region,
                    TorbenGuess guess);

DeviceMemory summarize_bricks(Workspace& workspace, const VoxelView& view);
SubFrame cast_rays(Workspace& workspace, const RayCast& cast);
SubFrame blend(Workspace& workspace, const std::vector<SubFrame>& layers);

}  // namespace teravox::gpu
