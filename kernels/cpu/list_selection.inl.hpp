// Selects from a list in the manner of Floyd and Rivest: a small sample brackets the rank, and a
// pass in vector code keeps the values inside the bracket. Include it after compression.inl.hpp.

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Values followed by a vector of blanks, so that loops need no tail.
struct List {
  float* values;
  Index count;

  void seal() const { store(all(blank), values + count); }
};

template <class Keep>
HWY_INLINE List filtered(List from, float* to, Keep keep) {
  List kept{to, 0};
  for (Index index = 0; index < from.count; index += lanes) {
    const Floats values = load(from.values + index);
    kept.count += store_kept(values, keep(values), to + kept.count);
  }
  kept.seal();
  return kept;
}

inline Bracket bracket_around(List list, Index rank) {
  constexpr Index drawn = 31;
  constexpr Index leeway = 4;
  alignas(64) std::array<float, drawn + 1> sample;
  for (Index index = 0; index < drawn; ++index)
    sample[index] = list.values[(2 * index + 1) * list.count / (2 * drawn)];
  sample[drawn] = blank;
  // Counting in vectors ranks so few values sooner than a sort's mispredicted branches would.
  const Index place = rank * drawn / list.count;
  Bracket bracket;
  for (Index index = 0; index < drawn; ++index) {
    const float value = sample[index];
    Index below = 0;
    for (Index other = 0; other < drawn; other += lanes)
      below += static_cast<Index>(hn::CountTrue(floats, hn::Lt(load(&sample[other]), all(value))));
    bracket.low = greater(bracket.low, below <= place - leeway ? value : -infinity);
    bracket.high = lesser(bracket.high, below >= place + leeway ? value : infinity);
  }
  return bracket;
}

/// `spare` and `other` each have room for the list, which is left as it is.
inline float select(List list, Index rank, float* spare, float* other) {
  constexpr Index few = 40;
  while (list.count > few) {
    const Bracket bracket = bracket_around(list, rank);
    const Floats low = all(bracket.low);
    const Floats high = all(bracket.high);
    LaneCounter below;
    List kept = filtered(list, spare, [&](Floats values) HWY_ATTR {
      below.add(hn::Lt(values, low));
      return hn::And(hn::Ge(values, low), hn::Le(values, high));
    });
    if (rank < below.total()) {
      kept = filtered(list, spare, [low](Floats values) HWY_ATTR { return hn::Lt(values, low); });
    } else if (rank >= below.total() + kept.count) {
      rank -= below.total() + kept.count;
      kept = filtered(list, spare, [high](Floats values) HWY_ATTR { return hn::Gt(values, high); });
    } else {
      rank -= below.total();
    }
    if (kept.count == list.count) break;  // Ties.
    list = kept;
    std::swap(spare, other);
  }
  std::copy_n(list.values, list.count, spare);
  std::nth_element(spare, spare + rank, spare + list.count);
  return spare[rank];
}

/// The list must not be empty.
inline RankedPair select_pair(List list, double fraction, float* spare, float* other) {
  const Index rank = RankedPair::rank_for(list.count, fraction);
  const float lower = select(list, rank, spare, other);
  LaneCounter above;
  Extremes next;
  for (Index index = 0; index < list.count; index += lanes) {
    const Floats values = load(list.values + index);
    const Mask is_above = hn::Gt(values, all(lower));
    above.add(is_above);
    next.min = hn::Min(next.min, hn::IfThenElse(is_above, values, all(infinity)));
  }
  const bool repeats = list.count - above.total() > rank + 1 || rank + 1 == list.count;
  return {lower, repeats ? lower : next.range().min, static_cast<std::int32_t>(list.count)};
}

inline double median_of(List list, float* spare, float* other) {
  if (list.count % 2 == 1) return select(list, list.count / 2, spare, other);
  return select_pair(list, 0.5, spare, other).median();
}

/// Replaces each value by what the measure makes of it.
inline void measure_list(List list, Measure measure) {
  for (Index index = 0; index < list.count; index += lanes)
    store(measured(load(list.values + index), measure), list.values + index);
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
