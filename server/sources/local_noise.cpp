#include "server/sources/local_noise.hpp"

#include <cmath>

#include "common/statistics/quiet_spectra.hpp"
#include "server/analysis/borrowed_noise.hpp"
#include "server/sources/search_settings.hpp"
#include "server/teams/team.hpp"

namespace teravox {
namespace {

/// The pattern may change from one block of channels to the next, as a primary beam does.
constexpr Index pattern_channels = 192;
constexpr Index most_channel_cells = Index{1} << 21;

std::vector<Range> ranges_of_zeros(const std::vector<std::uint8_t>& flags, Index first) {
  std::vector<Range> ranges;
  for (Index z = first; z < first + std::ssize(flags); ++z) {
    if (flags[z - first] != 0) continue;
    if (ranges.empty() || ranges.back().end < z) ranges.push_back({z, z});
    ++ranges.back().end;
  }
  return ranges;
}

NoiseCellGrid cells_in_channels(const PlacedCube& placed) {
  // A small field is usually one pointing, whose noise rises steeply toward its edge. A large one
  // gets larger cells, which take less time and memory.
  const double beam = beam_pixels(placed.metadata).value_or(4);
  const Point shape = to_point(placed.box.shape());
  const double side =
      std::max({16.0, clamped(lesser(shape.x, shape.y) / 8, 2.5 * beam, 6 * beam),
                lesser(lesser(shape.x, shape.y) / 14, 64.0),
                std::sqrt(static_cast<double>(placed.box.volume()) / most_channel_cells)});
  // With few channels to average over, a cell needs more pixels.
  const double few = std::sqrt(greater(1.0, 16 / shape.z));
  return NoiseCellGrid::of(placed.box, {side * few, side * few, 1});
}

/// Returns the logarithm of each cell's sigma, or a blank if that cannot be trusted.
std::vector<double> log_sigmas(const NoiseCellGrid& grid, const std::vector<CellNoise>& cells) {
  Index fullest = 0;
  bool are_all_padded = true;
  for (const CellNoise& cell : cells) {
    fullest = greater(fullest, cell.count);
    are_all_padded = are_all_padded && (!has_spread(cell) || is_padded(cell));
  }
  std::vector<double> logs(static_cast<std::size_t>(grid.cells().volume()));
  std::ranges::transform(cells, logs.begin(), [&](const CellNoise& cell) {
    const bool is_usable =
        has_spread(cell) && 8 * cell.count >= fullest && (are_all_padded || !is_padded(cell));
    return is_usable ? std::log(double{cell.sigma}) : blank;
  });
  return logs;
}

/// Fits a level and a pattern to a block of channels, by Tukey's median polish. Returns the sigmas
/// of its cells, which are blank in a channel without noise.
std::vector<float> polished(std::span<const double> logs, const NoiseCellGrid& grid) {
  const NoiseCellGrid sky{grid.box.with(z_axis, {0, 1}), {grid.counts.x, grid.counts.y, 1}};
  const Index places = sky.cells().volume();
  const Index channels = std::ssize(logs) / places;
  std::vector<double> levels(static_cast<std::size_t>(channels));
  std::vector<double> pattern(static_cast<std::size_t>(places));
  const auto median_over = [](Index count, const auto& value_at) {
    std::vector<double> values(static_cast<std::size_t>(count));
    for (Index index = 0; index < count; ++index) values[index] = value_at(index);
    return quantile_of(std::move(values), 0.5);
  };
  for (int round = 0; round < 3; ++round) {
    for (Index at = 0; at < places && round > 0; ++at)
      pattern[at] =
          median_over(channels, [&](Index z) { return logs[z * places + at] - levels[z]; });
    for (Index z = 0; z < channels; ++z)
      levels[z] =
          median_over(places, [&](Index at) { return logs[z * places + at] - pattern[at]; });
  }
  std::vector<CellNoise> measured(pattern.size());
  std::ranges::transform(pattern, measured.begin(), [](double log) {
    return CellNoise{0, static_cast<float>(std::exp(log)), 0, enough_values};
  });
  const std::vector<float> filled = fill_quiet_cells(sky, measured).sigmas;
  std::vector<float> sigmas;
  sigmas.reserve(logs.size());
  for (const double level : levels) {
    for (const float factor : filled)
      sigmas.push_back(static_cast<float>(std::exp(level)) * factor);
  }
  return sigmas;
}

}  // namespace

LocalNoise mini_map_noise(Job& job, const PlacedCube& placed, const ClipPlan& plan,
                          const std::vector<std::uint8_t>& is_searched) {
  const Clipping clipping = prepare_clipping(job, placed, plan);
  const std::vector<Range> excluded = ranges_of_zeros(is_searched, placed.box.begin.z);
  return {clipping.holding, clipping.charge, excluded, excluded};
}

LocalNoise level_and_pattern_noise(Job& job, const PlacedCube& placed, NoisePlan plan,
                                   const std::vector<std::uint8_t>& is_searched) {
  const NoiseCellGrid grid = plan.grid = cells_in_channels(placed);
  LocalNoise noise{std::make_shared<Holding>(job.cluster()), charge_for_filling(job, plan)};
  std::vector<double> logs = log_sigmas(grid, *measure_noise(job, placed, plan));
  const Index places = grid.cells().strides().z;
  const Range channels{0, grid.counts.z};
  for (Index z = 0; z < channels.end; ++z) {
    if (is_searched[z] == 0) std::fill_n(&logs[z * places], places, blank);
  }
  MiniMap map{grid, grid.cells(), std::vector<float>(logs.size()), {}};
  const Index blocks = greater<Index>(1, channels.size() / pattern_channels);
  for (Index block = 0; block < blocks; ++block) {
    const Range some = channels.share(block, blocks);
    std::ranges::copy(
        polished(std::span(logs).subspan(some.begin * places, some.size() * places), grid),
        std::back_inserter(map.sigmas));
  }

  std::vector<std::uint8_t> has_noise(is_searched.size());
  for (Index z = 0; z < channels.end; ++z) has_noise[z] = is_blank(map.sigmas[z * places]) ? 0 : 1;
  Index nearest = std::ranges::find(has_noise, 1) - has_noise.begin();
  if (nearest == channels.end)
    throw Error(placed.metadata.name + " has no noise to scale by, since no channel's values vary");
  // A blank sigma would spread to the next channel as the map is interpolated.
  for (Index z = 0; z < channels.end; ++z) {
    if (has_noise[z] != 0) {
      nearest = z;
    } else {
      std::copy_n(&map.sigmas[nearest * places], places, &map.sigmas[z * places]);
    }
  }
  noise.excluded_channels = ranges_of_zeros(is_searched, placed.box.begin.z);
  noise.ignored_channels = ranges_of_zeros(has_noise, placed.box.begin.z);
  job.run_each([&](int client) {
    return KeepMiniMapStep{noise.map->id(), placed.cube->id(),
                           map.cut(grid.cells_around(placed.cube->partition().stored(client))),
                           false};
  });
  return noise;
}

}  // namespace teravox
