#include "common/statistics/quiet_spectra.hpp"

#include <algorithm>
#include <cmath>

#include "common/statistics/selection.hpp"

namespace teravox {
namespace {

/// Clipping Gaussian noise here lowers its measured deviation by under 0.1%.
constexpr float line_threshold = 4;
/// The wings of a line are left out for this many channels beyond where it was seen.
constexpr Index line_wings = 2;

/// The threshold need not be precise, so medians take about this many values.
constexpr Index values_for_a_median = 1024;

float middle_of_list(std::span<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Returns the deviation about 0. Coarsely rounded values can have a median size of 0.
float deviation_of_list(std::vector<float>& values) {
  double squares = 0;
  for (float& value : values) {
    value = std::abs(value);
    squares += double{value} * value;
  }
  const double robust = mad_to_sigma * middle_of_list(values);
  return static_cast<float>(robust > 0 ? robust
                                       : std::sqrt(squares / static_cast<double>(values.size())));
}

/// Returns an even sample of the values that are neither blank nor loud.
std::vector<float> some_quiet_values(std::span<const float> values, const std::uint8_t* is_loud) {
  std::vector<float> some;
  // An odd stride does not keep to the same columns of strips whose width is a power of 2.
  for (Index stride = std::ssize(values) / values_for_a_median | 1;; stride = stride / 4 | 1) {
    some.clear();
    for (Index index = 0; index < std::ssize(values); index += stride) {
      if (!is_blank(values[index]) && is_loud[index] == 0) some.push_back(values[index]);
    }
    if (stride == 1 || std::ssize(some) >= values_for_a_median / 4) return some;
  }
}

/// Holds each pixel's sums for the fit of a straight line.
struct BaselineSums {
  explicit BaselineSums(Index pixels)
      : count(pixels), w(pixels), wt(pixels), wtt(pixels), wy(pixels), wty(pixels) {}
  std::vector<double> count, w, wt, wtt, wy, wty;
};

/// Holds each pixel's sum over a window of channels.
class WindowSums {
 public:
  WindowSums(Index pixels, Index width) : totals_(pixels), counts_(pixels) {
    // The deviation of a sum grows as its count to a power from 1/2, for white noise, to 1.
    for (Index count = 0; count <= width; ++count)
      scales_.push_back(3 * count < width ? blank : static_cast<float>(std::pow(count, -0.75)));
  }

  void add(std::span<const float> values, int sign) {
    for (std::size_t pixel = 0; pixel < values.size(); ++pixel) {
      // Rounding would leave a trace of a huge value in all later windows.
      const float limited = clamped(values[pixel], -100.0F, 100.0F) * static_cast<float>(sign);
      totals_[pixel] += is_blank(values[pixel]) ? 0 : limited;
      counts_[pixel] += is_blank(values[pixel]) ? 0 : sign;
    }
  }
  /// Returns the sum, scaled so that blanks hardly change its deviation. It is blank if most are.
  [[nodiscard]] float height(Index pixel) const { return totals_[pixel] * scales_[counts_[pixel]]; }

 private:
  std::vector<float> totals_;
  std::vector<int> counts_;
  std::vector<float> scales_;
};

template <class Visit>
void for_each_window(const SampledSpectra& spectra, Index width, Visit visit) {
  WindowSums sums(spectra.pixels, width);
  for (Index z = 0; z < spectra.channels; ++z) {
    if (z >= width) sums.add(spectra.channel(z - width), -1);
    sums.add(spectra.channel(z), 1);
    if (z + 1 >= width) visit(Range{z + 1 - width, z + 1}, sums);
  }
}

}  // namespace

double quantile_of(std::vector<double> values, double fraction) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return blank;
  const double place = fraction * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<Index>(place);
  std::ranges::nth_element(values, below);
  const double above =
      below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, place - std::floor(place));
}

QuietSpectra::QuietSpectra(SampledSpectra spectra)
    : spectra_(std::move(spectra)), is_loud_(spectra_.values.size()), weights_(spectra_.channels) {
  Index live = 0;
  for (Index z = 0; z < spectra_.channels; ++z)
    live += std::ranges::all_of(spectra_.channel(z), is_blank) ? 0 : 1;
  most_terms_ = static_cast<int>(lesser<Index>(2, live / channels_per_baseline_term));
  for (int round = 0; round < 3; ++round) {
    SampledSpectra residuals =
        round == 0 && most_terms_ > 0 ? less_medians() : less_baselines(most_terms_);
    standardise(residuals);
    if (round == 0 && most_terms_ > 0) {
      mark_busy_pixels(residuals);
      residuals = less_medians();
      standardise(residuals);
    }
    // A spectrum that is too full of lines for a baseline has no residuals, and stays loud.
    std::ranges::transform(residuals.values, is_loud_.begin(), is_blank);
    for (const Index width : {1, 5, 15}) {
      if (width == 1 || 3 * width <= live) mark_lines(residuals, width);
    }
  }
}

double QuietSpectra::quiet_fraction(Range channels) const {
  const auto marks = std::span(is_loud_).subspan(channels.begin * spectra_.pixels,
                                                 channels.size() * spectra_.pixels);
  return static_cast<double>(std::ranges::count(marks, 0)) / static_cast<double>(marks.size());
}

SampledSpectra QuietSpectra::residuals(int terms) const {
  SampledSpectra quiet = less_baselines(terms);
  for (std::size_t index = 0; index < is_loud_.size(); ++index)
    quiet.values[index] = is_loud_[index] != 0 ? blank : quiet.values[index];
  return quiet;
}

SampledSpectra QuietSpectra::less_medians() const {
  const Index stride = greater<Index>(1, spectra_.channels / 16);
  std::vector<float> medians(spectra_.pixels, blank);
  std::vector<float> some;
  for (Index pixel = 0; pixel < spectra_.pixels; ++pixel) {
    some.clear();
    for (Index z = 0; z < spectra_.channels; z += stride) {
      if (!is_blank(spectra_.channel(z)[pixel])) some.push_back(spectra_.channel(z)[pixel]);
    }
    if (!some.empty()) medians[pixel] = middle_of_list(some);
  }
  SampledSpectra less = spectra_;
  for (Index z = 0; z < less.channels; ++z)
    std::ranges::transform(less.channel(z), medians, less.channel(z).begin(), std::minus());
  return less;
}

SampledSpectra QuietSpectra::less_baselines(int terms) const {
  SampledSpectra less = spectra_;
  if (terms == 0) return less;
  const Index pixels = less.pixels;
  BaselineSums sums(pixels);
  for (Index z = 0; z < less.channels; ++z) {
    const auto t = static_cast<double>(z);
    const double weight = weights_[z];
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      const float value = less.values[z * pixels + pixel];
      if (is_blank(value) || is_loud_[z * pixels + pixel] != 0) continue;
      sums.count[pixel] += 1;
      sums.w[pixel] += weight;
      sums.wt[pixel] += weight * t;
      sums.wtt[pixel] += weight * t * t;
      sums.wy[pixel] += weight * value;
      sums.wty[pixel] += weight * t * value;
    }
  }
  // A baseline through few channels would take up much of their noise.
  const double fewest = greater(2.0 * terms, quantile_of(sums.count, 0.9) / 3);
  std::vector<double> levels(pixels);
  std::vector<double> slopes(pixels);
  for (Index pixel = 0; pixel < pixels; ++pixel) {
    const double middle = sums.wt[pixel] / sums.w[pixel];
    if (terms == 2)
      slopes[pixel] =
          (sums.wty[pixel] - middle * sums.wy[pixel]) / (sums.wtt[pixel] - middle * sums.wt[pixel]);
    const double level = sums.wy[pixel] / sums.w[pixel] - slopes[pixel] * middle;
    levels[pixel] = sums.count[pixel] < fewest || !std::isfinite(level) ? blank : level;
  }
  for (Index z = 0; z < less.channels; ++z) {
    const std::span<float> values = less.channel(z);
    for (Index pixel = 0; pixel < pixels; ++pixel)
      values[pixel] -= static_cast<float>(levels[pixel] + slopes[pixel] * static_cast<double>(z));
  }
  return less;
}

void QuietSpectra::standardise(SampledSpectra& residuals) {
  std::vector<double> sigmas(residuals.channels, blank);
  for (Index z = 0; z < residuals.channels; ++z) {
    std::vector<float> some =
        some_quiet_values(residuals.channel(z), &is_loud_[z * residuals.pixels]);
    float median = 0;
    if (!some.empty()) {
      median = middle_of_list(some);
      for (float& value : some) value -= median;
      if (const float sigma = deviation_of_list(some); sigma > 0) sigmas[z] = sigma;
    }
    const auto sigma = static_cast<float>(sigmas[z]);
    for (float& value : spectra_.channel(z)) value -= median;
    for (float& value : residuals.channel(z)) value = (value - median) / sigma;
  }
  // Without a limit, the quietest channel would draw every baseline through itself.
  const double least = quantile_of(sigmas, 0.15);
  for (Index z = 0; z < residuals.channels; ++z)
    weights_[z] = sigmas[z] > 0 ? std::pow(least / greater(least, sigmas[z]), 2) : 0;
}

void QuietSpectra::mark_busy_pixels(const SampledSpectra& standardised) {
  std::vector<double> scatters(standardised.pixels);
  std::vector<double> counts(standardised.pixels);
  for (Index z = 0; z < standardised.channels; ++z) {
    const std::span<const float> values = standardised.channel(z);
    for (Index pixel = 0; pixel < standardised.pixels; ++pixel) {
      scatters[pixel] += is_blank(values[pixel]) ? 0 : std::abs(values[pixel]);
      counts[pixel] += is_blank(values[pixel]) ? 0 : 1;
    }
  }
  std::ranges::transform(scatters, counts, scatters.begin(), std::divides());
  const double limit = 2 * quantile_of(scatters, 0.2);
  for (Index z = 0; z < standardised.channels && limit > 0; ++z) {
    for (Index pixel = 0; pixel < standardised.pixels; ++pixel)
      is_loud_[z * standardised.pixels + pixel] = scatters[pixel] > limit ? 1 : 0;
  }
}

void QuietSpectra::mark_lines(SampledSpectra& standardised, Index width) {
  const Index pixels = standardised.pixels;
  // The sums' own deviation is measured, since channels may be correlated.
  std::vector<float> some;
  const Index stride = std::ssize(standardised.values) / (8 * values_for_a_median) | 1;
  if (width > 1) {
    for_each_window(standardised, width, [&](Range window, const WindowSums& sums) {
      for (Index pixel = window.begin % stride; pixel < pixels; pixel += stride) {
        if (const float height = sums.height(pixel); !is_blank(height)) some.push_back(height);
      }
    });
  }
  const float threshold = line_threshold * (some.empty() ? 1 : deviation_of_list(some));
  for_each_window(standardised, width, [&](Range window, const WindowSums& sums) {
    const Range wide = overlap(Range{window.begin - line_wings, window.end + line_wings},
                               {0, standardised.channels});
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      if (!(std::abs(sums.height(pixel)) > threshold)) continue;
      for (Index z = wide.begin; z < wide.end; ++z) is_loud_[z * pixels + pixel] = 1;
    }
  });
  // A narrow line must not be found again as a wide one.
  for (std::size_t index = 0; index < is_loud_.size(); ++index)
    standardised.values[index] = is_loud_[index] != 0 ? blank : standardised.values[index];
}

}  // namespace teravox
