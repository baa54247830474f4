// Quantiles of each group. Short groups are sorted side by side, one in each lane, by a network
// that has no branches. A long one is copied to a list, from which each rank is selected.

#include <algorithm>
#include <array>
#include <bit>

#include "common/host/thread_pool.hpp"
#include "common/statistics/selection.hpp"
#include "kernels/api/groups.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/rank_groups.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"
#include "kernels/cpu/compression.inl.hpp"
#include "kernels/cpu/list_selection.inl.hpp"
#include "kernels/cpu/sorting_network.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// Calls `visit(index, offset)` for each voxel of a group, with its offset from the first.
template <class Visit>
HWY_INLINE void for_each_member(const GroupedVoxels& voxels, Visit visit) {
  const Index length = voxels.line_length;
  const Index stride = voxels.line_stride;
  for (Index line = 0; line < voxels.lines; ++line) {
    const Index first = line * voxels.lines_apart;
    for (Index at = 0; at < length; ++at) visit(line * length + at, first + at * stride);
  }
}

/// Sets the lists of each vector of groups, `pitch` apart. The groups lie side by side in a row.
void copy_neighbours(const GroupedVoxels& voxels, Range groups, float* lists, Index pitch) {
  const float* const first = voxels.first_of(groups.begin);
  const Index vectors = ceil_div(groups.size(), lanes);
  const Index ahead = 4 * voxels.line_stride;
  for_each_member(voxels, [&](Index index, Index offset) HWY_ATTR {
    for (Index vector = 0; vector < vectors; ++vector) {
      __builtin_prefetch(first + offset + vector * lanes + ahead);
      store(load(first + offset + vector * lanes), lists + vector * pitch + index * lanes);
    }
  });
}

/// This is like copy_neighbours(), for groups that may lie anywhere.
void copy_scattered(const GroupedVoxels& voxels, Range groups, float* lists, Index pitch) {
  for (Index number = 0; number < groups.size(); ++number) {
    const float* const first = voxels.first_of(groups.begin + number);
    float* const list = lists + number / lanes * pitch + number % lanes;
    for_each_member(voxels,
                    [=](Index index, Index offset) { list[index * lanes] = first[offset]; });
  }
}

/// Ranks the groups in the first `count` lanes.
void rank_lanes(const LaneLists lists, Index count, const Ranking& ranking, RankedPair* pairs) {
  LaneCounter counter;
  for (Index index = 0; index < lists.length; ++index) {
    const Floats values = load(lists.at(index));
    counter.add(not_blank(values));
    store(keep_min(all(infinity), values), lists.at(index));
  }
  store(all(infinity), lists.at(lists.length));
  std::array<std::int32_t, lanes> sizes;
  hn::StoreU(counter.counts, ints, sizes.data());
  const auto pair_at = [&](Index lane, double fraction) {
    if (sizes[lane] == 0) return RankedPair{};
    const Index rank = RankedPair::rank_for(sizes[lane], fraction);
    return RankedPair{lists.at(rank)[lane],
                      lists.at(lesser<Index>(rank + 1, sizes[lane] - 1))[lane], sizes[lane]};
  };
  sort_lanes(lists);
  if (ranking.of_distances) {
    std::array<float, lanes> centers{};
    std::array<float, lanes> rests{};
    for (Index lane = 0; lane < count; ++lane) {
      if (sizes[lane] == 0) continue;
      const Measure measure = Measure::deviation_from(pair_at(lane, 0.5).median());
      centers[lane] = measure.center;
      rests[lane] = measure.center_rest;
    }
    const Floats center = load(centers.data());
    const Floats rest = load(rests.data());
    for (Index index = 0; index < lists.length; ++index)
      store(hn::Abs(hn::Sub(hn::Sub(load(lists.at(index)), center), rest)), lists.at(index));
    sort_valleys(lists);
  }
  for (Index lane = 0; lane < count; ++lane) {
    for (const double fraction : ranking.fractions) *pairs++ = pair_at(lane, fraction);
  }
}

void rank_short_groups(const GroupedVoxels& voxels, Range groups, const Ranking& ranking,
                       RawVector<float>& scratch, RankedPair* pairs) {
  const Index size = voxels.group_size();
  const Index pitch = ((size + 1) | 1) * lanes;
  const Index width = voxels.places.shape().x;
  const bool has_neighbours = voxels.keeps_x && 2 * width > lanes;
  scratch.resize(static_cast<std::size_t>(ceil_div(groups.size(), lanes) * pitch), 0.0F);
  for (Range some{groups.begin, 0}; some.begin < groups.end; some.begin = some.end) {
    some.end =
        lesser(groups.end, has_neighbours ? (some.begin / width + 1) * width : some.begin + lanes);
    (has_neighbours ? copy_neighbours : copy_scattered)(voxels, some, scratch.data(), pitch);
    for (Index done = 0; done < some.size(); done += lanes) {
      rank_lanes({&scratch[done / lanes * pitch], size}, lesser(lanes, some.size() - done), ranking,
                 pairs + (some.begin + done) * std::ssize(ranking.fractions));
    }
  }
}

/// Returns a list of a group's values. x is reduced, so its lines are rows.
List list_of_rows(const GroupedVoxels& voxels, Index group, float* room) {
  List list{room, 0};
  const Index length = voxels.line_length;
  const Index ahead = voxels.lines > 1 && length <= 2048 ? voxels.lines_apart : 512;
  const float* row = voxels.first_of(group);
  for (Index line = 0; line < voxels.lines; ++line, row += voxels.lines_apart) {
    for (Index x = 0; x < length; x += lanes) {
      __builtin_prefetch(row + x + ahead);
      const Floats values = load(row + x);
      list.count += store_kept(values, hn::And(not_blank(values), first_lanes(length - x)),
                               room + list.count);
    }
  }
  list.seal();
  return list;
}

/// Copies groups that lie side by side along x, so that each line of the cache is fetched once.
void copy_columns(const GroupedVoxels& voxels, Range groups, float* lists, Index pitch) {
  const float* const first = voxels.first_of(groups.begin);
  const Index count = groups.size();
  const Index ahead = 16 * voxels.line_stride;
  for_each_member(voxels, [=](Index index, Index offset) {
    __builtin_prefetch(first + offset + ahead);
    for (Index group = 0; group < count; ++group)
      lists[group * pitch + index] = first[offset + group];
  });
}

void rank_list(List list, const Ranking& ranking, float* spare, float* other, RankedPair* pairs) {
  if (list.count > 0 && ranking.of_distances)
    measure_list(list, Measure::deviation_from(median_of(list, spare, other)));
  for (const double fraction : ranking.fractions)
    *pairs++ = list.count == 0 ? RankedPair{} : select_pair(list, fraction, spare, other);
}

void rank_long_groups(const GroupedVoxels& voxels, Range groups, const Ranking& ranking,
                      RawVector<float>& scratch, RankedPair* pairs) {
  const Index size = voxels.group_size();
  const Index pitch = (ceil_div(size + 32, 16) | 1) * 16;
  const Index width = voxels.keeps_x ? voxels.places.shape().x : 1;
  scratch.resize(static_cast<std::size_t>((2 + lesser(width, groups.size())) * pitch));
  float* const lists = &scratch[2 * pitch];
  for (Range some{groups.begin, 0}; some.begin < groups.end; some.begin = some.end) {
    some.end = lesser(groups.end, (some.begin / width + 1) * width);
    if (voxels.keeps_x) copy_columns(voxels, some, lists, pitch);
    for (Index group = some.begin; group < some.end; ++group) {
      List list{lists + (group - some.begin) * pitch, size};
      if (voxels.keeps_x) {
        list.seal();
        list =
            filtered(list, list.values, [](Floats values) HWY_ATTR { return not_blank(values); });
      } else {
        list = list_of_rows(voxels, group, list.values);
      }
      rank_list(list, ranking, scratch.data(), &scratch[pitch],
                pairs + group * std::ssize(ranking.fractions));
    }
  }
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(rank_short_groups);
HWY_EXPORT(rank_long_groups);

RawVector<RankedPair> rank_groups(ThreadPool& pool, const VoxelView& view, const Box& chunk,
                                  Grouping grouping, const Ranking& ranking) {
  if (chunk.empty()) return {};
  const GroupedVoxels voxels(view, chunk, grouping);
  const Index groups = voxels.places.volume();
  const Index size = voxels.group_size();
  const bool is_short = size <= (voxels.keeps_x ? 4096 : 1024);
  // A thread's short groups fill half of its second-level cache.
  Index batch = 16 * clamped<Index>(8192 / size, 1, 64);
  if (!is_short) {
    batch = lesser(most_ranked_voxels / size, ceil_div(groups, pool.size()));
    batch = clamped<Index>(batch, 1, voxels.keeps_x ? 16 : 1);
  }
  RawVector<RankedPair> pairs(static_cast<std::size_t>(groups) * ranking.fractions.size());
  std::vector<RawVector<float>> scratch(static_cast<std::size_t>(pool.size()));
  pool.for_each(ceil_div(groups, batch), [&](Index task, int worker) {
    const Range some{task * batch, lesser(groups, (task + 1) * batch)};
    if (is_short) {
      HWY_DYNAMIC_DISPATCH(rank_short_groups)(voxels, some, ranking, scratch[worker], pairs.data());
    } else {
      HWY_DYNAMIC_DISPATCH(rank_long_groups)(voxels, some, ranking, scratch[worker], pairs.data());
    }
  });
  return pairs;
}

const KernelRegistration rank_groups_form(kernel::rank_groups, rank_groups);

}  // namespace
}  // namespace teravox::cpu
#endif
