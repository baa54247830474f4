// Transposes four columns of as many rows as a vector has lanes. Loads move the values across the
// width of the vector, since a shuffle that does so is slow.

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
#if HWY_TARGET != HWY_SCALAR

struct Fours {
  Floats a;
  Floats b;
  Floats c;
  Floats d;
};

/// Loads four values from every fourth row, side by side.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_fours(Tag tag, const float* first, Index stride) {
  constexpr auto count = static_cast<Index>(hn::MaxLanes(Tag()));
  if constexpr (count <= 4) {
    return hn::LoadU(tag, first);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_fours(half, first + count / 2 * stride, stride),
                       load_fours(half, first, stride));
  }
}

HWY_INLINE Floats load_repeated_four(const float* first) { return load_fours(floats, first, 0); }

/// Turns what load_fours() gives for four neighbouring rows into four columns.
HWY_INLINE Fours transposed(const Fours& rows) {
  const hn::Repartition<double, FloatTag> pairs;
  const auto low_ab = hn::BitCast(pairs, hn::InterleaveLower(floats, rows.a, rows.b));
  const auto low_cd = hn::BitCast(pairs, hn::InterleaveLower(floats, rows.c, rows.d));
  const auto high_ab = hn::BitCast(pairs, hn::InterleaveUpper(floats, rows.a, rows.b));
  const auto high_cd = hn::BitCast(pairs, hn::InterleaveUpper(floats, rows.c, rows.d));
  return {hn::BitCast(floats, hn::InterleaveLower(pairs, low_ab, low_cd)),
          hn::BitCast(floats, hn::InterleaveUpper(pairs, low_ab, low_cd)),
          hn::BitCast(floats, hn::InterleaveLower(pairs, high_ab, high_cd)),
          hn::BitCast(floats, hn::InterleaveUpper(pairs, high_ab, high_cd))};
}

#endif
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
