#include "server/sources/search.hpp"

#include <fmt/format.h>

#include <numeric>

#include "common/statistics/selection.hpp"

namespace teravox {
namespace {

constexpr int noise_bins = 8192;
constexpr double deepest_noise = -4;

/// The median size of the negative values, placed within its bin. NaN if the histogram cannot tell.
double median_size(const Counts& counts) {
  if (counts.slots.empty()) return blank;
  const double half =
      static_cast<double>(std::reduce(counts.slots.begin(), counts.slots.end() - 1)) / 2;
  // Where signal or a baseline leaves only a tail below 0, that would pass for far too little
  // noise.
  if (20 * half < static_cast<double>(counts.slots.back())) return blank;
  double passed = 0;
  for (int slot = noise_bins; slot > 0 && half > 0; --slot) {
    const auto count = static_cast<double>(counts.slots[slot]);
    if (passed + count >= half)
      return -deepest_noise * (noise_bins - slot + (half - passed) / count) / noise_bins;
    passed += count;
  }
  return blank;
}

}  // namespace

ScaledCube::ScaledCube(Job& job, const PlacedCube& placed, const LocalNoise& noise, bool has_marks)
    : cube_(placed.cube), holding_(job.cluster()) {
  job.run(BeginSearchStep{
      id(), {cube_->id(), placed.box}, noise.map->id(), noise.ignored_channels, has_marks});
}

const Binning& negative_binning() {
  static const Binning binning = make_binning(bin_edges(deepest_noise, -1e-30, noise_bins));
  return binning;
}

std::optional<double> noise_of_negatives(const Counts& counts) {
  const double size = median_size(counts);
  return size > -2 * deepest_noise / noise_bins ? std::optional(mad_to_sigma * size) : std::nullopt;
}

void pass_over(Job& job, const PlacedCube& placed, Point filter, bool is_first) {
  if (is_first)
    throw Error(placed.metadata.name +
                " does not scatter about 0, so its noise cannot be measured from its negative "
                "values; subtract the continuum or baseline first");
  job.warn(
      fmt::format("the filter of {:g} pixels and {:g} channels is left out, since too little "
                  "noise remains to measure; search a larger box, or subtract the baseline",
                  filter.x, filter.z));
}

}  // namespace teravox
