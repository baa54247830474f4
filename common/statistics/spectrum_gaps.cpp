#include "common/statistics/spectrum_gaps.hpp"

#include "common/statistics/sums.hpp"

namespace teravox {

SpectrumGaps SpectrumGaps::of(const SampledSpectra& spectra, const std::vector<double>& weights) {
  std::vector<int> counts(spectra.pixels);
  std::vector<int> gaps(spectra.pixels);
  std::span<const float> last;
  Index live = 0;
  for (Index z = 0; z < spectra.channels; ++z) {
    if (weights[z] == 0) continue;
    ++live;
    const std::span<const float> values = spectra.channel(z);
    for (Index pixel = 0; pixel < spectra.pixels; ++pixel) {
      counts[pixel] += is_blank(values[pixel]) ? 0 : 1;
      gaps[pixel] += is_blank(values[pixel]) && (last.empty() || !is_blank(last[pixel])) ? 1 : 0;
    }
    last = values;
  }
  Sum lengths;
  double kept = 0;
  for (Index pixel = 0; pixel < spectra.pixels; ++pixel) {
    kept += counts[pixel];
    if (counts[pixel] > 0) lengths.merge({static_cast<double>(live - counts[pixel]), gaps[pixel]});
  }
  return lengths.count == 0 ? SpectrumGaps{} : SpectrumGaps{lengths.total / kept, lengths.mean()};
}

}  // namespace teravox
