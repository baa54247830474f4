// The passes behind exact medians and percentiles: bracketing, radix counting and Torben's method.

#include <algorithm>
#include <array>

#include "kernels/api/statistics.hpp"
#include "kernels/cpu/blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/select.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"
#include "kernels/cpu/compression.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// The first loop runs at the memory's speed and only sets aside the few vectors that touch the
/// bracket. The second sorts those out.
BracketCounts block_bracket(Block block, Measure measure, Bracket bracket, float* inside) {
  const Floats low = all(bracket.low);
  const Floats high = all(bracket.high);
  LaneCounter valid;
  LaneCounter from_low;
  float* set_aside = inside;
  const float* const end = block.data() + block.size();
  for (const float* at = block.data(); at < end; at += lanes) {
    const Floats values = measured(stream(at), measure);
    const Mask reaches_low = hn::Ge(values, low);
    valid.add(not_blank(values));
    from_low.add(reaches_low);
    store(values, set_aside);
    set_aside += lanes * static_cast<Index>(any(hn::And(reaches_low, hn::Le(values, high))));
  }

  LaneCounter at_low;
  LaneCounter within;
  Index kept = 0;
  for (const float* at = inside; at < set_aside; at += lanes) {
    const Floats values = load(at);
    at_low.add(hn::Eq(values, low));
    within.add(hn::And(hn::Ge(values, low), hn::Le(values, high)));
    kept += store_kept(values, hn::And(hn::Gt(values, low), hn::Lt(values, high)), inside + kept);
  }
  const Index below = valid.total() - from_low.total();
  return {valid.total(), below, below + at_low.total(), kept, from_low.total() - within.total()};
}

Index block_key_slots(Block block, Measure measure, KeyRange key_range, std::int32_t* slots) {
  const hn::RebindToUnsigned<FloatTag> keys;
  const auto sign = hn::Set(keys, 0x80000000U);
  const auto first = hn::Set(keys, key_range.first);
  const auto span = hn::Set(keys, key_range.last - key_range.first);
  Index count = 0;
  for (const float* at = block.data(); at < block.data() + block.size(); at += lanes) {
    const Floats values = hn::Add(measured(stream(at), measure), all(0));
    const auto negative = hn::BitCast(keys, hn::BroadcastSignBit(hn::BitCast(ints, values)));
    const auto distance =
        hn::Sub(hn::Xor(hn::BitCast(keys, values), hn::Or(negative, sign)), first);
    const Mask in_range = hn::RebindMask(floats, hn::Eq(hn::Min(distance, span), distance));
    const auto slot = hn::ShiftRightSame(distance, static_cast<int>(key_range.shift));
    count +=
        store_kept(hn::BitCast(floats, slot), hn::And(in_range, not_blank(values)), slots + count);
  }
  return count;
}

TorbenCounts block_torben(Block block, TorbenGuess guess) {
  const Floats ceiling = all(guess.at_or_above);
  const Floats floor = all(guess.at_or_below);
  const Floats none = all(blank);
  LaneCounter valid;
  LaneCounter less;
  LaneCounter more;
  Extremes nearest;
  for (const float* at = block.data(); at < block.data() + block.size(); at += lanes) {
    const Floats values = stream(at);
    const Mask is_less = hn::Lt(values, ceiling);
    const Mask is_more = hn::Gt(values, floor);
    valid.add(not_blank(values));
    less.add(is_less);
    more.add(is_more);
    nearest.max = keep_max(nearest.max, hn::IfThenElse(is_less, values, none));
    nearest.min = keep_min(nearest.min, hn::IfThenElse(is_more, values, none));
  }
  return {less.total(), more.total(), valid.total() - less.total() - more.total(),
          nearest.range().max, nearest.range().min};
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(block_bracket);
HWY_EXPORT(block_key_slots);
HWY_EXPORT(block_torben);

BracketCounts bracket(ThreadPool& pool, const VoxelView& view, const Box& chunk, Measure measure,
                      Bracket bracket, CandidateSpace candidates) {
  std::atomic<Index> used = 0;
  return reduce_blocks<BracketCounts>(pool, view, chunk, [&](Block block) {
    alignas(64) std::array<float, max_block> inside;
    const BracketCounts counts =
        HWY_DYNAMIC_DISPATCH(block_bracket)(block, measure, bracket, inside.data());
    const Index place = used.fetch_add(counts.inside, std::memory_order_relaxed);
    if (place + counts.inside <= candidates.room) {
      std::copy_n(inside.data(), counts.inside, candidates.values + place);
    }
    return counts;
  });
}

Counts count_keys(ThreadPool& pool, const VoxelView& view, const Box& chunk, Measure measure,
                  KeyRange key_range) {
  return count_slots(pool, view, chunk, KeyRange::slots, [&](Block block, std::int32_t* slots) {
    return HWY_DYNAMIC_DISPATCH(block_key_slots)(block, measure, key_range, slots);
  });
}

TorbenCounts torben(ThreadPool& pool, const VoxelView& view, const Box& chunk, TorbenGuess guess) {
  return reduce_blocks<TorbenCounts>(pool, view, chunk, [guess](Block block) {
    return HWY_DYNAMIC_DISPATCH(block_torben)(block, guess);
  });
}

const KernelRegistration bracket_form(kernel::bracket, bracket);
const KernelRegistration count_keys_form(kernel::count_keys, count_keys);
const KernelRegistration torben_form(kernel::torben, torben);

}  // namespace
}  // namespace teravox::cpu
#endif
