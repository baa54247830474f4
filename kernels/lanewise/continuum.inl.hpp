// Fits a polynomial to one spectrum in each lane, and finds the lines that it should leave out.

#include <cfloat>

#include "common/processing/spectral_fits.hpp"

TERAVOX_LANES_BEGIN

/// The lanes' spectra lie side by side, and each channel lies `stride` after the last.
struct Spectra {
  const float* first;
  Index stride;
  int channels;
  const std::uint8_t* is_fitted = nullptr;  ///< If this is null, every channel is.
};

/// The polynomial is a sum of ones that are orthogonal over the very channels that are fitted, by
/// Forsythe's recurrence. No equations are solved, so it stays accurate however those are spread.
template <class Real>
struct Continuum {
  static constexpr int most_terms = ContinuumFit::most_order + 1;

  int terms;
  Real step;  ///< This scales channel numbers to a range of 2, so that no power overflows.
  Real count;
  Registers<Real, most_terms> shifts;
  Registers<Real, most_terms> ratios;
  Registers<Real, most_terms> coefficients;

  struct Expansion {
    Real sum;
    Real next;
  };

  [[nodiscard]] TERAVOX_LANEWISE Real place_of(int channel) const {
    return mul_add(splat<Real>(channel), step, splat<Real>(-1));
  }

  /// Returns the sum of the first terms, and the orthogonal polynomial that follows them.
  [[nodiscard]] TERAVOX_LANEWISE Expansion expand(Real place, int first_terms) const {
    Real before = splat<Real>(0);
    Expansion found{splat<Real>(0), splat<Real>(1)};
    TERAVOX_UNROLLED
    for (int term = 0; term < most_terms; ++term) {
      if (term >= first_terms) continue;
      const Real now = found.next;
      found = {mul_add(coefficients[term], now, found.sum),
               (place - shifts[term]) * now - ratios[term] * before};
      before = now;
    }
    return found;
  }

  [[nodiscard]] TERAVOX_LANEWISE Real at(int channel) const {
    return expand(place_of(channel), terms).sum;
  }
  [[nodiscard]] TERAVOX_LANEWISE auto is_known() const { return count >= splat<Real>(terms); }

  TERAVOX_LANEWISE void fit(const Spectra& spectra, int order) {
    terms = order + 1;
    step = splat<Real>(2.0 / spectra.channels);
    Real last_norm = splat<Real>(1);
    TERAVOX_UNROLLED
    for (int term = 0; term < most_terms; ++term) {
      Real norm = splat<Real>(0);
      Real moment = splat<Real>(0);
      Real projection = splat<Real>(0);
      TERAVOX_NOT_UNROLLED
      for (int channel = 0; term < terms && channel < spectra.channels; ++channel) {
        if (spectra.is_fitted != nullptr && spectra.is_fitted[channel] == 0) continue;
        const Real value = load_as<Real>(spectra.first + channel * spectra.stride);
        const Real place = place_of(channel);
        const Expansion found = expand(place, term);
        const Real next = or_zero(not_blank(value), found.next);
        norm = mul_add(next, next, norm);
        moment = mul_add(next * place, next, moment);
        projection = mul_add(next, or_zero(not_blank(value), value - found.sum), projection);
      }
      if (term == 0) count = norm;
      shifts[term] = moment / norm;
      ratios[term] = norm / last_norm;
      coefficients[term] = projection / norm;
      last_norm = norm;
    }
  }
};

/// Writes each spectrum less its continuum, or the continuum. `result` may be either input.
TERAVOX_LANEWISE void write_continuum_fit(const Spectra& spectra, const Spectra& line_free,
                                          int order, bool gives_continuum, float* result,
                                          Index stride) {
  Continuum<Doubles> continuum;
  continuum.fit(line_free, order);
  TERAVOX_NOT_UNROLLED
  for (int channel = 0; channel < spectra.channels; ++channel) {
    const Doubles model = continuum.at(channel);
    const Doubles value = gives_continuum
                              ? model
                              : load_as<Doubles>(spectra.first + channel * spectra.stride) - model;
    const auto is_valid = both(continuum.is_known(), magnitude(value) <= splat<Doubles>(FLT_MAX));
    store(choose(is_valid, value, splat<Doubles>(blank)), result + channel * stride);
  }
}

/// Copies spectra with their lines blanked, by fitting and blanking in turn. A strong line shows in
/// single channels. A faint one shows in the mean of two neighbouring blocks, of which the band has
/// about 32; a line too faint for that shifts the fit by less than the noise does.
class LineSearch {
 public:
  TERAVOX_LANEWISE LineSearch(const Spectra& spectra, float* line_free, Index stride)
      : spectra_(spectra),
        line_free_(line_free),
        stride_(stride),
        block_((spectra.channels + 31) / 32) {}

  TERAVOX_LANEWISE void run(int order) {
    for (int channel = 0; channel < spectra_.channels; ++channel)
      store(original(channel), line_free_ + channel * stride_);
    Floats least = all(0);
    Floats last_count = all(0);
    Floats last_middle = all(0);
    constexpr int most_rounds = 8;
    TERAVOX_NOT_UNROLLED
    for (int round = 0; round < most_rounds; ++round) {
      Continuum<Floats> continuum;
      continuum.fit({line_free_, stride_, spectra_.channels}, order);
      // Once the same channels are left, further rounds change nothing.
      const Floats change =
          magnitude(continuum.count - last_count) + magnitude(continuum.shifts[0] - last_middle);
      if (!any(change > all(0))) return;
      last_count = continuum.count;
      last_middle = continuum.shifts[0];
      if (round == 0) least = keep_max(all(0.25F) * last_count, splat<Floats>(order + 2));
      Limits limits = limits_for(continuum);
      // Where too little is left, the test of blocks is given up, and then that of channels.
      TERAVOX_NOT_UNROLLED
      for (int attempt = 0; attempt < 3; ++attempt) {
        const Mask is_short = both(blank_lines(continuum, limits) < least, last_count > all(0));
        if (!any(is_short)) break;
        limits.block = choose(is_short, all(infinity), limits.block);
        if (attempt > 0) limits.channel = choose(is_short, all(infinity), limits.channel);
      }
    }
  }

 private:
  struct Limits {
    Floats channel;
    Floats block;
  };

  [[nodiscard]] TERAVOX_LANEWISE Floats original(int channel) const {
    return load(spectra_.first + channel * spectra_.stride);
  }

  /// Scatter is measured by mean sizes, which lines inflate less than they do a root mean square.
  /// The blocks' noise comes from the steps between them, so it holds for correlated channels.
  [[nodiscard]] TERAVOX_LANEWISE Limits limits_for(const Continuum<Floats>& continuum) const {
    Floats sizes = all(0);
    Floats block_sizes = all(0);
    Floats steps = all(0);
    Floats step_count = all(0);
    Floats last_mean = all(blank);
    TERAVOX_NOT_UNROLLED
    for (int first = 0; first < spectra_.channels; first += block_) {
      Floats sum = all(0);
      Floats count = all(0);
      TERAVOX_NOT_UNROLLED
      for (int channel = first; channel < lesser(first + block_, spectra_.channels); ++channel) {
        const Floats residual = load(line_free_ + channel * stride_) - continuum.at(channel);
        sum += or_zero(not_blank(residual), residual);
        sizes += or_zero(not_blank(residual), magnitude(residual));
        count += or_zero(not_blank(residual), all(1));
      }
      const Floats step = magnitude(sum / count - last_mean);
      last_mean = sum / count;
      block_sizes += magnitude(sum);
      steps += or_zero(not_blank(step), step);
      step_count += or_zero(not_blank(step), all(1));
    }
    constexpr float sigma_per_size = 1.2533F;
    const Floats rounding = all(4 * FLT_EPSILON) * magnitude(continuum.coefficients[0]);
    const Floats sigma = keep_max(rounding, all(sigma_per_size) * sizes / continuum.count);
    const Floats pair_sigma = keep_max(sigma / root(splat<Floats>(2 * block_)),
                                       all(sigma_per_size / 2) * steps / step_count);
    // While a wide line pulls the fit, the channels beside it stand out too, but by less.
    const Floats pulled = all(sigma_per_size) * block_sizes / continuum.count;
    return {all(3.5F) * sigma, keep_max(all(3) * pair_sigma, pulled)};
  }

  /// Returns how many channels are left.
  [[nodiscard]] TERAVOX_LANEWISE Floats blank_lines(const Continuum<Floats>& continuum,
                                                    const Limits& limits) const {
    Floats left = all(0);
    Floats last_sum = all(0);
    Floats last_count = all(0);
    Floats last_left = all(0);
    TERAVOX_NOT_UNROLLED
    for (int first = 0; first < spectra_.channels; first += block_) {
      const int end = lesser(first + block_, spectra_.channels);
      Floats sum = all(0);
      Floats count = all(0);
      Floats own_left = all(0);
      TERAVOX_NOT_UNROLLED
      for (int channel = first; channel < end; ++channel) {
        const Floats value = original(channel);
        const Floats residual = value - continuum.at(channel);
        const Mask stays = both(not_blank(value), negated(magnitude(residual) > limits.channel));
        store(choose(stays, value, all(blank)), line_free_ + channel * stride_);
        const Floats bounded =
            keep_min(keep_max(all(0) - limits.channel, residual), limits.channel);
        sum += or_zero(not_blank(residual), bounded);
        count += or_zero(not_blank(value), all(1));
        own_left += or_zero(stays, all(1));
      }
      const Mask has_line = magnitude(sum + last_sum) >
                            limits.block * root((count + last_count) * splat<Floats>(2 * block_));
      TERAVOX_NOT_UNROLLED
      for (int channel = greater(0, first - block_); any(has_line) && channel < end; ++channel) {
        float* const place = line_free_ + channel * stride_;
        store(choose(has_line, all(blank), load(place)), place);
      }
      left += or_zero(negated(has_line), last_left);
      last_left = or_zero(negated(has_line), own_left);
      last_sum = sum;
      last_count = count;
    }
    return left + last_left;
  }

  Spectra spectra_;
  float* line_free_;
  Index stride_;
  int block_;
};

TERAVOX_LANES_END
