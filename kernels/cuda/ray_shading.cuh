// What a thread's rays keep of their samples: the maximum, or a colour.
#pragma once

#include "kernels/cuda/ray_scene.cuh"

namespace teravox::gpu {

/// The ray kernel has two loops. The fast interior loop serves nearly all samples, and handles no
/// special cases. The general loop serves the rest: at a part's faces, under a sigma clip, and
/// where a transfer function is nearly opaque.
enum class Loop : std::uint8_t { interior, general };

template <int Count>
using Samples = Registers<float, Count>;

template <int Count>
class MaximumRays {
 public:
  __device__ MaximumRays() {
    TERAVOX_UNROLLED
    for (int ray = 0; ray < Count; ++ray) maxima_[ray] = -infinity;
  }

  /// Returns whether samples in this range could change any of the rays.
  [[nodiscard]] __device__ bool needs(ValueRange values) const {
    float least = maxima_[0];
    TERAVOX_UNROLLED
    for (int ray = 1; ray < Count; ++ray) least = fminf(least, maxima_[ray]);
    return values.max > least;
  }
  [[nodiscard]] __device__ static bool suits_interior_loop(ValueRange /*values*/) { return true; }

  template <Loop>
  __device__ void add(const Samples<Count>& samples) {
    TERAVOX_UNROLLED
    for (int ray = 0; ray < Count; ++ray) maxima_[ray] = fmaxf(maxima_[ray], samples[ray]);
  }
  __device__ static void end_leg() {}

  __device__ void store(int ray, float* first, Index /*channel_stride*/) const {
    *first = maxima_[ray];
  }

 private:
  Samples<Count> maxima_;
};

/// A shader creates the state that the ray kernel keeps for each thread's rays.
struct MaximumShader {
  /// A thread casts this many rays, with and without shared voxel rows. More would spill registers.
  static constexpr int sharing_rays = 8;
  static constexpr int separate_rays = 4;

  [[nodiscard]] static std::size_t shared_bytes() { return 0; }
  template <int Count>
  [[nodiscard]] __device__ static MaximumRays<Count> rays(void* /*shared*/) {
    return {};
  }
};

/// This Ramp is read in three wide loads. Neighbours start in different banks of shared memory.
struct alignas(16) AlignedRamp {
  Rgba base;
  Rgba rise;
  float start;
  float inverse_width;
};

struct ColourRules {
  static constexpr int least_ramps = 16;
  /// Up to this many ramps are copied to shared memory. A longer function takes the general loop.
  static constexpr int most_shared_ramps = 256;

  /// The ramps are padded to a power of two with transparent ones that start at infinity. There is
  /// always at least one of those, because blanks end up in the last ramp.
  const AlignedRamp* ramps;
  const VisibleValues* visible;
  int ramp_count;
  int visible_count;
  float transparent_through;  ///< No value up to this one is visible.
  /// The interior loop cannot serve these values, because StepOpacity's polynomial is wrong there.
  ValueRange steep;
  StepOpacity step_opacity;

  [[nodiscard]] TERAVOX_HOST_DEVICE int shared_ramps() const {
    return ramp_count <= most_shared_ramps ? ramp_count : 0;
  }
};

/// Without `HasManyRamps` there are exactly `least_ramps` ramps, so the search needs no loop.
template <int Count, bool HasManyRamps>
class ColourRays {
 public:
  /// Every thread of the block must make one. The ramps are in place after the next barrier.
  __device__ ColourRays(const ColourRules& rules, void* shared)
      : rules_(rules), shared_ramps_(static_cast<AlignedRamp*>(shared)) {
    static_assert(ColourRules::most_shared_ramps <= block_threads);
    if (static_cast<int>(threadIdx.x) < rules.shared_ramps())
      shared_ramps_[threadIdx.x] = rules.ramps[threadIdx.x];
    TERAVOX_UNROLLED
    for (int ray = 0; ray < Count; ++ray) rays_[ray] = {};
  }

  [[nodiscard]] __device__ bool needs(ValueRange values) const {
    float clearest = rays_[0].clear;
    TERAVOX_UNROLLED
    for (int ray = 1; ray < Count; ++ray) clearest = fmaxf(clearest, rays_[ray].clear);
    return clearest > 0 &&
           any_visible(values.min, values.max, rules_.visible, rules_.visible_count);
  }
  [[nodiscard]] __device__ bool suits_interior_loop(ValueRange values) const {
    return rules_.shared_ramps() > 0 &&
           (values.max < rules_.steep.min || values.min > rules_.steep.max);
  }

  template <Loop Kind>
  __device__ void add(const Samples<Count>& samples) {
    float greatest = samples[0];
    TERAVOX_UNROLLED
    for (int ray = 1; ray < Count; ++ray) greatest = fmaxf(greatest, samples[ray]);
    if (!(greatest > rules_.transparent_through)) return;

    // The rays bisect the ramps together, so that their loads overlap. Offsets are in bytes.
    const auto* const ramps =
        reinterpret_cast<const char*>(Kind == Loop::interior ? shared_ramps_ : rules_.ramps);
    const auto ramp_at = [ramps](unsigned place) {
      return reinterpret_cast<const AlignedRamp*>(ramps + place);
    };
    Registers<unsigned, Count> found{};
    const auto bisect = [&](unsigned half) {
      TERAVOX_UNROLLED
      for (int ray = 0; ray < Count; ++ray) {
        if (!(samples[ray] < ramp_at(found[ray])[half].start))
          found[ray] += half * unsigned{sizeof(AlignedRamp)};
      }
    };
    if constexpr (HasManyRamps) {
      TERAVOX_NOT_UNROLLED
      for (unsigned half = rules_.ramp_count / 2U; half >= ColourRules::least_ramps; half /= 2)
        bisect(half);
    }
    TERAVOX_UNROLLED
    for (unsigned half = ColourRules::least_ramps / 2; half > 0; half /= 2) bisect(half);
    TERAVOX_UNROLLED
    for (int ray = 0; ray < Count; ++ray)
      add_to<Kind>(rays_[ray], samples[ray], *ramp_at(found[ray]));
  }

  /// Ends the rays that hardly any light gets through.
  __device__ void end_leg() {
    TERAVOX_UNROLLED
    for (int ray = 0; ray < Count; ++ray) {
      if (rays_[ray].clear < least_transmittance) rays_[ray].clear = 0;
    }
  }

  __device__ void store(int ray, float* first, Index channel_stride) const {
    first[0] = rays_[ray].red;
    first[channel_stride] = rays_[ray].green;
    first[2 * channel_stride] = rays_[ray].blue;
    first[transmittance_channel * channel_stride] = rays_[ray].clear;
  }

 private:
  struct Ray {
    float red = 0;
    float green = 0;
    float blue = 0;
    float clear = 1;
  };

  template <Loop Kind>
  __device__ void add_to(Ray& ray, float sample, const AlignedRamp& ramp) const {
    // Saturating turns a blank into 0, so nothing below is NaN.
    const float part = __saturatef((sample - ramp.start) * ramp.inverse_width);
    const float opacity = fmaf(part, ramp.rise.opacity, ramp.base.opacity);
    const float absorbed = Kind == Loop::interior
                               ? __saturatef(rules_.step_opacity.by_polynomial(opacity))
                               : rules_.step_opacity.of(opacity);
    const float weight = ray.clear * absorbed;
    ray.red = fmaf(weight, fmaf(part, ramp.rise.red, ramp.base.red), ray.red);
    ray.green = fmaf(weight, fmaf(part, ramp.rise.green, ramp.base.green), ray.green);
    ray.blue = fmaf(weight, fmaf(part, ramp.rise.blue, ramp.base.blue), ray.blue);
    ray.clear -= weight;
  }

  const ColourRules& rules_;
  AlignedRamp* shared_ramps_;
  Registers<Ray, Count> rays_;
};

template <bool HasManyRamps>
struct ColourShader {
  static constexpr int sharing_rays = 4;
  static constexpr int separate_rays = 3;

  ColourRules rules;

  [[nodiscard]] std::size_t shared_bytes() const {
    return rules.shared_ramps() * sizeof(AlignedRamp);
  }
  template <int Count>
  [[nodiscard]] __device__ ColourRays<Count, HasManyRamps> rays(void* shared) const {
    return {rules, shared};
  }
};

}  // namespace teravox::gpu
