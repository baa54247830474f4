// Finds the lines that a continuum's fit should leave out, in one spectrum in each lane. Include it
// after continuum.inl.hpp.

TERAVOX_LANES_BEGIN

/// Copies spectra with their lines blanked, by fitting and blanking in turn. A strong line shows in
/// single channels. A faint one shows in the mean of two neighbouring blocks, of which the band has
/// about 32; a line too faint for that shifts the fit by less than the noise does.
class LineSearch {
 public:
  TERAVOX_LANEWISE LineSearch(const Spectra& spectra, int order, float* line_free, Index stride)
      : spectra_(spectra),
        order_(order),
        line_free_(line_free),
        stride_(stride),
        block_((spectra.channels + 31) / 32) {}

  /// A polynomial can follow a wide line, and one of too low an order takes the continuum for
  /// lines. Where the first search is in doubt, another therefore raises the order gradually, and
  /// the better wins.
  TERAVOX_LANEWISE void run() {
    Finding best{};
    Mask is_in_doubt = all(0) > all(1);
    TERAVOX_NOT_UNROLLED
    for (int attempt = 0; attempt < 2; ++attempt) {
      Finding found = search(attempt > 0);
      if (order_ == 0) return;
      if (attempt == 0) {
        best = found;
        is_in_doubt = leaves_doubt(found);
        if (!any(is_in_doubt)) return;
        continue;
      }
      const Floats cap = keep_min(best.limits.channel, found.limits.channel);
      best.take(both(is_in_doubt, misfit(found.continuum, cap) < misfit(best.continuum, cap)),
                found);
    }
    blank_lines(best.continuum, best.limits);
  }

 private:
  struct Limits {
    Floats channel;
    Floats block;
  };

  /// Blanking with this continuum and these limits gives a search's result.
  struct Finding {
    Continuum<Floats> continuum;
    Limits limits;

    TERAVOX_LANEWISE void take(Mask mask, const Finding& other) {
      limits = {choose(mask, other.limits.channel, limits.channel),
                choose(mask, other.limits.block, limits.block)};
      TERAVOX_UNROLLED
      for (int term = 0; term < Continuum<Floats>::most_terms; ++term) {
        continuum.shifts[term] = choose(mask, other.continuum.shifts[term], continuum.shifts[term]);
        continuum.ratios[term] = choose(mask, other.continuum.ratios[term], continuum.ratios[term]);
        continuum.coefficients[term] =
            choose(mask, other.continuum.coefficients[term], continuum.coefficients[term]);
      }
    }
  };

  TERAVOX_LANEWISE Finding search(bool is_gradual) {
    for (int channel = 0; channel < spectra_.channels; ++channel)
      store(original(channel), line_free_ + channel * stride_);
    Finding found{};
    found.limits = {all(infinity), all(infinity)};
    Floats least = all(0);
    Floats last_count = all(0);
    Floats last_middle = all(0);
    const int early_rounds = is_gradual ? 3 + (order_ > 1 ? order_ : 0) : 0;
    TERAVOX_NOT_UNROLLED
    for (int round = 0; round < early_rounds + 8; ++round) {
      Continuum<Floats>& continuum = found.continuum;
      const int early_order = round < 3 ? 0 : greater(1, round - 3);
      continuum.fit({line_free_, stride_, spectra_.channels},
                    round < early_rounds ? early_order : order_);
      // Once the same channels are left, further rounds change nothing.
      const Floats change =
          magnitude(continuum.count - last_count) + magnitude(continuum.shifts[0] - last_middle);
      if (round > early_rounds && !any(change > all(0))) break;
      last_count = continuum.count;
      last_middle = continuum.shifts[0];
      if (round == 0) least = keep_max(all(0.25F) * last_count, splat<Floats>(order_ + 2));
      Limits& limits = found.limits = limits_for(continuum);
      // Where too little is left, the test of blocks is given up, and then that of channels.
      TERAVOX_NOT_UNROLLED
      for (int attempt = 0; attempt < 3; ++attempt) {
        const Mask is_short = both(blank_lines(continuum, limits) < least, last_count > all(0));
        if (!any(is_short)) break;
        limits.block = choose(is_short, all(infinity), limits.block);
        if (attempt > 0) limits.channel = choose(is_short, all(infinity), limits.channel);
      }
    }
    return found;
  }

  /// It does if over a tenth of the channels are left out, or if the rest scatter far more than
  /// neighbours differ.
  [[nodiscard]] TERAVOX_LANEWISE Mask leaves_doubt(const Finding& found) const {
    Floats steps = all(0);
    Floats count = all(0);
    for (int channel = 1; channel < spectra_.channels; ++channel) {
      const Floats step = magnitude(original(channel) - found.continuum.at(channel) -
                                    original(channel - 1) + found.continuum.at(channel - 1));
      steps += or_zero(not_blank(step), step);
      count += or_zero(not_blank(original(channel)), all(1));
    }
    const Mask leaves_many_out = found.continuum.count < all(0.9F) * count;
    return either(leaves_many_out, found.limits.channel * count > all(4.5F) * steps);
  }

  /// No channel counts for more than `cap`, so a line weighs little against a continuum.
  [[nodiscard]] TERAVOX_LANEWISE Floats misfit(const Continuum<Floats>& continuum,
                                               Floats cap) const {
    Floats sum = all(0);
    for (int channel = 0; channel < spectra_.channels; ++channel)
      sum += keep_min(cap, magnitude(original(channel) - continuum.at(channel)));
    return sum;
  }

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
  TERAVOX_LANEWISE Floats blank_lines(const Continuum<Floats>& continuum,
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
      // A curve would run away beyond its last channels, so it keeps the blocks at the ends.
      const bool keeps_last = order_ >= 2 && first == block_;
      const bool keeps_own = order_ >= 2 && (first == 0 || end + block_ / 2 >= spectra_.channels);
      TERAVOX_NOT_UNROLLED
      for (int channel = keeps_last ? first : greater(0, first - block_);
           any(has_line) && channel < (keeps_own ? first : end); ++channel) {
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
  int order_;
  float* line_free_;
  Index stride_;
  int block_;
};

TERAVOX_LANES_END
