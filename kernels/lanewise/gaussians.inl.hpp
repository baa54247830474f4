// Fits Gaussians to one spectrum in each lane, by the method of Levenberg and Marquardt. No lane's
// result depends on another's. Include it after normal_equations.inl.hpp.

#include "common/processing/spectral_fits.hpp"

TERAVOX_LANES_BEGIN

/// The lanes' spectra lie side by side, and each channel lies `stride` after the last.
struct LineSpectra {
  const float* first;
  Index stride;
  const LineFit::Channel* channels;
  int count;
  float unit;  ///< Values are divided by this typical noise, so that no square of one overflows.

  [[nodiscard]] TERAVOX_LANEWISE Floats value(int channel) const {
    return load(first + channel * stride) * all(1 / unit);
  }
  [[nodiscard]] TERAVOX_LANEWISE Floats place(int channel) const {
    return all(channels[channel].place);
  }
  [[nodiscard]] TERAVOX_LANEWISE float weight(int channel) const {
    return channels[channel].weight * unit;
  }
};

struct Gaussian {
  Floats amplitude;
  Floats center;
  Floats sigma;
};

template <int Count>
using Gaussians = Registers<Gaussian, Count>;

/// Beyond this many sigma, a Gaussian is lost in the rounding of its peak.
inline constexpr float gaussian_reach = 6;

TERAVOX_LANEWISE Floats gaussian_shape(Floats offset) {
  const Floats square = offset * offset;
  const Floats most = all(gaussian_reach * gaussian_reach);
  return or_zero(square < most, two_to(keep_min(most, square) * all(-0.72134752F)));
}

template <class Truth>
TERAVOX_LANEWISE Gaussian choose_gaussian(Truth mask, const Gaussian& yes, const Gaussian& no) {
  return {choose(mask, yes.amplitude, no.amplitude), choose(mask, yes.center, no.center),
          choose(mask, yes.sigma, no.sigma)};
}

/// Returns chi-squared. The unknowns are each Gaussian's amplitude, and the changes of its centre
/// and its sigma in units of sigma over amplitude, which need no factors in this loop.
template <int Count>
TERAVOX_LANEWISE Floats linearise(const LineSpectra& spectra, const Gaussians<Count>& lines,
                                  NormalEquations<3 * Count>& equations) {
  equations.clear();
  Registers<Floats, Count> sharpness;
  TERAVOX_UNROLLED
  for (int line = 0; line < Count; ++line) sharpness[line] = all(1) / lines[line].sigma;
  Floats chi_squared = all(0);
  TERAVOX_NOT_UNROLLED
  for (int channel = 0; channel < spectra.count; ++channel) {
    const Floats value = spectra.value(channel);
    const Floats weight = or_zero(not_blank(value), all(spectra.weight(channel)));
    Floats residual = or_zero(not_blank(value), value * weight);
    Registers<Floats, Count> offsets;
    Floats nearest = all(gaussian_reach);
    TERAVOX_UNROLLED
    for (int line = 0; line < Count; ++line) {
      offsets[line] = (spectra.place(channel) - lines[line].center) * sharpness[line];
      nearest = keep_min(nearest, magnitude(offsets[line]));
    }
    if (any(nearest < all(gaussian_reach))) {
      Registers<Floats, 3 * Count> slopes;
      TERAVOX_UNROLLED
      for (int line = 0; line < Count; ++line) {
        slopes[3 * line] = weight * gaussian_shape(offsets[line]);
        slopes[3 * line + 1] = slopes[3 * line] * offsets[line];
        slopes[3 * line + 2] = slopes[3 * line + 1] * offsets[line];
        residual -= lines[line].amplitude * slopes[3 * line];
      }
      equations.add(slopes, residual);
    }
    chi_squared = mul_add(residual, residual, chi_squared);
  }
  return chi_squared;
}

/// Takes a step, but not so far that the linear model means nothing. The line stays in emission,
/// within 2 sigma of the band, no wider than the band, and no narrower than a quarter of a channel.
TERAVOX_LANEWISE Gaussian stepped(const LineSpectra& spectra, const Gaussian& line, Floats height,
                                  Floats shift, Floats widening) {
  const Floats low = spectra.place(0) - all(0.5F);
  const Floats high = spectra.place(spectra.count - 1) + all(0.5F);
  const Floats move = keep_min(all(2), keep_max(all(-2), shift / line.amplitude));
  const Floats growth = keep_min(all(2), keep_max(all(-0.6F), widening / line.amplitude));
  const Floats sigma =
      keep_min(high - low, keep_max(all(0.25F), mul_add(growth, line.sigma, line.sigma)));
  return {keep_max(keep_max(all(1e-6F), all(0.2F) * line.amplitude), line.amplitude + height),
          keep_min(high + sigma + sigma,
                   keep_max(low - sigma - sigma, mul_add(move, line.sigma, line.center))),
          sigma};
}

/// Improves the Gaussians of the active lanes, and returns their chi-squared.
template <int Count>
TERAVOX_LANEWISE Floats improve(const LineSpectra& spectra, Mask active, Gaussians<Count>& best) {
  Gaussians<Count> trial = best;
  Floats least = all(infinity);
  Floats damping = all(1e-3F);
  // Near the end, a step changes the sum by less than its rounding.
  const Floats slack = all(1) + all(1e-7F) * root(splat<Floats>(spectra.count));
  const Floats enough = all(1e-4F) / splat<Floats>(spectra.count);
  TERAVOX_NOT_UNROLLED
  for (int round = 0; round < 40 * Count && any(active); ++round) {
    NormalEquations<3 * Count> equations;
    const Floats chi_squared = linearise(spectra, trial, equations);
    const Mask is_better = both(active, chi_squared <= least * slack);
    const Mask has_gained = chi_squared < least * (all(1) - all(0.1F) * enough);
    least = choose(is_better, chi_squared, least);
    damping = choose(has_gained, keep_max(all(1e-6F), damping * all(0.2F)), damping * all(20));
    equations.factorise(damping);
    const Floats promise = equations.solve_forward(equations.gradient);
    equations.solve_backward(equations.gradient);
    // The fit ends when the next step would be under a hundredth of the errors.
    active = both(both(active, damping < all(1e4F)),
                  either(negated(is_better), promise > enough * least));
    TERAVOX_UNROLLED
    for (int line = 0; line < Count; ++line) {
      const Gaussian& from = best[line];
      const Gaussian& to = trial[line];
      const Gaussian shorter{mul_add(to.amplitude - from.amplitude, all(0.3F), from.amplitude),
                             mul_add(to.center - from.center, all(0.3F), from.center),
                             mul_add(to.sigma - from.sigma, all(0.3F), from.sigma)};
      const Gaussian onward =
          stepped(spectra, to, equations.gradient[3 * line], equations.gradient[3 * line + 1],
                  equations.gradient[3 * line + 2]);
      best[line] = choose_gaussian(is_better, to, from);
      trial[line] = choose_gaussian(is_better, onward, shorter);
    }
  }
  return least;
}

/// Returns what all but the last of the Gaussians leave of a channel, or a blank.
template <int Count>
TERAVOX_LANEWISE Floats unexplained(const LineSpectra& spectra, const Gaussians<Count>& lines,
                                    int channel) {
  Floats left = spectra.weight(channel) > 0 ? spectra.value(channel) : all(blank);
  TERAVOX_UNROLLED
  for (int line = 0; line < Count - 1; ++line)
    left -= lines[line].amplitude *
            gaussian_shape((spectra.place(channel) - lines[line].center) / lines[line].sigma);
  return left;
}

/// Guesses the last Gaussian from the run of channels that most exceeds 40% of the peak. Such a run
/// bridges dips in the noise, where a search for the half-power points would stop.
template <int Count>
TERAVOX_LANEWISE Gaussian guess_last(const LineSpectra& spectra, const Gaussians<Count>& lines) {
  Floats peak = all(1e-3F);
  Floats last = all(0);
  Floats before_last = all(0);
  TERAVOX_NOT_UNROLLED
  for (int channel = 0; channel < spectra.count; ++channel) {
    const Floats left = unexplained(spectra, lines, channel);
    const Floats now = or_zero(not_blank(left), left);
    peak = keep_max(peak, all(0.25F) * (before_last + last + last + now));
    before_last = last;
    last = now;
  }
  const Floats level = all(0.4F) * peak;
  Floats excess = all(0);
  Floats start = spectra.place(0);
  Floats best_excess = all(0);
  Floats best_start = start;
  Floats best_end = start;
  TERAVOX_NOT_UNROLLED
  for (int channel = 0; channel < spectra.count; ++channel) {
    const Floats left = unexplained(spectra, lines, channel);
    start = choose(excess > all(0), start, spectra.place(channel));
    excess = keep_max(all(0), excess + or_zero(not_blank(left), left - level));
    const Mask is_best = excess > best_excess;
    best_excess = choose(is_best, excess, best_excess);
    best_start = choose(is_best, start, best_start);
    best_end = choose(is_best, spectra.place(channel), best_end);
  }
  const Floats width = best_end - best_start + all(1);
  return {all(1.3F) * (level + best_excess / width), all(0.5F) * (best_start + best_end),
          keep_max(all(0.5F), width * all(1 / 2.7F))};
}

/// Replaces the Gaussian of the greatest area by two, of which one is the last. They lie side by
/// side, or are a narrow core on wide wings.
template <int Count>
TERAVOX_LANEWISE void split_largest(Gaussians<Count>& lines, bool has_core) {
  TERAVOX_UNROLLED
  for (int line = 1; line < Count - 1; ++line) {
    const Gaussian first = lines[0];
    const Mask is_larger =
        lines[line].amplitude * lines[line].sigma > first.amplitude * first.sigma;
    lines[0] = choose_gaussian(is_larger, lines[line], first);
    lines[line] = choose_gaussian(is_larger, first, lines[line]);
  }
  const Gaussian whole = lines[0];
  const Floats shift = all(has_core ? 0 : 0.7F) * whole.sigma;
  lines[0] = {all(0.75F) * whole.amplitude, whole.center - shift,
              all(has_core ? 0.5F : 0.7F) * whole.sigma};
  lines[Count - 1] = {all(has_core ? 0.4F : 0.7F) * whole.amplitude, whole.center + shift,
                      all(has_core ? 1.8F : 0.7F) * whole.sigma};
}

/// Adds Gaussians one at a time. A new one may be a line that the others missed, or part of a blend
/// that one of them covers, so each is tried.
template <int Count>
TERAVOX_LANEWISE Gaussians<Count> fit_gaussians(const LineSpectra& spectra, Mask active) {
  Gaussians<Count> start;
  if constexpr (Count > 1) {
    const Gaussians<Count - 1> fewer = fit_gaussians<Count - 1>(spectra, active);
    TERAVOX_UNROLLED
    for (int line = 0; line < Count - 1; ++line) start[line] = fewer[line];
  }
  start[Count - 1] = guess_last(spectra, start);
  Gaussians<Count> best = start;
  Floats least = all(infinity);
  TERAVOX_NOT_UNROLLED
  for (int attempt = 0; attempt < (Count > 1 ? 3 : 1); ++attempt) {
    Gaussians<Count> lines = start;
    if (attempt > 0) split_largest(lines, attempt == 2);
    const Floats chi_squared = improve(spectra, active, lines);
    TERAVOX_UNROLLED
    for (int line = 0; line < Count; ++line)
      best[line] = choose_gaussian(chi_squared < least, lines[line], best[line]);
    least = keep_min(least, chi_squared);
  }
  return best;
}

/// Writes the planes of a LineFit, each `stride` after the last. Returns which lanes were fitted.
template <int Count>
TERAVOX_LANEWISE Mask write_line_fit(const LineSpectra& spectra, const LineFit::Units& units,
                                     float* planes, Index stride) {
  Floats peak = all(-infinity);
  Floats freedom = splat<Floats>(-3 * Count);
  for (int channel = 0; channel < spectra.count; ++channel) {
    const float weight = spectra.channels[channel].weight;
    const Floats value = weight > 0 ? load(spectra.first + channel * spectra.stride) : all(blank);
    peak = keep_max(peak, value * all(weight));
    freedom += or_zero(not_blank(value), all(1));
  }
  const Mask active = both(peak >= all(units.least_significance), freedom > all(0));
  for (int plane = 0; plane <= 6 * Count; ++plane) store(all(blank), planes + plane * stride);
  if (!any(active)) return active;

  Gaussians<Count> lines = fit_gaussians<Count>(spectra, active);
  TERAVOX_UNROLLED
  for (int swap = 0; swap < Count * (Count - 1) / 2; ++swap) {
    const Gaussian first = lines[swap % 2];
    const Gaussian second = lines[swap % 2 + 1];
    const Mask is_in_order = (second.center - first.center) * all(units.scale) >= all(0);
    lines[swap % 2] = choose_gaussian(is_in_order, first, second);
    lines[swap % 2 + 1] = choose_gaussian(is_in_order, second, first);
  }
  NormalEquations<3 * Count> equations;
  const Floats chi_squared = linearise(spectra, lines, equations);
  const Mask is_fitted = both(active, chi_squared < all(infinity));
  equations.factorise(all(0));
  store(choose(is_fitted, chi_squared / freedom, all(blank)), planes + 6 * Count * stride);
  TERAVOX_UNROLLED
  for (int unknown = 0; unknown < 3 * Count; ++unknown) {
    const Gaussian& line = lines[unknown / 3];
    const int map = unknown % 3;
    Floats value = line.sigma * magnitude(all(units.scale));
    Floats error = map == line_amplitude ? all(spectra.unit) : value / line.amplitude;
    if (map == line_amplitude) value = line.amplitude * all(spectra.unit);
    if (map == line_center) value = mul_add(line.center, all(units.scale), all(units.origin));
    error = keep_min(all(3e38F), error * root(equations.variance_of(unknown)));
    float* const plane = planes + (2 * map * Count + unknown / 3) * stride;
    store(choose(is_fitted, value, all(blank)), plane);
    store(choose(is_fitted, error, all(blank)), plane + Count * stride);
  }
  return is_fitted;
}

TERAVOX_LANES_END
