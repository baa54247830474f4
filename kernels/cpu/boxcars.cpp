// Tries every boxcar on a stretch of a row in all its channels. A ring holds the running totals of
// the last channels, so each boxcar is one subtraction however wide it is.

#include <algorithm>
#include <bit>

#include "common/host/thread_pool.hpp"
#include "kernels/api/finder.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/boxcars.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats stronger(Floats kept, Floats other) {
  return hn::IfThenElse(hn::Gt(hn::Abs(other), hn::Abs(kept)), other, kept);
}

class RunningTotals {
 public:
  RunningTotals(const Boxcars& boxcars, Index width, RawVector<std::uint32_t>& memory)
      : limit_(boxcars.limit),
        scale_(boxcars.scale()),
        width_(width),
        pitch_(ceil_div(width, lanes) * lanes),
        rows_(static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(2 * boxcars.reach() + 2)))),
        ring_(memory) {
    ring_.resize(static_cast<std::size_t>(rows_ * pitch_));
  }

  /// Returns the totals of the channels before this one. They wrap around, which cancels.
  std::uint32_t* before(Index z) { return &ring_[(z & (rows_ - 1)) * pitch_]; }

  void start(Index z) { std::fill_n(before(z), pitch_, 0); }

  void add(Index z, const float* row, const float* next_row) {
    const std::uint32_t* const from = before(z);
    std::uint32_t* const to = before(z + 1);
    const Floats limit = all(limit_);
    const Floats scale = all(scale_);
    for (Index x = 0, end = width_; x < end; x += lanes) {
      __builtin_prefetch(next_row + x);
      const Floats values = load(row + x);
      const Floats limited =
          hn::Min(hn::Max(hn::IfThenElseZero(not_blank(values), values), hn::Neg(limit)), limit);
      const auto steps = hn::BitCast(words, hn::ConvertTo(ints, hn::Mul(limited, scale)));
      hn::StoreU(hn::Add(hn::LoadU(words, from + x), steps), words, to + x);
    }
  }

  /// Lets the sums over some channels compete with `best`.
  void compete(Range channels, float gain, float* best) {
    const std::uint32_t* const first = before(channels.begin);
    const std::uint32_t* const last = before(channels.end);
    const Floats factor = all(gain / scale_);
    for (Index x = 0, end = width_; x < end; x += lanes) {
      const Ints sums =
          hn::BitCast(ints, hn::Sub(hn::LoadU(words, last + x), hn::LoadU(words, first + x)));
      store(stronger(load(best + x), hn::Mul(hn::ConvertTo(floats, sums), factor)), best + x);
    }
  }

 private:
  static constexpr hn::RebindToUnsigned<FloatTag> words{};

  float limit_;
  float scale_;
  Index width_;
  Index pitch_;
  Index rows_;
  RawVector<std::uint32_t>& ring_;
};

void boxcars_of_sheet(const VoxelView& view, const Box& sheet, const Boxcars& boxcars,
                      bool competes, const VoxelTarget& target, RawVector<std::uint32_t>& ring) {
  const Index width = sheet.shape().x;
  const Index reach = boxcars.reach();
  const Index plane = view.stored.strides().z;
  const auto row_at = [&](Index z) { return view.at({sheet.begin.x, sheet.begin.y, z}); };
  const auto alone = std::ranges::find(boxcars.list, 0, &Boxcar::reach);
  const Floats own_gain = all(alone == boxcars.list.end() ? 0 : alone->gain);
  RunningTotals totals(boxcars, width, ring);
  std::vector<float> best(static_cast<std::size_t>(width + lanes));
  Index added = greater(sheet.begin.z - reach, boxcars.channels.begin);
  totals.start(added);
  for (Index z = sheet.begin.z; z < sheet.end.z; ++z) {
    for (; added < lesser(z + reach + 1, boxcars.channels.end); ++added)
      totals.add(added, row_at(added), row_at(added) + plane);
    float* const results = target.at({sheet.begin.x, sheet.begin.y, z});
    const float* const row = row_at(z);
    if (competes) std::copy_n(results, width, best.data());
    for (Index x = 0; x < width; x += lanes) {
      __builtin_prefetch(results + target.stored.strides().z + x);
      const Floats own = hn::Mul(own_gain, load(row + x));
      store(competes ? stronger(load(&best[x]), own) : own, &best[x]);
    }
    for (const Boxcar& boxcar : boxcars.list) {
      if (boxcar.reach > 0)
        totals.compete(overlap({z - boxcar.reach, z + boxcar.reach + 1}, boxcars.channels),
                       boxcar.gain, best.data());
    }
    std::copy_n(best.data(), width, results);
  }
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(boxcars_of_sheet);

void strongest_boxcar(ThreadPool& pool, const VoxelView& view, const Box& chunk,
                      const Boxcars& boxcars, bool competes, const VoxelTarget& target) {
  if (chunk.empty()) return;
  const Index across = ceil_div(chunk.shape().x, 512);
  std::vector<RawVector<std::uint32_t>> rings(static_cast<std::size_t>(pool.size()));
  pool.for_each(across * chunk.shape().y, [&](Index index, int worker) {
    const Index y = chunk.begin.y + index / across;
    const Box sheet = chunk.with(x_axis, chunk.along(x_axis).share(index % across, across))
                          .with(y_axis, {y, y + 1});
    HWY_DYNAMIC_DISPATCH(boxcars_of_sheet)(view, sheet, boxcars, competes, target, rings[worker]);
  });
}

const KernelRegistration strongest_boxcar_form(kernel::strongest_boxcar, strongest_boxcar);

}  // namespace
}  // namespace teravox::cpu
#endif
