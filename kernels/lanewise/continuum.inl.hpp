// Fits a polynomial to one spectrum in each lane.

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

TERAVOX_LANES_END
