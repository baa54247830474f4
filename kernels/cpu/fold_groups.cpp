// The totals and the greatest value of each group. If x is kept, each lane has a group of its own,
// and a band of them stays in cache. Otherwise the lanes share one group's rows.

#include <algorithm>
#include <array>

#include "common/host/thread_pool.hpp"
#include "kernels/api/groups.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/fold_groups.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"
#include "kernels/cpu/doubles.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// A band has at most this many places, if each of its rows is rounded up to 16.
constexpr Index band_places = 2048;
constexpr int vectors_at_once = 4;

/// Each lane sums about a pivot of its own, which is one of its first values.
class alignas(64) LaneTotals {
 public:
  using State = Totals;

  LaneTotals() : pivot_(all(0)) {  // NOLINT(*-member-init)
    for (Index half = 0; half < halves; ++half) sums_[half] = squares_[half] = hn::Zero(doubles);
  }

  /// `vector(k)` gives the values that lie at `position + k * step` along their line.
  template <int Count, class Vector>
  HWY_INLINE void add(Vector vector, Index /*position*/, Index /*step*/) {
    std::array<Floats, Count> values;
    const Mask lacks_pivot = hn::RebindMask(floats, hn::Eq(count_.counts, hn::Zero(ints)));
#pragma GCC unroll 4
    for (int index = 0; index < Count; ++index) {
      values[index] = vector(index);
      const Mask valid = not_blank(values[index]);
      pivot_ = hn::IfThenElse(hn::And(lacks_pivot, valid), values[index], pivot_);
      count_.add(valid);
    }
#pragma GCC unroll 2
    for (Index half = 0; half < halves; ++half) {
      const Doubles pivot = widened(pivot_, half);
#pragma GCC unroll 4
      for (const Floats some : values) {
        const Doubles difference =
            hn::Sub(widened(hn::IfThenElse(not_blank(some), some, pivot_), half), pivot);
        sums_[half] = hn::Add(sums_[half], difference);
        squares_[half] = hn::MulAdd(difference, difference, squares_[half]);
      }
    }
  }

  void store_lanes(Index count, Index /*origin*/, Totals* states) const {
    std::array<float, lanes> pivots;
    std::array<std::int32_t, lanes> counts;
    std::array<double, lanes> sums;
    std::array<double, lanes> squares;
    store(pivot_, pivots.data());
    hn::StoreU(count_.counts, ints, counts.data());
    for (Index half = 0; half < halves; ++half) {
      hn::StoreU(sums_[half], doubles, &sums[half * double_lanes]);
      hn::StoreU(squares_[half], doubles, &squares[half * double_lanes]);
    }
    for (Index lane = 0; lane < count; ++lane)
      states[lane] = Totals::about(pivots[lane], counts[lane], sums[lane], squares[lane]);
  }

  [[nodiscard]] HWY_INLINE Totals merged(Index /*origin*/) const {
    const Floats counts = hn::ConvertTo(floats, count_.counts);
    const std::intptr_t lane = hn::FindFirstTrue(floats, hn::Gt(counts, all(0)));
    if (lane < 0) return {};
    std::array<float, lanes> pivots;
    store(pivot_, pivots.data());
    Doubles sum = hn::Zero(doubles);
    Doubles squares = sum;
    for (Index half = 0; half < halves; ++half) {
      const Doubles shift = hn::Sub(widened(pivot_, half), hn::Set(doubles, pivots[lane]));
      const Doubles shifted = hn::MulAdd(shift, widened(counts, half), sums_[half]);
      sum = hn::Add(sum, shifted);
      squares = hn::Add(squares, hn::MulAdd(shift, hn::Add(shifted, sums_[half]), squares_[half]));
    }
    return Totals::about(pivots[lane], count_.total(), total(sum, hn::Zero(doubles)),
                         total(squares, hn::Zero(doubles)));
  }

 private:
  Floats pivot_;
  LaneCounter count_;
  Doubles sums_[halves];     // NOLINT(*-c-arrays): std::array is compiled for the wrong target.
  Doubles squares_[halves];  // NOLINT(*-c-arrays)
};

template <bool IsNegated>
class alignas(64) LaneGreatest {
 public:
  using State = Greatest;

  LaneGreatest() : best_(all(-infinity)), first_(hn::Zero(ints)) {}

  template <int Count, class Vector>
  HWY_INLINE void add(Vector vector, Index position, Index step) {
#pragma GCC unroll 4
    for (int index = 0; index < Count; ++index) {
      const Floats values = IsNegated ? hn::Neg(vector(index)) : vector(index);
      first_ = hn::IfThenElse(hn::RebindMask(ints, hn::Gt(values, best_)),
                              hn::Set(ints, static_cast<int>(position + index * step)), first_);
      best_ = keep_max(best_, values);
    }
  }

  void store_lanes(Index count, Index origin, Greatest* states) const {
    std::array<float, lanes> best;
    std::array<std::int32_t, lanes> first;
    store(best_, best.data());
    hn::StoreU(first_, ints, first.data());
    for (Index lane = 0; lane < count; ++lane) states[lane] = {best[lane], origin + first[lane]};
  }

  [[nodiscard]] HWY_INLINE Greatest merged(Index origin) const {
    const float best = Extremes(best_, best_).range().max;
    const Ints first = hn::IfThenElse(hn::RebindMask(ints, hn::Eq(best_, all(best))),
                                      hn::Add(first_, hn::Iota(ints, 0)), hn::Set(ints, 1 << 30));
    return {best, origin + hn::GetLane(hn::MinOfLanes(ints, first))};
  }

 private:
  Floats best_;
  Ints first_;
};

/// Adds `Count` voxels of one line to each group of a band. `offset` leads to the first of them.
template <int Count, class Lanes>
HWY_INLINE void add_to_band(const GroupedVoxels& voxels, std::span<const float* const> rows,
                            Index offset, Index position, Lanes* band) {
  const Index width = voxels.places.shape().x;
  const Index stride = voxels.line_stride;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const float* const first = rows[row] + offset;
    const Index ahead =
        row + 1 < rows.size() ? rows[row + 1] - rows[row] : rows[0] - rows[row] + Count * stride;
    for (Index x = 0; x < width; x += lanes) {
      const auto vector = [=](int index) HWY_ATTR {
        __builtin_prefetch(first + index * stride + x + ahead);
        return load(first + index * stride + x);
      };
      band++->template add<Count>(vector, position, 1);
    }
  }
}

template <class Lanes>
void fold_columns(const GroupedVoxels& voxels, typename Lanes::State* states) {
  const Index width = voxels.places.shape().x;
  std::vector<const float*> rows;
  for (Index group = 0; group < voxels.places.volume(); group += width)
    rows.push_back(voxels.first_of(group));
  Lanes band[band_places / lanes];  // NOLINT(*-c-arrays)
  for (Index line = 0; line < voxels.lines; ++line) {
    const auto offset_of = [&](Index at) {
      return line * voxels.lines_apart + at * voxels.line_stride;
    };
    Index at = 0;
    for (; at + vectors_at_once <= voxels.line_length; at += vectors_at_once)
      add_to_band<vectors_at_once>(voxels, rows, offset_of(at), at, band);
    for (; at < voxels.line_length; ++at) add_to_band<1>(voxels, rows, offset_of(at), at, band);
  }
  const Lanes* next = band;
  for (Index row = 0; row < std::ssize(rows); ++row) {
    for (Index x = 0; x < width; x += lanes)
      next++->store_lanes(lesser(lanes, width - x), voxels.line_start, states + row * width + x);
  }
}

template <class Lanes>
void fold_rows(const GroupedVoxels& voxels, typename Lanes::State* states) {
  const Index length = voxels.line_length;
  const Index ahead = voxels.lines > 1 && length <= 2048 ? voxels.lines_apart : 512;
  for (Index group = 0; group < voxels.places.volume(); ++group) {
    Lanes found;
    const float* row = voxels.first_of(group);
    for (Index line = 0; line < voxels.lines; ++line, row += voxels.lines_apart) {
      Index x = 0;
      const auto whole = [&](int index) HWY_ATTR {
        __builtin_prefetch(row + x + index * lanes + ahead);
        return load(row + x + index * lanes);
      };
      const auto last = [&](int /*index*/) HWY_ATTR {
        return hn::IfThenElse(first_lanes(length - x), whole(0), all(blank));
      };
      for (; x + vectors_at_once * lanes <= length; x += vectors_at_once * lanes)
        found.template add<vectors_at_once>(whole, x, lanes);
      for (; x < length; x += lanes) found.template add<1>(last, x, lanes);
    }
    states[group] = found.merged(voxels.line_start);
  }
}

template <class Lanes>
void fold_piece(const GroupedVoxels& voxels, typename Lanes::State* states) {
  if (voxels.keeps_x) return fold_columns<Lanes>(voxels, states);
  fold_rows<Lanes>(voxels, states);
}

void total_piece(const GroupedVoxels& voxels, Totals* states) {
  fold_piece<LaneTotals>(voxels, states);
}

void greatest_of_piece(const GroupedVoxels& voxels, float sign, Greatest* states) {
  if (sign < 0) return fold_piece<LaneGreatest<true>>(voxels, states);
  fold_piece<LaneGreatest<false>>(voxels, states);
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(total_piece);
HWY_EXPORT(greatest_of_piece);

/// Cuts a chunk into bands of places, and those along the reduced axes if they are still large.
std::vector<Box> pieces_to_fold(const Box& chunk, Grouping grouping) {
  constexpr Index most_places = HWY_NAMESPACE::band_places;
  const Index most_voxels = clamped(chunk.volume() / 64, Index{1} << 18, Index{1} << 21);
  Index places = greater<Index>(1, most_voxels / grouping.size_in(chunk));
  if (const Index width = lesser(chunk.shape().x, most_places); !grouping.reduces(x_axis))
    places = clamped(places, width, most_places / 16 / ceil_div(width, 16) * width);
  AxisOrder order = memory_order;
  std::ranges::stable_partition(order, [&](int axis) { return !grouping.reduces(axis); });
  std::vector<Box> pieces;
  for (const Box& band : cut_into_pieces(grouping.places_of(chunk), places)) {
    std::ranges::copy(cut_into_pieces(grouping.voxels_of(band, chunk), most_voxels, order),
                      std::back_inserter(pieces));
  }
  return pieces;
}

/// Merges in a fixed order, so rounding does not depend on the number of threads.
template <class State, class Fold>
GroupStates<State> fold_groups(ThreadPool& pool, const VoxelView& view, const Box& chunk,
                               Grouping grouping, Fold fold) {
  GroupStates<State> all{grouping.places_of(chunk)};
  if (chunk.empty()) return all;
  all.states.resize(static_cast<std::size_t>(all.places.volume()));
  const std::vector<Box> pieces = pieces_to_fold(chunk, grouping);
  std::vector<GroupStates<State>> later(pieces.size());
  pool.for_each(std::ssize(pieces), [&](Index index, int /*worker*/) {
    const GroupedVoxels voxels(view, pieces[index], grouping);
    if (voxels.corner == chunk.begin - all.places.begin)
      return fold(voxels, &all.states[all.places.offset_of(voxels.places.begin)]);
    later[index] = {voxels.places, RawVector<State>(voxels.places.volume())};
    fold(voxels, later[index].states.data());
  });
  for (GroupStates<State>& some : later) all.merge(std::move(some));
  return all;
}

GroupStates<Totals> total_groups(ThreadPool& pool, const VoxelView& view, const Box& chunk,
                                 Grouping grouping) {
  return fold_groups<Totals>(pool, view, chunk, grouping, HWY_DYNAMIC_DISPATCH(total_piece));
}

GroupStates<Greatest> greatest_of_groups(ThreadPool& pool, const VoxelView& view, const Box& chunk,
                                         Grouping grouping, float sign) {
  return fold_groups<Greatest>(pool, view, chunk, grouping,
                               [sign](const GroupedVoxels& voxels, Greatest* states) {
                                 HWY_DYNAMIC_DISPATCH(greatest_of_piece)(voxels, sign, states);
                               });
}

const KernelRegistration total_groups_form(kernel::total_groups, total_groups);
const KernelRegistration greatest_of_groups_form(kernel::greatest_of_groups, greatest_of_groups);

}  // namespace
}  // namespace teravox::cpu
#endif
