#include "common/statistics/noise_covariance.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/statistics/spectrum_gaps.hpp"
#include "common/statistics/sums.hpp"

namespace teravox {
namespace {

constexpr Index most_noise_lags = 64;
constexpr Index fewest_quiet_voxels = 16;
/// Pixels are not independent, so standard errors come from the scatter between parts of the sky.
constexpr Index sky_parts = 16;
using SumsByPart = std::array<Sum, sky_parts>;

Sum sum_of_products(std::span<const float> first, std::span<const float> second) {
  constexpr Index lanes = 16;
  std::array<float, lanes> totals{};
  std::array<float, lanes> counts{};
  const auto add = [&](Index lane, Index index) {
    const float product = first[index] * second[index];
    totals[lane] += is_blank(product) ? 0 : product;
    counts[lane] += is_blank(product) ? 0.0F : 1.0F;
  };
  Index index = 0;
  for (; index + lanes <= std::ssize(first); index += lanes) {
#pragma GCC unroll 1
    for (Index lane = 0; lane < lanes; ++lane) add(lane, index + lane);
  }
  for (; index < std::ssize(first); ++index) add(0, index);
  return {std::accumulate(totals.begin(), totals.end(), 0.0),
          static_cast<Index>(std::accumulate(counts.begin(), counts.end(), 0.0))};
}

Sum total_of_parts(const SumsByPart& parts) {
  Sum all;
  for (const Sum& part : parts) all.merge(part);
  return all;
}

double standard_error_of(const SumsByPart& parts) {
  const Sum all = total_of_parts(parts);
  double squares = 0;
  for (const Sum& part : parts)
    squares += std::pow(part.total - all.mean() * static_cast<double>(part.count), 2);
  return std::sqrt(squares * sky_parts / (sky_parts - 1)) / static_cast<double>(all.count);
}

/// Returns the number of channels that are worth one independent channel.
double correlation_length(const std::vector<double>& correlation) {
  return greater(1.0, 1 + 2 * std::accumulate(correlation.begin(), correlation.end(), 0.0));
}

/// Fits a covariance to the residuals from baselines. If H is the matrix that gives a spectrum's
/// baseline, noise of covariance C leaves residuals of C - HC - CH' + HCH'. The fit iterates on
/// that.
class CovarianceFit {
 public:
  CovarianceFit(const QuietSpectra& spectra, int terms)
      : residuals_(spectra.residuals(terms)),
        weights_(spectra.weights()),
        gaps_(SpectrumGaps::of(residuals_, weights_)) {
    rescale();
    measure_next_lag();
    std::ranges::transform(products_[0], std::back_inserter(found_.sigmas),
                           [](double variance) { return std::sqrt(variance); });
    for (int term = 0; term < terms; ++term) add_basis_function(term);
  }

  /// A baseline hides correlation that is nearly as long as the spectrum.
  [[nodiscard]] bool can_fit(Index lags) const {
    const Index live = std::ranges::count_if(found_.sigmas, [](double sigma) { return sigma > 0; });
    const auto span = static_cast<double>(2 * lags + 1);
    return lags <= lesser(most_noise_lags, live / 2) &&
           span * gaps_.factor(correlation_length(found_.correlation)) *
                   static_cast<double>(bases_.size()) <=
               0.8 * static_cast<double>(live);
  }

  void fit_sigmas(const std::vector<double>& correlation) {
    found_.correlation = correlation;
    for (int round = 0; round < rounds(); ++round) improve_sigmas();
  }

  /// Fits the lags up to `lags`. Returns whether the next two are then insignificant.
  bool fit_lags(Index lags) {
    found_.correlation.resize(lags);
    for (int round = 0; round < rounds(); ++round) {
      improve_sigmas();
      for (Index lag = 1; lag <= lags; ++lag) found_.correlation[lag - 1] = correlation_at(lag);
    }
    // A baseline that was subtracted earlier leaves a weak anticorrelation at many lags. That holds
    // only among the channels that it was fitted to, and would make a line's errors too small.
    const auto is_trace = [&](Index lag) { return std::abs(correlation_at(lag) + 0.1) < 0.1; };
    found_.dies_out =
        (!is_significant(lags + 1) && !is_significant(lags + 2)) ||
        (is_trace(lags + 1) && is_trace(lags + 2) && is_trace(lags + 3) && is_trace(lags + 4));
    return found_.dies_out;
  }

  /// A faint continuum is insignificant at each lag, but has the same sign at all.
  bool has_a_floor() {
    constexpr Index lags = 6;
    const Index first = std::ssize(found_.correlation) + 1;
    double total = 0;
    for (Index lag = first; lag < first + lags; ++lag) total += correlation_at(lag);
    return std::abs(total) / lags > greater(least_correlation / 2, 2 * errors_[first]);
  }

  NoiseCovariance result() {
    NoiseCovariance result = found_;
    for (double& sigma : result.sigmas) sigma *= unit_;
    return result;
  }

  void drop_insignificant_lags() {
    std::vector<double> kept = found_.correlation;
    for (Index lag = 1; lag <= std::ssize(kept); ++lag)
      kept[lag - 1] *= is_significant(lag) ? 1 : 0;
    while (!kept.empty() && kept.back() == 0) kept.pop_back();
    found_.correlation = kept;
  }

 private:
  [[nodiscard]] int rounds() const { return bases_.empty() ? 1 : 16; }

  /// The squares of values such as 1e-20 erg/s would vanish in float32.
  void rescale() {
    float largest = 0;
    for (const float value : residuals_.values) largest = greater(largest, std::abs(value));
    unit_ = largest > 0 ? largest : 1;
    for (float& value : residuals_.values) value /= unit_;
  }

  void measure_next_lag() {
    const Index lag = std::ssize(products_);
    std::vector<double>& products = products_.emplace_back();
    SumsByPart pooled;
    std::vector<double> precisions;
    for (Index z = 0; z + lag < residuals_.channels; ++z) {
      SumsByPart parts;
      for (Index part = 0; part < sky_parts; ++part) {
        const Range pixels = Range{0, residuals_.pixels}.share(part, sky_parts);
        parts[part] = sum_of_products(residuals_.channel(z).subspan(pixels.begin, pixels.size()),
                                      residuals_.channel(z + lag).subspan(pixels.begin));
      }
      const Sum all = total_of_parts(parts);
      products.push_back(all.count >= fewest_quiet_voxels && weights_[z] > 0 ? all.mean() : blank);
      if (lag == 0) precisions.push_back(standard_error_of(parts) / (2 * products[z]));
      const double scale = std::sqrt(products_[0][z] * products_[0][z + lag]);
      for (Index part = 0; part < sky_parts && scale > 0; ++part)
        pooled[part].merge({parts[part].total / scale, parts[part].count});
    }
    if (lag == 0) found_.precision = quantile_of(precisions, 0.25);
    // A median is a quarter less precise than a mean.
    errors_.push_back(1.25 * standard_error_of(pooled));
  }

  [[nodiscard]] double weighted_dot(const std::vector<double>& first,
                                    const std::vector<double>& second) const {
    double total = 0;
    for (Index z = 0; z < residuals_.channels; ++z) total += weights_[z] * first[z] * second[z];
    return total;
  }

  /// The functions are orthonormal under the channels' weights.
  void add_basis_function(int power) {
    std::vector<double> basis(residuals_.channels);
    for (Index z = 0; z < residuals_.channels; ++z) basis[z] = std::pow(z, power);
    for (const std::vector<double>& earlier : bases_) {
      const double shared = weighted_dot(basis, earlier);
      for (Index z = 0; z < residuals_.channels; ++z) basis[z] -= shared * earlier[z];
    }
    const double length = std::sqrt(weighted_dot(basis, basis));
    for (double& value : basis) value /= length;
    if (length > 0) bases_.push_back(basis);
  }

  /// Returns the covariance of each channel's noise with a basis function's coefficient.
  [[nodiscard]] std::vector<double> covariance_with(const std::vector<double>& basis) const {
    const Index lags = std::ssize(found_.correlation);
    const auto sigma = [&](Index z) { return greater(0.0, found_.sigmas[z]); };
    std::vector<double> covariance(residuals_.channels);
    for (Index z = 0; z < residuals_.channels; ++z) {
      const Range near = overlap(Range{z - lags, z + lags + 1}, {0, residuals_.channels});
      for (Index other = near.begin; other < near.end; ++other)
        covariance[z] += sigma(z) * sigma(other) * weights_[other] * basis[other] *
                         (other == z ? 1 : found_.correlation[std::abs(other - z) - 1]);
    }
    return covariance;
  }

  void improve_sigmas() {
    losses_.clear();
    const double factor = gaps_.factor(correlation_length(found_.correlation));
    for (const std::vector<double>& basis : bases_) {
      const std::vector<double> covariance = covariance_with(basis);
      std::vector<double>& loss = losses_.emplace_back(covariance);
      for (const std::vector<double>& other : bases_) {
        const double shared = weighted_dot(other, covariance);
        for (Index z = 0; z < residuals_.channels; ++z) loss[z] -= other[z] * shared / 2;
      }
      for (double& value : loss) value *= factor;
    }
    for (Index z = 0; z < residuals_.channels; ++z)
      found_.sigmas[z] = std::sqrt(covariance_at(z, 0));
  }

  [[nodiscard]] double covariance_at(Index z, Index lag) const {
    double lost = 0;
    for (std::size_t term = 0; term < losses_.size(); ++term)
      lost += bases_[term][z] * losses_[term][z + lag] + losses_[term][z] * bases_[term][z + lag];
    return products_[lag][z] + lost;
  }

  /// The median over the channels ignores those in which faint emission is left.
  double correlation_at(Index lag) {
    while (std::ssize(products_) <= lag) measure_next_lag();
    std::vector<double> pairs;
    for (Index z = 0; z + lag < residuals_.channels; ++z)
      pairs.push_back(covariance_at(z, lag) / (found_.sigmas[z] * found_.sigmas[z + lag]));
    const double median = quantile_of(pairs, 0.5);
    return std::isnan(median) ? 0 : clamped(median, -1.0, 1.0);
  }

  bool is_significant(Index lag) {
    const double size = std::abs(correlation_at(lag));
    return size > greater(least_correlation, 4 * errors_[lag]);
  }

  SampledSpectra residuals_;
  const std::vector<double>& weights_;
  SpectrumGaps gaps_;
  float unit_ = 1;
  std::vector<std::vector<double>> products_;  ///< By lag, and then by the first channel.
  std::vector<double> errors_;                 ///< Of the correlation, by lag.
  std::vector<std::vector<double>> bases_;
  std::vector<std::vector<double>> losses_;
  NoiseCovariance found_;
};

}  // namespace

NoiseCovariance measure_covariance(const QuietSpectra& spectra) {
  for (int terms = 0;; ++terms) {
    CovarianceFit fit(spectra, terms);
    Index lags = 0;
    while (!fit.fit_lags(lags) && fit.can_fit(lags + 1)) ++lags;
    if (terms < spectra.most_terms() && (!fit.result().dies_out || fit.has_a_floor())) continue;
    fit.drop_insignificant_lags();
    return fit.result();
  }
}

NoiseCovariance measure_sigmas(const QuietSpectra& spectra,
                               const std::vector<double>& correlation) {
  CovarianceFit fit(spectra, spectra.most_terms());
  fit.fit_sigmas(correlation);
  NoiseCovariance found = fit.result();
  // Without a continuum, a baseline can only carry faint emission into the other channels.
  const std::vector<double> plain = CovarianceFit(spectra, 0).result().sigmas;
  std::vector<double> ratios(plain.size());
  std::ranges::transform(plain, found.sigmas, ratios.begin(), std::divides());
  if (!(quantile_of(ratios, 0.5) > 1.01 + found.precision / 2)) found.sigmas = plain;
  return found;
}

}  // namespace teravox
