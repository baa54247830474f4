#include "server/sources/dilation.hpp"

#include <algorithm>
#include <cmath>

#include "server/sources/run_access.hpp"
#include "server/sources/search_settings.hpp"

namespace teravox {
namespace {

/// A layer must hold this many sigma. The noise beside a detection is correlated with the noise
/// that helped to detect it, so a lower bar makes fluxes too high.
constexpr double least_layer_sigmas = 3;
constexpr int most_layers = 32;

class Dilation {
 public:
  Dilation(Job& job, const PlacedCube& placed, const LocalNoise& noise, RunSet runs)
      : job_(job), placed_(placed), noise_(noise), runs_(std::move(runs)) {}

  RunSet run(Index count) {
    const CubeMetadata& cube = placed_.metadata;
    const double beam_area = beam_box_pixels(cube, cube.beams.typical).value_or(0) * 1.133;
    std::vector<std::uint8_t> grows(static_cast<std::size_t>(count + 1), 1);
    for (int layer = 0; layer < most_layers && std::ranges::max(grows) != 0; ++layer) {
      std::vector<std::uint8_t> has_grown(grows.size());
      // A ring one pixel wide crosses a beam, and a cap covers it.
      grow({{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}}, std::sqrt(beam_area), grows, has_grown);
      grow({{0, 0, 1}, {0, 0, -1}}, beam_area, grows, has_grown);
      grows = std::move(has_grown);
    }
    return without(runs_, blanks());
  }

 private:
  [[nodiscard]] RunSet layer_around(const std::vector<Voxel>& shifts,
                                    const std::vector<std::uint8_t>& grows) const {
    RunSet growing;
    std::ranges::copy_if(runs_, std::back_inserter(growing),
                         [&](const LabelledRun& one) { return grows[one.label] != 0; });
    RunSet layer;
    for (const Voxel shift : shifts)
      layer = united(layer, without(without(shifted(growing, shift, placed_.box), runs_), layer));
    std::erase_if(layer, [&](const LabelledRun& one) { return noise_.excludes(one.run.z); });
    return layer;
  }

  void grow(const std::vector<Voxel>& shifts, double correlated_pixels,
            const std::vector<std::uint8_t>& grows, std::vector<std::uint8_t>& has_grown) {
    RunSet layer = layer_around(shifts, grows);
    std::vector<RunSums> totals(grows.size());
    sum_runs(job_, "growing the masks", placed_, noise_.map->id(), layer,
             [&](const LabelledRun& one, const RunSums& sums) {
               totals[one.label].sum += sums.sum;
               totals[one.label].variance += sums.variance;
               if (sums.count < one.run.size()) with_blanks_.push_back(one);
             });
    std::erase_if(layer, [&](const LabelledRun& one) {
      const RunSums& total = totals[one.label];
      return !(total.sum >
               least_layer_sigmas * std::sqrt(total.variance * greater(1.0, correlated_pixels)));
    });
    for (const LabelledRun& one : layer) has_grown[one.label] = 1;
    runs_ = united(runs_, layer);
  }

  /// Layers take in blanks, so that a mask can cross a blank channel. They are removed at the end.
  RunSet blanks() {
    RunSet found;
    RunReader reader(job_, placed_, [&](const LabelledRun& one, std::span<const float> values) {
      for (Index x = 0; x < std::ssize(values); ++x) {
        if (is_blank(values[x]))
          found.push_back(
              {DetectedRun::of({one.run.x + x, one.run.x + x + 1}, one.run.y, one.run.z), 1});
      }
    });
    for (const LabelledRun& one : with_blanks_) reader.add(one);
    reader.flush();
    std::ranges::sort(found, {}, &LabelledRun::order);
    found.erase(std::ranges::unique(found, {}, &LabelledRun::run).begin(), found.end());
    return found;
  }

  Job& job_;
  const PlacedCube& placed_;
  const LocalNoise& noise_;
  RunSet runs_;
  std::vector<LabelledRun> with_blanks_;
};

}  // namespace

RunSet dilated(Job& job, const PlacedCube& placed, const LocalNoise& noise, RunSet runs,
               Index count) {
  return Dilation(job, placed, noise, std::move(runs)).run(count);
}

}  // namespace teravox
