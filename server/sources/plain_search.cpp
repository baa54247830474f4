// Smooth and clip, after Serra et al., "SoFiA: a flexible source finder for 3D spectral line data".

#include <fmt/format.h>

#include "server/analysis/filters.hpp"
#include "server/sources/search.hpp"
#include "server/teams/rounds.hpp"

namespace teravox {
namespace {

/// The noise is measured on about this many voxels, which fixes it to a few parts in a thousand.
constexpr Index noise_voxels = Index{1} << 22;
constexpr Index least_noise_channels = 16;

class PlainSearch {
 public:
  PlainSearch(Job& job, const PlacedCube& placed, const SearchSettings& settings,
              const LocalNoise& noise)
      : job_(job), placed_(placed), settings_(settings), scaled_(job, placed, noise, true) {}

  void run(HoldingId pile) {
    std::vector<Point> filters;
    for (const Point& fwhm : settings_.fwhms) {
      for (const Index boxcar : settings_.boxcars)
        filters.push_back({fwhm.x, fwhm.y, static_cast<double>(boxcar)});
    }
    for (std::size_t pass = 0; pass < filters.size(); ++pass) {
      if (pass > 0) job_.run(ReplaceMarkedStep{scaled_.id(), settings_.replacement});
      Smoothing smoothing = smoothing_of(placed_.box, filters[pass]);
      // Renormalising would raise the noise at edges and blanks, and make false sources there.
      smoothing.zeros = Smoothing::Zeros::all;
      const std::string activity = fmt::format("filter {} of {}", pass + 1, filters.size());
      if (const std::optional<double> noise = noise_after(smoothing, activity)) {
        clip(smoothing, static_cast<float>(settings_.threshold * *noise), activity);
      } else {
        pass_over(job_, placed_, filters[pass], pass == 0);
      }
      if (pass == 0 || pass + 1 == filters.size()) require_few_runs();
    }
    job_.begin("linking");
    job_.run(PileMarkedStep{scaled_.id(), pile});
  }

 private:
  template <class MakeStep, class Take>
  void in_rounds(const Smoothing& smoothing, bool with_halos, const std::string& activity,
                 MakeStep step, Take take) {
    const Partition& partition = placed_.cube->partition();
    const auto share = [&](int client) {
      return overlap(with_halos ? partition.stored(client) : partition.owned(client), placed_.box);
    };
    run_in_rounds(job_, activity, scaled_.lender(),
                  smoothing_work(smoothing.bounds, smoothing.reach(), share), step, take);
  }

  std::optional<double> noise_after(const Smoothing& smoothing, const std::string& activity) {
    const Binning& binning = negative_binning();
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
      if (const std::optional<double> noise = noise_of_negatives(counts)) return noise;
      if (channel_step == 1) break;
    }
    return std::nullopt;
  }

  void clip(const Smoothing& smoothing, float threshold, const std::string& activity) {
    in_rounds(
        smoothing, true, activity,
        [&](const Loans& loans, const Box& piece) {
          return SmoothAndClipStep{loans, piece, smoothing.for_box(piece), threshold};
        },
        ignore_result);
  }

  /// A terabyte of noise has a few million at 5 sigma, so the limit grows with the cube.
  void require_few_runs() {
    const Index most = clamped<Index>(placed_.box.volume() >> 12, 2'000'000, Index{1} << 26);
    Index count = 0;
    for (const Index part : job_.run(PileMarkedStep{scaled_.id(), 0})) count += part;
    if (count <= most) return;
    throw Error(
        fmt::format("this search detects {:.1f} million stretches of voxels, and may have {:.1f} "
                    "million; it reaches into the noise, so raise --threshold, or search a --box",
                    static_cast<double>(count) / 1e6, static_cast<double>(most) / 1e6));
  }

  Job& job_;
  const PlacedCube& placed_;
  const SearchSettings& settings_;
  ScaledCube scaled_;
};

}  // namespace

void search_plainly(Job& job, const PlacedCube& placed, const SearchSettings& settings,
                    const LocalNoise& noise, HoldingId pile) {
  PlainSearch(job, placed, settings, noise).run(pile);
}

}  // namespace teravox
