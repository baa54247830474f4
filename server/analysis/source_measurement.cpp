#include "server/analysis/source_measurement.hpp"

#include <algorithm>

#include "common/steps/finder.hpp"

namespace teravox {
namespace {

void add(Source& source, const DetectedRun& run, const RunSums& sums, const PixelWeights& weights) {
  const Index channel = run.z - source.detection.box.begin.z;
  source.voxels += run.x_end - run.x;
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
  return {
      static_cast<double>(detection.box.begin.z) + inward(spectrum.begin(), spectrum.end()),
      static_cast<double>(detection.box.end.z - 1) - inward(spectrum.rbegin(), spectrum.rend())};
}

std::vector<Source> measure(Job& job, const PlacedCube& placed, HoldingId mini_map,
                            const PixelWeights& weights, std::vector<Detection> detections) {
  const Partition& partition = placed.cube->partition();
  std::vector<Source> sources(detections.size());
  std::vector<std::vector<DetectedRun>> runs(static_cast<std::size_t>(partition.clients()));
  std::vector<std::vector<Source*>> owners(runs.size());
  const auto send = [&] {
    const auto sums = job.run_each(
        [&](int client) { return SumRunsStep{placed.cube_box(), mini_map, runs[client]}; });
    for (std::size_t client = 0; client < runs.size(); ++client) {
      for (std::size_t index = 0; index < runs[client].size(); ++index)
        add(*owners[client][index], runs[client][index], sums[client][index], weights);
      runs[client].clear();
      owners[client].clear();
    }
  };

  int client = 0;
  for (Index index = 0; index < std::ssize(sources); ++index) {
    job.begin("measuring", index, std::ssize(sources));
    Source& source = sources[index];
    source.detection = std::move(detections[index]);
    source.spectrum.resize(static_cast<std::size_t>(source.detection.box.shape().z));
    source.variances = source.weighted_spectrum = source.weighted_variances = source.spectrum;
    for (const DetectedRun& run : source.detection.runs) {
      while (!partition.owned(client).contains(run.voxels().begin))
        client = (client + 1) % partition.clients();
      runs[client].push_back(run);
      owners[client].push_back(&source);
      if (runs[client].size() == 1U << 16U) send();
    }
  }
  send();
  return sources;
}

}  // namespace teravox
