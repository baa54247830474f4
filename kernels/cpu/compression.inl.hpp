// What the selection kernels share: measuring values, and packing those that are kept.

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Applies Measure::of to a vector.
HWY_INLINE Floats measured(Floats values, Measure measure) {
  if (!measure.is_deviation) return values;
  return hn::Abs(hn::Sub(hn::Sub(values, all(measure.center)), all(measure.center_rest)));
}

/// Stores a whole vector that starts with the kept lanes, and returns how many were kept. This
/// avoids CompressStore, which runs in microcode on AMD's AVX-512. On AVX2 it avoids Compress too,
/// because Highway 1.0 copies a 1 kB table to the stack for every call.
template <class Lane>
HWY_INLINE Index store_kept(Floats values, Mask keep, Lane* target) {
#if HWY_TARGET == HWY_AVX2
  static constexpr auto orders = [] {
    std::array<std::array<std::int32_t, 8>, 256> table{};
    for (int mask = 0; mask < 256; ++mask) {
      for (int lane = 0, kept = 0; lane < 8; ++lane) {
        if ((mask >> lane & 1) != 0) table[mask][kept++] = lane;
      }
    }
    return table;
  }();
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(floats, keep, bits.data());
  values = hn::TableLookupLanes(values, hn::SetTableIndices(floats, orders[bits[0]].data()));
#else
  values = hn::Compress(values, keep);
#endif
  const hn::Rebind<Lane, FloatTag> tag;
  hn::StoreU(hn::BitCast(tag, values), tag, target);
  return static_cast<Index>(hn::CountTrue(floats, keep));
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
