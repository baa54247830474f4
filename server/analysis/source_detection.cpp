#include "server/analysis/source_detection.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>

#include "common/statistics/selection.hpp"
#include "common/steps/finder.hpp"
#include "common/steps/voxels.hpp"
#include "server/analysis/filters.hpp"
#include "server/service.hpp"
#include "server/teams/rounds.hpp"

namespace teravox {
namespace {

/// The noise is measured on about this many voxels, which fixes it to a few parts in a thousand.
constexpr Index noise_voxels = Index{1} << 22;
constexpr Index least_noise_channels = 16;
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

class Detector {
 public:
  Detector(Job& job, const PlacedCube& placed)
      : job_(job),
        placed_(placed),
        partition_(placed.cube->partition()),
        reservation_(job.team().residency.reserve(
            job, "the working copy of " + placed.metadata.name, placed.box)),
        scaled_(job.cluster()),
        mask_(job.cluster()),
        search_{scaled_.id(), mask_.id()} {}

  std::vector<DetectedRun> run(HoldingId mini_map, const DetectionPlan& plan) {
    job_.begin("dividing by the noise");
    job_.run(
        AllocateStep{search_.scaled, placed_.cube->loaded(), placed_.box, reservation_.storage});
    job_.run(BeginSearchStep{search_, placed_.cube->id(), mini_map});
    for (std::size_t pass = 0; pass < plan.filters.size(); ++pass) {
      if (pass > 0) job_.run(ReplaceDetectedStep{search_, plan.replacement});
      Smoothing smoothing = smoothing_of(placed_.box, plan.filters[pass]);
      // Renormalising would raise the noise at edges and blanks, and make false sources there.
      smoothing.renormalises = false;
      const std::string activity = fmt::format("filter {} of {}", pass + 1, plan.filters.size());
      if (const std::optional<double> noise = noise_after(smoothing, activity)) {
        clip(smoothing, static_cast<float>(plan.threshold * *noise), activity);
      } else {
        pass_over(plan.filters[pass], pass == 0);
      }
      if (pass == 0 || pass + 1 == plan.filters.size()) require_few_runs();
    }
    std::vector<DetectedRun> runs;
    for (const FoundRuns& part : job_.run(ListRunsStep{search_, false}))
      runs.insert(runs.end(), part.runs.begin(), part.runs.end());
    std::ranges::sort(runs, {}, &DetectedRun::order);
    return runs;
  }

 private:
  template <class MakeStep, class Take>
  void in_rounds(const Smoothing& smoothing, bool with_halos, const std::string& activity,
                 MakeStep step, Take take) {
    const auto share = [&](int client) {
      return overlap(with_halos ? partition_.stored(client) : partition_.owned(client),
                     placed_.box);
    };
    run_in_rounds(job_, activity, {search_.scaled, partition_, reservation_.storage},
                  smoothing_work(smoothing, share), step, take);
  }

  void pass_over(Point filter, bool is_first) {
    if (is_first)
      throw Error(placed_.metadata.name +
                  " does not scatter about 0, so its noise cannot be measured from its negative "
                  "values; subtract the continuum or baseline first");
    job_.warn(
        fmt::format("the filter of {:g} pixels and {:g} channels is left out, since too little "
                    "noise remains to measure; search a larger box, or subtract the baseline",
                    filter.x, filter.z));
  }

  std::optional<double> noise_after(const Smoothing& smoothing, const std::string& activity) {
    static const Binning binning = make_binning(bin_edges(deepest_noise, -1e-30, noise_bins));
    const Box& box = placed_.box;
    const Index sparsest = greater<Index>(
        1, lesser(box.volume() / noise_voxels, box.shape().z / least_noise_channels));
    // The channels that are tried first may all be blank.
    for (const Index channel_step : {sparsest, Index{1}}) {
      Counts counts;
      in_rounds(
          smoothing, false, activity,
          [&](const Loans& loans, const Box& piece) {
            return SmoothedNoiseStep{loans, piece, smoothing.for_box(piece), channel_step, binning};
          },
          [&](const Box& /*piece*/, const Counts& some) { counts.merge(some); });
      if (const double size = median_size(counts); size > -2 * deepest_noise / noise_bins)
        return mad_to_sigma * size;
      if (channel_step == 1) break;
    }
    return std::nullopt;
  }

  void clip(const Smoothing& smoothing, float threshold, const std::string& activity) {
    in_rounds(
        smoothing, true, activity,
        [&](const Loans& loans, const Box& piece) {
          return SmoothAndClipStep{loans, piece, smoothing.for_box(piece), search_.mask, threshold};
        },
        ignore_result);
  }

  /// A terabyte of noise has a few million at 5 sigma, so the limit grows with the cube.
  void require_few_runs() {
    const Index most = clamped<Index>(placed_.box.volume() >> 12, 2'000'000, Index{1} << 26);
    Index count = 0;
    for (const FoundRuns& part : job_.run(ListRunsStep{search_, true})) count += part.count;
    // Runs are listed, sorted, linked and measured, and each may add a channel to a source.
    constexpr Index run_bytes = 128;
    if (count <= most)
      return job_.charge(fmt::format("linking {} stretches of detected voxels", count),
                         count * run_bytes, "raise --threshold, or search a --box");
    throw Error(
        fmt::format("this search detects {:.1f} million stretches of voxels, and may have {:.1f} "
                    "million; it reaches into the noise, so raise --threshold, or search a --box",
                    static_cast<double>(count) / 1e6, static_cast<double>(most) / 1e6));
  }

  Job& job_;
  const PlacedCube& placed_;
  const Partition& partition_;
  Residency::Reservation reservation_;
  Holding scaled_;
  Holding mask_;
  Search search_;
};

}  // namespace

std::vector<DetectedRun> detect(Job& job, const PlacedCube& placed, HoldingId mini_map,
                                const DetectionPlan& plan) {
  return Detector(job, placed).run(mini_map, plan);
}

}  // namespace teravox
