// The CPU back end's kernels. Device documents what each computes.
#pragma once

#include "common/host/thread_team.hpp"
#include "kernels/device.hpp"

namespace teravox::cpu {

std::string vector_target_name(std::int64_t target);
std::string vector_target_in_use();

Moments moments(ThreadTeam& team, const VoxelView& view, const Box& region);
std::vector<Moments> channel_moments(ThreadTeam& team, const VoxelView& view, const Box& region);
Counts histogram(ThreadTeam& team, const VoxelView& view, const Box& region,
                 const Binning& binning);

std::vector<float> gather(ThreadTeam& team, const VoxelView& view,
                          const std::vector<Voxel>& positions);
BracketCounts bracket(ThreadTeam& team, const VoxelView& view, const Box& region, Measure measure,
                      Bracket bracket, CandidateSpace candidates);
Counts count_keys(ThreadTeam& team, const VoxelView& view, const Box& region, Measure measure,
                  KeyWindow window);
TorbenCounts torben(ThreadTeam& team, const VoxelView& view, const Box& region, TorbenGuess guess);

void summarize_bricks(ThreadTeam& team, const VoxelView& view, ValueRange* ranges);
SubFrame cast_rays(ThreadTeam& team, const RayCast& cast);

}  // namespace teravox::cpu
