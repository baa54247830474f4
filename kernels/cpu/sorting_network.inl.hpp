// Batcher's bitonic sort, on a list of vectors whose lanes are sorted apart. Every comparison puts
// the lesser value first, so a list of any length acts as if infinities filled it to a power of 2.

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// The values must not be blank, and one more vector, of infinities, must follow them.
struct LaneLists {
  float* values;
  Index length;

  [[nodiscard]] HWY_INLINE float* at(Index index) const { return values + index * lanes; }
};

HWY_INLINE void put_in_order(Floats& first, Floats& second) {
  const Floats least = hn::Min(first, second);
  second = hn::Max(first, second);
  first = least;
}

/// Runs some stages of a merge in registers, of which the last compares vectors `stride` apart. If
/// the merge joins two rising lists, its first stage is mirrored.
template <int Stages, bool IsMirrored>
void run_stages(const LaneLists lists, Index stride) {
  constexpr int count = 1 << Stages;
  for (Index block = 0; block < lists.length; block += count * stride) {
    for (Index offset = 0; offset < stride; ++offset) {
      std::array<float*, count> places;
      std::array<Floats, count> held;
#pragma GCC unroll 8
      for (int index = 0; index < count; ++index) {
        const Index within = IsMirrored && index >= count / 2 ? stride - 1 - offset : offset;
        places[index] = lists.at(lesser(block + index * stride + within, lists.length));
        held[index] = load(places[index]);
      }
#pragma GCC unroll 3
      for (int stage = 1; stage <= Stages; ++stage) {
        const int gap = count >> stage;
#pragma GCC unroll 8
        for (int index = 0; index < count; ++index) {
          if ((index & gap) == 0)
            put_in_order(held[index],
                         held[IsMirrored && stage == 1 ? count - 1 - index : index + gap]);
        }
      }
#pragma GCC unroll 8
      for (int index = 0; index < count; ++index) store(held[index], places[index]);
    }
  }
}

/// Sorts each block of 2^stages vectors. With `IsMirrored`, both halves of a block must rise.
/// Without it, a block must fall and then rise.
template <bool IsMirrored>
void merge_blocks(const LaneLists lists, int stages) {
  if (stages == 1) run_stages<1, IsMirrored>(lists, 1);
  if (stages == 2) run_stages<2, IsMirrored>(lists, 1);
  if (stages < 3) return;
  run_stages<3, IsMirrored>(lists, Index{1} << (stages - 3));
  merge_blocks<false>(lists, stages - 3);
}

inline int stages_for(const LaneLists lists) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(lists.length - 1)));
}

inline void sort_lanes(const LaneLists lists) {
  for (int stages = 1; stages <= stages_for(lists); ++stages) merge_blocks<true>(lists, stages);
}

/// Sorts lists that fall and then rise.
inline void sort_valleys(const LaneLists lists) { merge_blocks<false>(lists, stages_for(lists)); }

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
