// A particle on its way along a line, and the rule by which it moves.
#pragma once

#include <cstdint>

#include "common/geometry/box.hpp"

namespace teravox {

/// So many fit in one request.
inline constexpr Index most_seeds = 500'000;
/// A count of steps is held as a float.
inline constexpr Index most_line_steps = 10'000'000;
/// So is a voxel's index.
inline constexpr Index longest_flow_axis = Index{1} << 23;

enum class Fate : std::uint8_t {
  moving,
  later,  ///< Its next sample lies after the rule's stretch of time.
  // The line has ended in the rest.
  duration,
  edge,
  blank_voxel,
  still,
  too_long,
};

/// A flow cell is the space between eight voxels, and has the index of the first. A step of Runge
/// and Kutta's method takes four samples, which may lie in the flow cells of different clients. So
/// a particle holds all that it needs to go on from any sample, and its line does not depend on
/// where it was handed over. All of that is floats, so that it fits the lanes of a vector.
struct Particle {
  enum Field : std::uint8_t {
    // These four have a value for each axis. A place is a flow cell and an offset from it, so it is
    // as precise far from voxel 0 as near it.
    cell = 0,
    offset = 3,
    sample_cell = 6,
    sample_offset = 9,
    velocity_sum = 12,  ///< This is the weighted sum of the step's samples so far.
    stage = 15,         ///< This counts those samples.
    step,               ///< At stage 0 this is the longest that the next step may be.
    steps,
    time,
    time_rest,  ///< This is what `time` has lost by rounding.
    fate_code,
    fields,
  };

  float values[fields];  // NOLINT(*-avoid-c-arrays): device code cannot index std::array
  std::int32_t line;

  /// The seed must lie inside the flow's bounds.
  static Particle at(Point seed, const Box& flow_cells, std::int32_t line);

  [[nodiscard]] TERAVOX_HOST_DEVICE Fate fate() const {
    return static_cast<Fate>(static_cast<int>(values[fate_code]));
  }
  void set_fate(Fate fate) { values[fate_code] = static_cast<float>(fate); }
  [[nodiscard]] Index steps_taken() const { return static_cast<Index>(values[steps]); }
  [[nodiscard]] Voxel wanted_cell() const {
    return {static_cast<Index>(values[sample_cell]), static_cast<Index>(values[sample_cell + 1]),
            static_cast<Index>(values[sample_cell + 2])};
  }
};

struct LinePoint {
  double time;  ///< This is elapsed, and has no sign.
  Point place;

  /// Takes a particle's fields, which lie this far apart.
  TERAVOX_HOST_DEVICE static LinePoint from(const float* fields, Index stride = 1) {
    const auto sum = [=](int first, int second) {
      return double{fields[first * stride]} + fields[second * stride];
    };
    return {sum(Particle::time, Particle::time_rest),
            {sum(Particle::cell, Particle::offset), sum(Particle::cell + 1, Particle::offset + 1),
             sum(Particle::cell + 2, Particle::offset + 2)}};
  }
};

/// Returns the flow cells among some voxels. Along an axis of the whole flow that has only one
/// voxel, there is one.
Box flow_cells_of(const Box& voxels, const Box& whole);

/// Says how particles move during one stretch of time. A steady flow needs only one.
struct TraceRule {
  /// A line ends beyond these. They are the outer voxels' centres, or their faces if there is one.
  Vec<float> low;
  Vec<float> high;
  Vec<float> first_cell;
  Vec<float> last_cell;
  float direction = 1;  ///< This is -1 to go backward.

  struct FixedSteps {
    float length = 0;  ///< If this is 0, each step is chosen to move less than a voxel.
    float last_length = 0;
    float count = 0;
  } fixed;

  struct Stretch {
    float end = 0;
    float end_rest = 0;
    bool is_last = true;
    // An unsteady flow is a mix of two. These are the share of the second at the stretch's end, and
    // its rise in a unit of time.
    float share_at_end = 0;
    float share_rate = 0;
  } stretch;

  /// `duration` and `dt` have no sign, and `dt` may be 0.
  static TraceRule of(const Box& voxels, double duration, double dt, bool is_backward);
  void end_at(double time);
  [[nodiscard]] bool admits(Point seed) const;
};

}  // namespace teravox
