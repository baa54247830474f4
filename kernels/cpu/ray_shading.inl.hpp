// Shaders apply samples to rays in each render mode, and say which bricks can be skipped. `rays`
// points at a row's first colour channel, and the other channels follow `pitch` apart.

#include <cmath>
#include <cstddef>

#include "common/rendering/sub_frame.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

class MaximumShader {
 public:
  static constexpr RenderMode mode = RenderMode::maximum;

  MaximumShader(const Shading& /*shading*/, Index /*pitch*/) {}

  static bool shows(ValueRange values) { return !values.empty(); }

  /// Returns which rays of a vector these values could still change.
  static HWY_INLINE Mask affected(const float* rays, ValueRange values) {
    return hn::Lt(load(rays), all(values.max));
  }

  template <class Sampler>
  static HWY_INLINE void shade(Sampler sampler, Range columns, ValueRange /*values*/, float* rays) {
    for_each_vector(sampler, columns, [rays](Floats samples, Index ray) HWY_ATTR {
      store(keep_max(load(rays + ray), samples), rays + ray);
    });
  }
};

class ColourShader {
 public:
  static constexpr RenderMode mode = RenderMode::colour;

  ColourShader(const Shading& shading, Index pitch)
      : ramps_(shading.ramps.data()),
        visible_(shading.visible.data()),
        ramp_count_(static_cast<int>(shading.ramps.size())),
        visible_count_(static_cast<int>(shading.visible.size())),
        step_opacity_(shading.step_opacity),
        faint_opacity_(faint_opacity_of(step_opacity_)),
        pitch_(pitch) {}

  [[nodiscard]] bool shows(ValueRange values) const {
    return any_visible(values.min, values.max, visible_, visible_count_);
  }

  [[nodiscard]] HWY_INLINE Mask affected(const float* rays, ValueRange /*values*/) const {
    return hn::Gt(load(rays + transmittance_channel * pitch_), all(0));
  }

  /// Most lines hold only noise and so span few ramps, however many the function has. Adding up
  /// those few is much cheaper than looking each lane's ramp up.
  template <class Sampler>
  HWY_INLINE void shade(Sampler sampler, Range columns, ValueRange values, float* rays) const {
    if (!shows(values)) return;
    const Ramp* const first = ramps_ + ramp_holding(values.min, ramps_, ramp_count_);
    const Ramp* const last = ramps_ + ramp_holding(values.max, ramps_, ramp_count_);
    const int count = static_cast<int>(last - first) + 1;
    if (count == 1 && is_faint(*first, values)) {
      composite_faint(sampler, columns, rays, *first);
    } else if (count == 1) {
      composite(sampler, columns, rays,
                [ramp = *first](Floats samples) HWY_ATTR { return sum_ramps(samples, &ramp, 1); });
    } else {
      composite(sampler, columns, rays, [first, count](Floats samples) HWY_ATTR {
        return count <= most_ramps_to_sum ? sum_ramps(samples, first, count)
                                          : look_up(samples, first, count);
      });
    }
  }

 private:
  static constexpr int most_ramps_to_sum = 24;

  struct Colours {
    Floats red;
    Floats green;
    Floats blue;
    Floats opacity;
  };

  /// Returns how far up a ramp each sample is. A blank gives 0, so that its colour is not NaN.
  static HWY_INLINE Floats climbed(Floats samples, Floats start, Floats inverse_width) {
    return keep_min(all(1), keep_max(all(0), hn::Mul(hn::Sub(samples, start), inverse_width)));
  }

  static HWY_INLINE Colours sum_ramps(Floats samples, const Ramp* ramps, int count) {
    const Rgba& base = ramps->base;
    Colours sum{all(base.red), all(base.green), all(base.blue), all(base.opacity)};
    for (const Ramp* ramp = ramps; ramp < ramps + count; ++ramp) {
      const Floats part = climbed(samples, all(ramp->start), all(ramp->inverse_width));
      sum = {hn::MulAdd(part, all(ramp->rise.red), sum.red),
             hn::MulAdd(part, all(ramp->rise.green), sum.green),
             hn::MulAdd(part, all(ramp->rise.blue), sum.blue),
             hn::MulAdd(part, all(ramp->rise.opacity), sum.opacity)};
    }
    return sum;
  }

  static HWY_INLINE Colours look_up(Floats samples, const Ramp* ramps, int count) {
    Ints offsets = hn::Zero(ints);
    const auto field = [&](const float& first)
                           HWY_ATTR { return hn::GatherOffset(floats, &first, offsets); };
    for (int size = count; size > 1; size -= size / 2) {
      const auto further = hn::RebindMask(ints, hn::Ge(samples, field(ramps[size / 2].start)));
      const Ints step = hn::Set(ints, size / 2 * static_cast<int>(sizeof(Ramp)));
      offsets = hn::Add(offsets, hn::IfThenElseZero(further, step));
    }
    const Floats part = climbed(samples, field(ramps->start), field(ramps->inverse_width));
    return {hn::MulAdd(part, field(ramps->rise.red), field(ramps->base.red)),
            hn::MulAdd(part, field(ramps->rise.green), field(ramps->base.green)),
            hn::MulAdd(part, field(ramps->rise.blue), field(ramps->base.blue)),
            hn::MulAdd(part, field(ramps->rise.opacity), field(ramps->base.opacity))};
  }

  /// Applies StepOpacity::of to a vector.
  static HWY_INLINE Floats over_one_step(Floats opacity, const StepOpacity& step) {
    if (HWY_UNLIKELY(any(hn::Gt(opacity, all(step.polynomial_limit))))) {
      const Floats logarithm = hn::Log(floats, keep_max(all(1e-37F), hn::Sub(all(1), opacity)));
      const Floats clear =
          hn::Exp(floats, keep_max(all(-80), hn::Mul(logarithm, all(step.step_length))));
      return hn::Sub(all(1), hn::IfThenElseZero(hn::Lt(opacity, all(1)), clear));
    }
    Floats sum = all(step.polynomial[StepOpacity::terms - 1]);
#pragma GCC unroll 8
    for (int term = StepOpacity::terms - 2; term >= 0; --term) {
      sum = hn::MulAdd(sum, opacity, all(step.polynomial[term]));
    }
    return hn::Mul(sum, opacity);
  }

  /// Says whether these values of a ramp all show, but so faintly that two terms of the polynomial
  /// give their opacity to a part in 10⁵. That is how noise usually shows.
  [[nodiscard]] bool is_faint(const Ramp& ramp, ValueRange values) const {
    const auto part = [&](float value) { return (value - ramp.start) * ramp.inverse_width; };
    const auto opacity = [&](float value) {
      return ramp.base.opacity + part(value) * ramp.rise.opacity;
    };
    return values.min > visible_[0].after && part(values.min) >= 0 && part(values.max) <= 1 &&
           greater(opacity(values.min), opacity(values.max)) <= faint_opacity_;
  }

  static float faint_opacity_of(const StepOpacity& step) {
    float others = 0;
    for (int term = 2; term < StepOpacity::terms; ++term) others += std::abs(step.polynomial[term]);
    return lesser(step.polynomial_limit, std::sqrt(1e-5F * step.polynomial[0] / (others + 1e-30F)));
  }

  template <class Sampler>
  HWY_INLINE void composite_faint(Sampler sampler, Range columns, float* rays, Ramp ramp) const {
    const Index pitch = pitch_;
    const Floats linear = all(step_opacity_.polynomial[0]);
    const Floats square = all(step_opacity_.polynomial[1]);
    for_each_vector(sampler, columns, [&](Floats samples, Index ray) HWY_ATTR {
      const Floats part =
          keep_max(all(0), hn::Mul(hn::Sub(samples, all(ramp.start)), all(ramp.inverse_width)));
      const auto at = [&](float base, float rise)
                          HWY_ATTR { return hn::MulAdd(part, all(rise), all(base)); };
      const Floats opacity =
          hn::IfThenElseZero(not_blank(samples), at(ramp.base.opacity, ramp.rise.opacity));
      add_light({at(ramp.base.red, ramp.rise.red), at(ramp.base.green, ramp.rise.green),
                 at(ramp.base.blue, ramp.rise.blue),
                 hn::Mul(opacity, hn::MulAdd(opacity, square, linear))},
                rays + ray, pitch);
    });
  }

  /// The opacity is that of one step.
  static HWY_INLINE void add_light(const Colours& colours, float* red, Index pitch) {
    const Floats clear = load(red + transmittance_channel * pitch);
    const Floats weight = hn::Mul(clear, colours.opacity);
    store(hn::MulAdd(weight, colours.red, load(red)), red);
    store(hn::MulAdd(weight, colours.green, load(red + pitch)), red + pitch);
    store(hn::MulAdd(weight, colours.blue, load(red + 2 * pitch)), red + 2 * pitch);
    const Floats left = hn::Sub(clear, weight);
    store(hn::IfThenElseZero(hn::Ge(left, all(least_transmittance)), left),
          red + transmittance_channel * pitch);
  }

  template <class Sampler, class Classify>
  HWY_INLINE void composite(Sampler sampler, Range columns, float* rays, Classify classify) const {
    const StepOpacity step = step_opacity_;
    const Index pitch = pitch_;
    const Floats first_visible = all(visible_[0].after);
    for_each_vector(sampler, columns, [&](Floats samples, Index ray) HWY_ATTR {
      const Mask visible = hn::Gt(samples, first_visible);
      if (!any(visible)) return;
      Colours colours = classify(samples);
      colours.opacity = over_one_step(hn::IfThenElseZero(visible, colours.opacity), step);
      add_light(colours, rays + ray, pitch);
    });
  }

  const Ramp* ramps_;
  const VisibleValues* visible_;
  int ramp_count_;
  int visible_count_;
  StepOpacity step_opacity_;
  float faint_opacity_;
  Index pitch_;
};

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
