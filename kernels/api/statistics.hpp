// The kernels that reduce a chunk to counts and sums.
#pragma once

#include <vector>

#include "common/statistics/binning.hpp"
#include "common/statistics/counts.hpp"
#include "common/statistics/selection.hpp"
#include "common/statistics/summary.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox {

/// Receives the values inside a bracket, in device memory and in no particular order. If there are
/// more than `room` of them, the contents are unusable.
struct CandidateSpace {
  float* values = nullptr;
  Index room = 0;
};

namespace kernel {

inline Kernel<Summary(const VoxelView& view, const Box& chunk)> summarize{"summarize"};
/// Returns a summary for each channel of the chunk.
inline Kernel<std::vector<Summary>(const VoxelView& view, const Box& chunk)> summarize_channels{
    "summarize channels"};
/// Returns a count for each slot of the binning's BinFinder.
inline Kernel<Counts(const VoxelView& view, const Box& chunk, const Binning& binning)> histogram{
    "histogram"};
inline Kernel<BracketCounts(const VoxelView& view, const Box& chunk, Measure measure,
                            Bracket bracket, CandidateSpace candidates)>
    bracket{"bracket"};
inline Kernel<Counts(const VoxelView& view, const Box& chunk, Measure measure, KeyRange key_range)>
    count_keys{"count keys"};
inline Kernel<TorbenCounts(const VoxelView& view, const Box& chunk, TorbenGuess guess)> torben{
    "torben"};

}  // namespace kernel

}  // namespace teravox
