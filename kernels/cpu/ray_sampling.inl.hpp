// Samples one row of rays on one plane, without gathers: the voxel rows around it are mixed into a
// line, and the rays read neighbouring places of that line.

#include "kernels/api/interpolation.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Holds the two rows of voxels around a row of samples. Each starts at the first voxel wanted.
struct VoxelRows {
  const float* first;
  const float* second;
  float weight;

  [[nodiscard]] HWY_INLINE Floats mixed(Index offset) const {
    return mix(load(first + offset), load(second + offset), all(weight));
  }
};

/// Mixes the rows into `line`, in whole vectors. With `FindRange` it returns bounds on the values.
/// It also prefetches `upcoming`, a row that will be wanted soon.
template <bool FindRange>
HWY_INLINE Extremes mix_line(VoxelRows near, VoxelRows far, float far_weight, const float* upcoming,
                             Index count, float* HWY_RESTRICT line) {
  // As members of the result, these two would be kept in memory.
  Floats least = all(infinity);
  Floats greatest = all(-infinity);
  const auto emit = [&](Floats values, Index offset) HWY_ATTR {
    __builtin_prefetch(upcoming + offset);
    if constexpr (FindRange) {
      least = keep_min(least, values);
      greatest = keep_max(greatest, values);
    }
    store(values, line + offset);
  };
  if (far_weight == 0) {
    for (Index offset = 0; offset < count; offset += lanes) emit(near.mixed(offset), offset);
  } else {
    for (Index offset = 0; offset < count; offset += lanes) {
      emit(mix(near.mixed(offset), far.mixed(offset), all(far_weight)), offset);
    }
  }
  return {least, greatest};
}

/// Samples rays that are exactly a voxel apart, and that therefore share one weight.
class EvenSampler {
 public:
  /// `position` is the first ray's place on the line.
  EvenSampler(const float* line, Index position)
      : weight_(all(tap_at(position).weight)),
        first_(line + tap_at(position).voxel),
        second_(first_ + (tap_at(position).weight > 0 ? 1 : 0)) {}

  /// Returns the line from the voxel at or below the first lane's place.
  [[nodiscard]] HWY_INLINE const float* line() const { return first_; }
  [[nodiscard]] HWY_INLINE Floats samples() const {
    return mix(load(first_), load(second_), weight_);
  }
  HWY_INLINE void advance() {
    first_ += lanes;
    second_ += lanes;
  }

 private:
  Floats weight_;
  const float* first_;
  const float* second_;
};

/// Samples closer rays. A vector spans no more voxels than it has lanes, so a permute finds them.
class DenseSampler {
 public:
  DenseSampler(const float* line, Index position, Index spacing)
      : first_lane_(hn::Set(ints, static_cast<int>(position & (one_voxel - 1)))),
        from_first_lane_(hn::Mul(hn::Iota(ints, 0), hn::Set(ints, static_cast<int>(spacing)))),
        line_(line),
        position_(position),
        advance_(spacing * lanes) {}

  [[nodiscard]] HWY_INLINE const float* line() const {
    return line_ + (position_ >> fraction_bits);
  }
  [[nodiscard]] HWY_INLINE Floats samples() const {
    const float* const voxels = line();
    const Ints positions = hn::Add(first_lane_, from_first_lane_);
    const auto order = hn::IndicesFromVec(floats, hn::ShiftRight<fraction_bits>(positions));
    const Ints fractions = hn::And(positions, hn::Set(ints, one_voxel - 1));
    const Floats weights = hn::Mul(hn::ConvertTo(floats, fractions), all(1.0F / one_voxel));
    const Floats first = hn::TableLookupLanes(load(voxels), order);
    const Floats second = hn::TableLookupLanes(load(voxels + 1), order);

    // A zero weight would still spread a blank.
    return mix(first, hn::IfThenElseZero(hn::Gt(weights, all(0)), second), weights);
  }
  HWY_INLINE void advance() {
    first_lane_ = hn::And(hn::Add(first_lane_, hn::Set(ints, static_cast<int>(advance_))),
                          hn::Set(ints, one_voxel - 1));
    position_ += advance_;
  }

 private:
  Ints first_lane_;  ///< Every lane has the first one's distance from the voxel at or below it.
  Ints from_first_lane_;
  const float* line_;
  Index position_;
  Index advance_;
};

/// Turns the samples of `values` into clipped significances. `places` samples cell coordinates.
template <class Sampler>
class ClippingSampler {
 public:
  /// `maxima` is null, or starts at the first lane's ray. Samples below it may be blanked too.
  HWY_INLINE ClippingSampler(Sampler values, Sampler places, NoiseRow::Scale scale,
                             const float* maxima)
      : values_(values), places_(places), scale_(scale), maxima_(maxima) {}

  [[nodiscard]] HWY_INLINE Floats samples() const {
    const Floats values = values_.samples();
    const Floats least = maxima_ == nullptr ? all(scale_.threshold)
                                            : hn::Max(all(scale_.threshold), load(maxima_ + ray_));
    if (!scale_.may_reach(least, values, *places_.line())) return all(blank);
    return scale_.clipped(values, places_.samples());
  }
  HWY_INLINE void advance() {
    values_.advance();
    places_.advance();
    ray_ += lanes;
  }

 private:
  Sampler values_;
  Sampler places_;
  NoiseRow::Scale scale_;
  const float* maxima_;
  Index ray_ = 0;
};

/// Calls `visit(samples, ray)` for the aligned vectors that hold `rays`, with other lanes blank.
/// The sampler starts at the first of those vectors.
template <class Sampler, class Visit>
HWY_INLINE void for_each_vector(Sampler sampler, Range rays, Visit visit) {
  for (Index ray = rays.begin / lanes * lanes; ray < rays.end; ray += lanes) {
    Floats samples = sampler.samples();
    sampler.advance();
    if (HWY_UNLIKELY(ray < rays.begin || ray + lanes > rays.end)) {
      const auto before =
          hn::FirstN(floats, static_cast<std::size_t>(greater<Index>(0, rays.begin - ray)));
      const auto through =
          hn::FirstN(floats, static_cast<std::size_t>(lesser(lanes, rays.end - ray)));
      samples = hn::IfThenElse(hn::AndNot(before, through), samples, all(blank));
    }
    visit(samples, ray);
  }
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
