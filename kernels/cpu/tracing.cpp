// Moves particles with one in each lane. A lane keeps the voxels of its flow cell, since most
// samples fall in the same one as the last. Several vectors take turns, so that the memory can
// fetch the new flow cells of some while the others compute.

#include "kernels/api/tracing.hpp"

#include <array>
#include <bit>

#include "common/host/thread_pool.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/tracing.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

#include "kernels/cpu/doubles.inl.hpp"

#include "kernels/cpu/lanewise.inl.hpp"

#include "kernels/lanewise/runge_kutta.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

using LaneBits = std::uint32_t;

HWY_INLINE LaneBits bits_of(Mask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(floats, mask, bytes.data());
  return bytes[0] | LaneBits{bytes[1]} << 8U;
}

/// g++ and clang let a vector's elements be reached through their own type.
HWY_INLINE float& lane_of(Floats& vector, int lane) {
  return reinterpret_cast<float*>(&vector)[lane];
}

template <bool IsUnsteady>
struct ParticleVector {
  Motion motion;
  Corners<IsUnsteady> corners;
  Velocity held_cell;  ///< The corners are those of this flow cell.
  Floats last_steps;   ///< A particle pauses at this count of steps.
  std::array<Index, lanes> particle;
  std::array<Voxel, lanes> place;
  LaneBits moving;
  LaneBits fetching;
};

template <bool IsUnsteady, bool IsFixed>
class Tracer {
 public:
  Tracer(const Flow& flow, const TraceRule& rule, Index most_steps, std::span<Particle> particles,
         LinePoint* points)
      : flow_(flow), rule_(rule), most_steps_(most_steps), particles_(particles), points_(points) {}

  HWY_NOINLINE void run() {
    std::memset(static_cast<void*>(vectors_), 0, sizeof vectors_);
    for (Vector& vector : vectors_) {
      for (int lane = 0; lane < lanes; ++lane) take_next(vector, lane);
    }
    fetch(vectors_[0]);
    for (bool is_busy = true; is_busy;) {
      is_busy = false;
      // Voxels are copied one turn before they are used, since a vector that is loaded just after a
      // write to one of its lanes has to wait.
      for (int turn = 0; turn < vector_count; ++turn) {
        fetch(vectors_[(turn + 1) % vector_count]);
        Vector& vector = vectors_[turn];
        if (vector.moving == 0) continue;
        advance(vector);
        is_busy = true;
      }
    }
  }

 private:
  using Vector = ParticleVector<IsUnsteady>;
  static constexpr int components = IsUnsteady ? 6 : 3;
  static constexpr int vector_count = 64 / lanes;

  /// Returns false if the device lacks the lane's flow cell.
  HWY_INLINE bool ask_for_cell(Vector& vector, int lane) {
    const auto index = [&](int axis) {
      return static_cast<Index>(lane_of(vector.motion[Particle::sample_cell + axis], lane));
    };
    Voxel place{index(x_axis), index(y_axis), index(z_axis)};
    if (!flow_.locate(place)) return false;
    for (int component = 0; component < components; ++component) {
      const Flow::Component& own = flow_.components[component];
      const float* const first = own.at(place);
      __builtin_prefetch(first);
      __builtin_prefetch(first + own.row * flow_.reach.y);
      __builtin_prefetch(first + own.plane * flow_.reach.z);
      __builtin_prefetch(first + own.row * flow_.reach.y + own.plane * flow_.reach.z);
    }
    vector.place[lane] = place;
    vector.fetching |= 1U << static_cast<unsigned>(lane);
    return true;
  }

  HWY_INLINE void fetch(Vector& vector) {
    for (LaneBits left = std::exchange(vector.fetching, 0); left != 0; left &= left - 1)
      fetch_lane(vector, std::countr_zero(left));
  }

  HWY_INLINE void fetch_lane(Vector& vector, int lane) {
    const Voxel reach = flow_.reach;
    const Voxel place = vector.place[lane];
    for (int component = 0; component < components; ++component) {
      const Flow::Component own = flow_.components[component];
      const float* const first = own.at(place);
      TERAVOX_UNROLLED
      for (int row = 0; row < 4; ++row) {
        const float* const pair =
            first + row % 2 * own.row * reach.y + row / 2 * own.plane * reach.z;
        lane_of(vector.corners[8 * component + 2 * row], lane) = pair[0];
        lane_of(vector.corners[8 * component + 2 * row + 1], lane) = pair[reach.x];
      }
    }
  }

  /// Gives a lane the next particle that can move here, if there is one.
  HWY_NOINLINE void take_next(Vector& vector, int lane) {
    const LaneBits bit = 1U << static_cast<unsigned>(lane);
    for (vector.moving &= ~bit; next_ < std::ssize(particles_); ++next_) {
      const Particle& particle = particles_[next_];
      for (int field = 0; field < Particle::fields; ++field)
        lane_of(vector.motion[field], lane) = particle.values[field];
      if (particle.fate() != Fate::moving || !ask_for_cell(vector, lane)) continue;
      for (int axis = 0; axis < 3; ++axis)
        lane_of(vector.held_cell[axis], lane) = particle.values[Particle::sample_cell + axis];
      lane_of(vector.last_steps, lane) = static_cast<float>(particle.steps_taken() + most_steps_);
      vector.particle[lane] = next_++;
      vector.moving |= bit;
      return;
    }
  }

  HWY_NOINLINE void retire(Vector& vector, int lane) {
    Particle& particle = particles_[vector.particle[lane]];
    for (int field = 0; field < Particle::fields; ++field)
      particle.values[field] = lane_of(vector.motion[field], lane);
    take_next(vector, lane);
  }

  HWY_NOINLINE void record(Vector& vector, LaneBits finished) {
    for (; finished != 0; finished &= finished - 1) {
      const int lane = std::countr_zero(finished);
      const Index particle = vector.particle[lane];
      const auto steps = static_cast<Index>(lane_of(vector.motion[Particle::steps], lane));
      const Index taken = steps - particles_[particle].steps_taken();
      points_[particle * most_steps_ + taken - 1] =
          LinePoint::from(&lane_of(vector.motion[0], lane), lanes);
    }
  }

  HWY_INLINE void advance(Vector& vector) {
    Motion& motion = vector.motion;
    const Mask finished = take_sample<IsUnsteady, IsFixed>(motion, vector.corners, rule_);
    if (points_ != nullptr) record(vector, bits_of(finished) & vector.moving);
    LaneBits ending = vector.moving & bits_of(either(all(0) < motion[Particle::fate_code],
                                                     motion[Particle::steps] == vector.last_steps));
    Mask stays = vector.held_cell[0] == motion[Particle::sample_cell];
    for (int axis = 0; axis < 3; ++axis) {
      stays = both(stays, vector.held_cell[axis] == motion[Particle::sample_cell + axis]);
      vector.held_cell[axis] = motion[Particle::sample_cell + axis];
    }
    for (LaneBits left = vector.moving & ~ending & ~bits_of(stays); left != 0; left &= left - 1) {
      if (!ask_for_cell(vector, std::countr_zero(left))) ending |= left & -left;
    }
    for (; ending != 0; ending &= ending - 1) retire(vector, std::countr_zero(ending));
  }

  Vector vectors_[vector_count];  // NOLINT(*-avoid-c-arrays): see Registers.
  const Flow flow_;
  const TraceRule rule_;
  Index most_steps_;
  std::span<Particle> particles_;
  LinePoint* points_;
  Index next_ = 0;
};

template <bool IsUnsteady, bool IsFixed>
void trace_as(const Flow& flow, const TraceRule& rule, Index most_steps,
              std::span<Particle> particles, LinePoint* points) {
  Tracer<IsUnsteady, IsFixed>(flow, rule, most_steps, particles, points).run();
}

void trace_some(const Flow& flow, const TraceRule& rule, Index most_steps,
                std::span<Particle> particles, LinePoint* points) {
  const bool is_fixed = rule.fixed.count > 0;
  const auto steady = is_fixed ? trace_as<false, true> : trace_as<false, false>;
  const auto unsteady = is_fixed ? trace_as<true, true> : trace_as<true, false>;
  (flow.is_unsteady ? unsteady : steady)(flow, rule, most_steps, particles, points);
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(trace_some);

void advance_particles(ThreadPool& pool, const Flow& flow, const TraceRule& rule, Index most_steps,
                       std::span<Particle> particles, std::span<LinePoint> points) {
  const Index count = std::ssize(particles);
  const Index band_size = 64 * clamped<Index>(count / (Index{256} * pool.size()), 1, 8);
  pool.for_each_band({0, count}, band_size, [&](Range band) {
    HWY_DYNAMIC_DISPATCH(trace_some)
    (flow, rule, most_steps, particles.subspan(band.begin, band.size()),
     points.empty() ? nullptr : &points[band.begin * most_steps]);
  });
}

const KernelRegistration advance_form(kernel::advance_particles, advance_particles);

}  // namespace
}  // namespace teravox::cpu
#endif
