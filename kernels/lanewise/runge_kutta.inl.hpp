// Takes one sample of a flow for the particle in each lane, by the classical method of Runge and
// Kutta.

#include "kernels/api/tracing.hpp"

TERAVOX_LANES_BEGIN

using Motion = Registers<Floats, Particle::fields>;
using Velocity = Registers<Floats, 3>;
/// Each component has eight values, with x varying fastest.
template <bool IsUnsteady>
using Corners = Registers<Floats, IsUnsteady ? 48 : 24>;

TERAVOX_LANEWISE Floats between(Floats first, Floats second, Floats share) {
  return mul_add(share, second - first, first);
}

template <class Values>
TERAVOX_LANEWISE Floats trilinear(const Values& corners, int component, const Motion& motion) {
  const int at = 8 * component;
  const Floats x = motion[Particle::sample_offset];
  const Floats y = motion[Particle::sample_offset + 1];
  return between(between(between(corners[at], corners[at + 1], x),
                         between(corners[at + 2], corners[at + 3], x), y),
                 between(between(corners[at + 4], corners[at + 5], x),
                         between(corners[at + 6], corners[at + 7], x), y),
                 motion[Particle::sample_offset + 2]);
}

/// Returns a bound on the speed anywhere in a flow cell. That also bounds how fast the flow turns,
/// so a step that is chosen by it stays accurate near a point of rest.
template <bool IsUnsteady>
TERAVOX_LANEWISE Floats top_speed(const Corners<IsUnsteady>& corners) {
  Velocity most;
  TERAVOX_UNROLLED
  for (int axis = 0; axis < 3; ++axis) {
    most[axis] = all(0);
    TERAVOX_UNROLLED
    for (int corner = 0; corner < (IsUnsteady ? 16 : 8); ++corner)
      most[axis] =
          keep_max(most[axis], magnitude(corners[8 * axis + corner % 8 + corner / 8 * 24]));
  }
  // The squares of very small or very large speeds would leave the range of a float.
  const Floats unit = keep_max(keep_max(all(1e-37F), most[0]), keep_max(most[1], most[2]));
  const Floats x = most[0] / unit;
  const Floats y = most[1] / unit;
  const Floats z = most[2] / unit;
  return unit * keep_max(all(1), root(mul_add(x, x, mul_add(y, y, z * z))));
}

/// Puts the next sample this far from the particle. Returns where that is inside the flow.
TERAVOX_LANEWISE Mask aim(Motion& motion, const Velocity& reach, const TraceRule& rule) {
  // Rounding must not push out a line that runs along a face, or ends on one.
  const Floats slack = all(1e-4F);
  Floats beyond = all(-1);
  Floats total = all(0);
  TERAVOX_UNROLLED
  for (int axis = 0; axis < 3; ++axis) {
    const Floats place = motion[Particle::offset + axis] + reach[axis];
    const Floats from = motion[Particle::cell + axis];
    const Floats cell = keep_min(all(rule.last_cell[axis]),
                                 keep_max(all(rule.first_cell[axis]), from + rounded_down(place)));
    const Floats offset = place - (cell - from);
    beyond = keep_max(beyond, keep_max((all(rule.low[axis]) - cell) - offset,
                                       offset - (all(rule.high[axis]) - cell)));
    total += offset;
    motion[Particle::sample_cell + axis] = cell;
    motion[Particle::sample_offset + axis] = offset;
  }
  return both(beyond < slack, not_blank(total));
}

TERAVOX_LANEWISE Floats code_of(Fate fate) {
  return all(static_cast<float>(static_cast<int>(fate)));
}

/// Moves to the last sample's place, and adds the step to the time without losing any of it.
TERAVOX_LANEWISE void finish_step(Motion& motion, Mask finishes, Floats step) {
  TERAVOX_UNROLLED
  for (int field = 0; field < 6; ++field)
    motion[field] = choose(finishes, motion[Particle::sample_cell + field], motion[field]);
  const Floats added = or_zero(finishes, step);
  const Floats before = motion[Particle::time];
  const Floats sum = before + added;
  const Floats taken = sum - before;
  const Floats rest = motion[Particle::time_rest] + ((before - (sum - taken)) + (added - taken));
  motion[Particle::time] = sum + rest;
  motion[Particle::time_rest] = rest - (motion[Particle::time] - sum);
  motion[Particle::steps] += or_zero(finishes, all(1));
}

TERAVOX_LANEWISE Floats time_left(const Motion& motion, const TraceRule& rule) {
  return (all(rule.stretch.end) - motion[Particle::time]) +
         (all(rule.stretch.end_rest) - motion[Particle::time_rest]);
}

/// Returns where the step was finished. `step` is its length.
template <bool IsUnsteady, bool IsFixed>
TERAVOX_LANEWISE Mask use_sample(Motion& motion, const Velocity& velocity, Floats step,
                                 const TraceRule& rule) {
  const Floats stage = motion[Particle::stage];
  const Mask is_first = stage == all(0);
  const Mask is_last = stage == all(3);
  const Mask is_blank = negated(not_blank(velocity[0] + velocity[1] + velocity[2]));
  Mask is_too_fast = all(1) < all(0);
  if constexpr (!IsFixed) {
    const Floats x = step * velocity[0];
    const Floats y = step * velocity[1];
    const Floats z = step * velocity[2];
    is_too_fast = all(0.98F) < mul_add(x, x, mul_add(y, y, z * z));
  }
  const Floats weight = choose(either(is_first, is_last), all(1), all(2));
  const Floats signed_step = or_zero(negated(is_too_fast), step * all(rule.direction));
  const Floats ahead =
      signed_step * choose(is_last, all(1.0F / 6), choose(stage == all(2), all(1), all(0.5F)));
  Velocity reach;
  TERAVOX_UNROLLED
  for (int axis = 0; axis < 3; ++axis) {
    Floats& sum = motion[Particle::velocity_sum + axis];
    sum = mul_add(weight, velocity[axis], or_zero(negated(is_first), sum));
    reach[axis] = ahead * choose(is_last, sum, velocity[axis]);
  }
  const Mask is_inside = aim(motion, reach, rule);
  const Mask finishes = both(both(is_last, is_inside), negated(is_too_fast));
  const Mask ends_the_stretch = both(finishes, negated(step < time_left(motion, rule)));
  finish_step(motion, finishes, step);
  motion[Particle::stage] = or_zero(negated(either(is_last, is_too_fast)), stage + all(1));
  motion[Particle::step] =
      choose(is_too_fast, all(0.5F) * step, choose(is_last, all(infinity), step));

  Floats fate = or_zero(negated(is_inside), code_of(Fate::edge));
  if constexpr (IsFixed) {
    fate = choose(motion[Particle::steps] == all(rule.fixed.count), code_of(Fate::duration), fate);
  } else {
    fate = choose(motion[Particle::steps] == all(most_line_steps), code_of(Fate::too_long), fate);
    fate = choose(ends_the_stretch, code_of(rule.stretch.is_last ? Fate::duration : Fate::later),
                  fate);
    motion[Particle::time] =
        choose(ends_the_stretch, all(rule.stretch.end), motion[Particle::time]);
    motion[Particle::time_rest] =
        choose(ends_the_stretch, all(rule.stretch.end_rest), motion[Particle::time_rest]);
  }
  if constexpr (!IsUnsteady) {
    const Floats speed = magnitude(velocity[0]) + magnitude(velocity[1]) + magnitude(velocity[2]);
    fate = choose(both(is_first, speed == all(0)), code_of(Fate::still), fate);
  }
  motion[Particle::fate_code] = choose(is_blank, code_of(Fate::blank_voxel), fate);
  return finishes;
}

/// `corners` are those of each particle's `sample_cell`. Returns where a step was finished.
template <bool IsUnsteady, bool IsFixed>
TERAVOX_LANEWISE Mask take_sample(Motion& motion, const Corners<IsUnsteady>& corners,
                                  const TraceRule& rule) {
  const Floats stage = motion[Particle::stage];
  Floats step = motion[Particle::step];
  if constexpr (IsFixed) {
    step = choose(motion[Particle::steps] == all(rule.fixed.count - 1), all(rule.fixed.last_length),
                  all(rule.fixed.length));
  } else if (any(stage == all(0))) {
    const Floats longest = keep_min(keep_min(step, keep_max(all(0), time_left(motion, rule))),
                                    all(0.5F) / top_speed<IsUnsteady>(corners));
    step = choose(stage == all(0), longest, step);
  }
  Velocity velocity;
  TERAVOX_UNROLLED
  for (int axis = 0; axis < 3; ++axis) velocity[axis] = trilinear(corners, axis, motion);
  if constexpr (!IsUnsteady) {
    return use_sample<false, IsFixed>(motion, velocity, step, rule);
  } else {
    const Floats ahead = or_zero(all(0) < stage, choose(stage == all(3), step, all(0.5F) * step));
    const Floats to_the_end = time_left(motion, rule) - ahead;
    const Floats share = all(rule.stretch.share_at_end) - to_the_end * all(rule.stretch.share_rate);
    TERAVOX_UNROLLED
    for (int axis = 0; axis < 3; ++axis)
      velocity[axis] = between(velocity[axis], trilinear(corners, 3 + axis, motion), share);
    if (!IsFixed || rule.stretch.is_last)
      return use_sample<true, IsFixed>(motion, velocity, step, rule);
    // A fixed step may reach into the next stretch. Its particle then waits for that, as it is.
    const Mask waits = to_the_end < all(0);
    Motion moved = motion;
    const Mask finishes = use_sample<true, IsFixed>(moved, velocity, step, rule);
    motion[Particle::fate_code] = code_of(Fate::later);
    TERAVOX_UNROLLED
    for (int field = 0; field < Particle::fields; ++field)
      motion[field] = choose(waits, motion[field], moved[field]);
    return both(finishes, negated(waits));
  }
}

TERAVOX_LANES_END
