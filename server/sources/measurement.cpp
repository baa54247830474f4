#include "server/sources/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "server/sources/run_access.hpp"

namespace teravox {
namespace {

void add_run(Source& source, const DetectedRun& run, const RunSums& sums,
             const PixelWeights& weights) {
  const Index channel = run.z - source.box.begin.z;
  source.voxels += sums.count;
  source.sum += sums.sum;
  source.peak = greater(source.peak, sums.max);
  source.weight += sums.weight;
  source.weighted =
      source.weighted + Point{sums.weighted_x, sums.weight * run.y, sums.weight * run.z};
  source.touches_blank = source.touches_blank || sums.touches_blank;
  source.spectrum[channel] += sums.sum;
  source.variances[channel] += sums.variance;
  const double weight = weights.at((run.x + run.x_end - 1.0) / 2, run.y);
  source.weighted_spectrum[channel] += weight * sums.sum;
  source.weighted_variances[channel] += weight * weight * sums.variance;
}

}  // namespace

std::pair<double, double> Source::line_edges(double fraction) const {
  const double level = fraction * std::ranges::max(spectrum);
  const auto inward = [level](const auto& begin, const auto& end) {
    const auto first = std::find_if(begin, end, [level](double value) { return value >= level; });
    if (first == end) return double{blank};
    return first == begin
               ? 0
               : static_cast<double>(first - begin) - (*first - level) / (*first - first[-1]);
  };
  return {static_cast<double>(box.begin.z) + inward(spectrum.begin(), spectrum.end()),
          static_cast<double>(box.end.z - 1) - inward(spectrum.rbegin(), spectrum.rend())};
}

std::vector<Source> measure_sources(Job& job, const PlacedCube& placed, HoldingId mini_map,
                                    const PixelWeights& weights, const RunSet& runs, Index count) {
  std::vector<Source> sources(static_cast<std::size_t>(count));
  for (const auto& [run, label] : runs)
    sources[label - 1].box = hull(sources[label - 1].box, run.voxels());
  Index channels = 0;
  for (const Source& source : sources) channels += source.box.shape().z;
  job.charge(fmt::format("the spectra of {} sources", count), channels * 4 * Index{sizeof(double)},
             "measure a --box");
  std::int32_t id = 0;
  for (Source& source : sources) {
    source.id = ++id;
    source.spectrum.resize(static_cast<std::size_t>(source.box.shape().z));
    source.variances = source.weighted_spectrum = source.weighted_variances = source.spectrum;
  }
  sum_runs(job, "measuring", placed, mini_map, runs,
           [&](const LabelledRun& one, const RunSums& sums) {
             add_run(sources[one.label - 1], one.run, sums, weights);
           });
  return sources;
}

}  // namespace teravox
