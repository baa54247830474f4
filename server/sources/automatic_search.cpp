// Measures the noise after every filter on a sample of the cube, and then tries them all in one
// pass. No filter depends on what another has found, so a streamed cube is read once for all.

#include <algorithm>

#include "common/statistics/sampling.hpp"
#include "server/analysis/filters.hpp"
#include "server/sources/search.hpp"
#include "server/teams/rounds.hpp"

namespace teravox {
namespace {

/// This many voxels fix the noise after the widest filter to about 1%.
constexpr Index filter_noise_voxels = Index{1} << 22;
/// Noise does not come near this many sigma, so this limit leaves it as it is.
constexpr float beyond_the_noise = 8;

/// Returns blocks that are spread evenly over the box, or the box itself if it is small.
std::vector<Box> blocks_sampling(const Box& box) {
  if (box.volume() <= filter_noise_voxels) return {box};
  const Index depth = lesser<Index>(box.shape().z, 96);
  const Index side = depth < 16 ? 384 : 96;
  const NoiseCellGrid grid = NoiseCellGrid::of(box, to_point({side, side * 2 / 3, depth}));
  const Index cells = grid.cells().volume();
  const Index count = ceil_div(filter_noise_voxels, box.volume() / cells);
  std::vector<Box> blocks;
  for (const Voxel cell : sample_positions(grid.cells(), count, grid.cells()))
    blocks.push_back(grid.voxels_of_cell(cell));
  return blocks;
}

class AutomaticSearch {
 public:
  AutomaticSearch(Job& job, const PlacedCube& placed, const SearchSettings& settings,
                  const LocalNoise& noise)
      : job_(job), placed_(placed), settings_(settings), scaled_(job, placed, noise, false) {
    // The first filter changes nothing, and each filter's first boxcar is of one channel. Their
    // noise is needed even if they are not to be searched.
    add_filter({});
    for (const Point& fwhm : settings.fwhms) {
      if (fwhm.x > 0) add_filter(fwhm);
    }
  }

  double run(HoldingId pile) {
    const std::vector<Counts> counts = sample_noise();
    const std::optional<double> unsmoothed = noise_of_negatives(counts.front());
    if (!unsmoothed) pass_over(job_, placed_, {}, true);
    set_gains(counts);
    if (pile == 0 || filters_.empty()) return *unsmoothed;
    run_in_rounds(
        job_, "searching", scaled_.lender(), work_on(placed_.box),
        [&](const Loans& loans, const Box& piece) {
          return PileFilteredStep{loans, piece, filters_for(piece), pile,
                                  static_cast<float>(settings_.threshold)};
        },
        ignore_result);
    return *unsmoothed;
  }

 private:
  void add_filter(Point fwhm) {
    SkyFilter filter{smoothing_of(placed_.box, {fwhm.x, fwhm.y, 1}),
                     {placed_.box.along(z_axis), beyond_the_noise, {Boxcar{}}}};
    // Renormalising would raise the noise at edges and blanks, and make false sources there.
    filter.smoothing.zeros = Smoothing::Zeros::all;
    for (const Index width : settings_.boxcars) {
      const Index reach = lesser(width / 2, placed_.box.shape().z - 1);
      // Means keep the noise within the histogram's range.
      if (reach > 0)
        filter.boxcars.list.push_back(
            {static_cast<std::int32_t>(reach), 1 / static_cast<float>(2 * reach + 1)});
    }
    filters_.push_back(std::move(filter));
    fwhms_.push_back(fwhm.x);
  }

  /// Returns the work of every filter on a box, of which each client takes its own voxels.
  [[nodiscard]] BorrowingWork work_on(const Box& box) const {
    return smoothing_work(placed_.box, reach_of(filters_), [this, box](int client) {
      return overlap(placed_.cube->partition().owned(client), box);
    });
  }

  [[nodiscard]] std::vector<SkyFilter> filters_for(const Box& piece) const {
    if (piece.empty()) return {};
    const Voxel reach = reach_of(filters_);
    std::vector<SkyFilter> cut;
    cut.reserve(filters_.size());
    for (const SkyFilter& filter : filters_)
      cut.push_back(
          {filter.smoothing.for_box({piece.begin - reach, piece.end + reach}), filter.boxcars});
    return cut;
  }

  std::vector<Counts> count_in(const std::vector<Box>& blocks) {
    const Partition& partition = placed_.cube->partition();
    std::vector<std::vector<Box>> pieces(static_cast<std::size_t>(partition.clients()));
    for (const Box& block : blocks) {
      const auto some = plan_rounds(job_, scaled_.lender(), work_on(block));
      for (std::size_t client = 0; client < some.size(); ++client)
        std::ranges::copy(some[client], std::back_inserter(pieces[client]));
    }
    std::vector<Counts> all;
    for_each_round(job_, "measuring the filters' noise", pieces, [&](const auto& round) {
      const Loans loans = loans_for(scaled_.id(), work_on(placed_.box).wanted, round);
      for (const std::vector<Counts>& some : job_.run_each([&](int client) {
             return FilterNoiseStep{loans, round[client], filters_for(round[client]),
                                    negative_binning()};
           })) {
        all.resize(greater(all.size(), some.size()));
        for (std::size_t index = 0; index < some.size(); ++index) all[index].merge(some[index]);
      }
    });
    return all;
  }

  std::vector<Counts> sample_noise() {
    const std::vector<Box> blocks = blocks_sampling(placed_.box);
    std::vector<Counts> counts = count_in(blocks);
    // A mostly blank cube leaves too little in a sample.
    Index values = 0;
    for (const Index count : counts.front().slots) values += count;
    if (blocks.front() != placed_.box && values < filter_noise_voxels / 8)
      counts = count_in({placed_.box});
    return counts;
  }

  /// Makes each filter give its result in units of its own noise, and drops those not wanted.
  void set_gains(const std::vector<Counts>& counts) {
    const auto is_wanted = [&](double fwhm, const Boxcar& boxcar) {
      return std::ranges::count(settings_.fwhms, fwhm, &Point::x) > 0 &&
             (boxcar.reach > 0 || std::ranges::count(settings_.boxcars, 1) > 0);
    };
    auto next = counts.begin();
    for (std::size_t index = 0; index < filters_.size(); ++index) {
      Boxcars& boxcars = filters_[index].boxcars;
      const std::optional<double> in_a_channel = noise_of_negatives(*next);
      boxcars.limit =
          static_cast<float>(greater(1e-3F, settings_.replacement) * in_a_channel.value_or(1));
      std::vector<Boxcar> wanted;
      for (const Boxcar& boxcar : boxcars.list) {
        const std::optional<double> noise = noise_of_negatives(*next++);
        if (!is_wanted(fwhms_[index], boxcar)) continue;
        if (noise && in_a_channel) {
          wanted.push_back({boxcar.reach, static_cast<float>(boxcar.gain / *noise)});
        } else {
          pass_over(job_, placed_, {fwhms_[index], 0, 2.0 * boxcar.reach + 1}, false);
        }
      }
      boxcars.list = std::move(wanted);
    }
    std::erase_if(filters_, [](const SkyFilter& filter) { return filter.boxcars.list.empty(); });
  }

  Job& job_;
  const PlacedCube& placed_;
  const SearchSettings& settings_;
  ScaledCube scaled_;
  std::vector<SkyFilter> filters_;
  std::vector<double> fwhms_;
};

}  // namespace

double search_automatically(Job& job, const PlacedCube& placed, const SearchSettings& settings,
                            const LocalNoise& noise, HoldingId pile) {
  return AutomaticSearch(job, placed, settings, noise).run(pile);
}

}  // namespace teravox
