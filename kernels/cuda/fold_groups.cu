// The totals and the greatest value of each group. Several threads share a group if there are few
// groups, or if x is reduced, so that neighbouring threads always read neighbouring voxels.

#include "kernels/api/groups.hpp"
#include "kernels/cuda/launch.cuh"

namespace teravox::gpu {
namespace {

struct TotalsFold {
  using State = Totals;

  Index count = 0;
  double pivot = 0;
  double sum = 0;
  double squares = 0;

  __device__ void add(float value, Index /*position*/) {
    if (is_blank(value)) return;
    if (count++ == 0) pivot = value;
    const double difference = value - pivot;
    sum += difference;
    squares = fma(difference, difference, squares);
  }
  [[nodiscard]] __device__ Totals state() const {
    return Totals::about(pivot, count, sum, squares);
  }
};

struct GreatestFold {
  using State = Greatest;

  float sign;
  Greatest best = {};

  __device__ void add(float value, Index position) {
    if (sign * value > best.value) best = {sign * value, position};
  }
  [[nodiscard]] __device__ Greatest state() const { return best; }
};

/// A thread takes every `shares`th voxel of its group. `states` has a plane for each share.
template <class Fold>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    fold_shares(const GroupedVoxels voxels, Index shares, Fold fold, typename Fold::State* states) {
  const Index groups = voxels.places.volume();
  const Index thread = thread_number();
  if (thread >= groups * shares) return;
  const Index group = voxels.keeps_x ? thread % groups : thread / shares;
  const Index share = voxels.keeps_x ? thread / groups : thread % shares;
  const float* const first = voxels.first_of(group);
  const Index length = voxels.line_length;
  const Index whole_lines = shares / length;
  const Index rest = shares % length;
  for (Index line = share / length, at = share % length; line < voxels.lines;) {
    fold.add(__ldg(first + line * voxels.lines_apart + at * voxels.line_stride),
             voxels.line_start + at);
    at += rest;
    line += whole_lines + (at >= length ? 1 : 0);
    at -= at >= length ? length : 0;
  }
  states[share * groups + group] = fold.state();
}

template <class State>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    merge_shares(Index groups, Index shares, State* states) {
  const Index group = thread_number();
  if (group >= groups) return;
  State total = states[group];
  for (Index share = 1; share < shares; ++share) total.merge(states[share * groups + group]);
  states[group] = total;
}

template <class Fold, class State = typename Fold::State>
GroupStates<State> fold_groups(Workspace& workspace, const GroupedVoxels& voxels, Fold fold) {
  const Index groups = voxels.places.volume();
  if (groups == 0) return {};
  // Eight voxels fill the least that the card's memory delivers.
  const Index least = voxels.keeps_x ? 1 : 8;
  const Index wanted = clamped<Index>((Index{1} << 18) / groups, least, 4096);
  const Index shares = lesser(wanted, ceil_div(voxels.group_size(), 16));
  auto* const states = workspace.output.reserve<State>(groups * shares);
  launch(workspace, fold_shares<Fold>, grid_of(groups * shares), voxels, shares, fold, states);
  if (shares > 1) launch(workspace, merge_shares<State>, grid_of(groups), groups, shares, states);
  const std::span<const State> found = workspace.output.download<State>(groups);
  return {voxels.places, {found.begin(), found.end()}};
}

GroupStates<Totals> total_groups(Workspace& workspace, const VoxelView& view, const Box& chunk,
                                 Grouping grouping) {
  return fold_groups(workspace, {view, chunk, grouping}, TotalsFold{});
}

GroupStates<Greatest> greatest_of_groups(Workspace& workspace, const VoxelView& view,
                                         const Box& chunk, Grouping grouping, float sign) {
  return fold_groups(workspace, {view, chunk, grouping}, GreatestFold{sign});
}

const KernelRegistration total_groups_form(kernel::total_groups, total_groups);
const KernelRegistration greatest_of_groups_form(kernel::greatest_of_groups, greatest_of_groups);

}  // namespace
}  // namespace teravox::gpu
