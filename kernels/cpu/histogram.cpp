// Bins are estimated a vector at a time, and checked against the exact thresholds only near an
// edge.

#include "kernels/api/statistics.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/pair_counts.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/histogram.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

Index estimate_slots(Block block, const Binning& binning, std::int32_t* slots) {
  const BinFinder finder = binning.finder;
  const Floats origin = all(finder.origin);
  const Floats scale = all(finder.scale);
  const Floats offset = all(finder.offset);
  const Floats doubt = all(finder.doubt);
  const Floats highest = all(static_cast<float>(finder.bins) + 1.5F);
  const Ints discard = hn::Set(ints, finder.slots());
  const float* const thresholds = binning.thresholds.data();

  Index count = 0;
  for (const float* at = block.data(); at < block.data() + block.size(); at += lanes) {
    const Floats values = stream(at);
    const Mask valid = not_blank(values);
    const Floats estimate =
        keep_min(highest, keep_max(all(0.5F), hn::MulAdd(hn::Sub(values, origin), scale, offset)));
    Ints slot = hn::ConvertTo(ints, hn::Add(estimate, doubt));
    const Floats edge = hn::ConvertTo(floats, slot);
    if (HWY_UNLIKELY(any(hn::Lt(hn::Sub(estimate, doubt), edge)))) {
      const Mask too_high = hn::Lt(values, hn::GatherIndex(floats, thresholds, slot));
      slot = hn::Add(slot, hn::VecFromMask(ints, hn::RebindMask(ints, too_high)));
    }
    hn::StoreU(hn::IfThenElse(hn::RebindMask(ints, valid), slot, discard), ints, slots + count);
    count += any(valid) ? lanes : 0;
  }
  return count;
}

Index estimate_pairs(Block block, const Binning& binning, PairCounts pairs, std::int32_t* slots) {
  const BinFinder finder = binning.finder;
  // Adding this leaves a whole number in a float's low bits, more cheaply than a conversion.
  constexpr float integer_shift = 0x1p23F;
  const Floats origin = all(finder.origin);
  const Floats scale = all(finder.scale);
  // Estimates are raised by their doubt, so one with a fraction of twice that is sure.
  const Floats offset = all(finder.offset - static_cast<float>(pairs.centre) + finder.doubt);
  const Floats least_sure = all(2 * finder.doubt);
  const Floats half = all(static_cast<float>(pairs.half));
  const Floats pitch = all(PairCounts::pitch);
  const Floats middle = all(integer_shift + static_cast<float>(pairs.slot_of(0, 0)));
  const Floats two_blanks = all(integer_shift + static_cast<float>(pairs.slots() - 1));

  Index count = 0;
  for (const float* at = block.data(); at < block.data() + block.size(); at += 2 * lanes) {
    const Floats one = hn::MulAdd(hn::Sub(stream(at), origin), scale, offset);
    const Floats other = hn::MulAdd(hn::Sub(stream(at + lanes), origin), scale, offset);
    const Floats place = hn::Floor(one);
    const Floats other_place = hn::Floor(other);
    const Mask unsure = hn::Or(hn::Lt(hn::Sub(one, place), least_sure),
                               hn::Lt(hn::Sub(other, other_place), least_sure));
    const Mask outside = hn::Or(hn::Ge(hn::Abs(one), half), hn::Ge(hn::Abs(other), half));
    if (HWY_UNLIKELY(any(hn::Or(unsure, outside)))) {
      count += estimate_slots({at, 2 * lanes}, binning, slots + count);
      continue;
    }
    const Floats pair =
        hn::MulAdd(keep_min(half, place), pitch, hn::Add(keep_min(half, other_place), middle));
    hn::StoreU(hn::BitCast(ints, hn::Xor(pair, all(integer_shift))), ints, slots + count);
    count += any(hn::Lt(pair, two_blanks)) ? lanes : 0;
  }
  return count;
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(estimate_slots);
HWY_EXPORT(estimate_pairs);

Counts histogram(ThreadPool& pool, const VoxelView& view, const Box& chunk,
                 const Binning& binning) {
  const BinFinder& finder = binning.finder;
  if (const std::optional<PairCounts> pairs = choose_pair_counts(view, chunk, binning)) {
    const auto find = [&](Block block, std::int32_t* slots) {
      return HWY_DYNAMIC_DISPATCH(estimate_pairs)(block, binning, *pairs, slots);
    };
    return pairs->folded(count_slots(pool, view, chunk, pairs->slots(), find, pairs->peaked));
  }
  return count_slots(pool, view, chunk, finder.slots(), [&](Block block, std::int32_t* slots) {
    if (finder.can_estimate()) return HWY_DYNAMIC_DISPATCH(estimate_slots)(block, binning, slots);
    Index count = 0;
    for (const float value : block) {
      if (!is_blank(value)) slots[count++] = finder.slot_of(value, binning.thresholds.data());
    }
    return count;
  });
}

const KernelRegistration histogram_form(kernel::histogram, histogram);

}  // namespace
}  // namespace teravox::cpu
#endif
