#include "server/analysis/noise_map.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/statistics/rounding.hpp"
#include "common/steps/selection.hpp"
#include "common/steps/statistics.hpp"
#include "server/analysis/borrowed_noise.hpp"
#include "server/analysis/quantiles.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/teams/rounds.hpp"
#include "server/teams/team.hpp"

namespace teravox {
namespace {

constexpr double default_cell_size = 30;
constexpr Index most_cells = Index{1} << 25;
/// This bounds the size of a client's answer in one round.
constexpr Index most_answered_cells = Index{1} << 18;
/// A cell up to this size is brought to one client. A larger one stays where it is.
constexpr Index most_gathered_voxels = Index{1} << 22;

CellNoise measure_in_place(Job& job, const CubeBox& cell, Estimator estimator) {
  const Summary summary = job.merged(SummaryStep{cell});
  if (summary.count == 0) return {};
  CellNoise noise{static_cast<float>(summary.mean),
                  static_cast<float>(summary.standard_deviation()), summary.max, summary.count};
  noise.zeros = job.merged(TorbenStep{cell, {}}).equal;
  if (estimator != Estimator::mad) return noise;
  const std::vector<float> sample = sample_values(job, cell);
  const double median = QuantileFinder(job, cell, {}, sample).quantile(0.5);
  noise.center = static_cast<float>(median);
  noise.sigma = static_cast<float>(
      mad_to_sigma *
      QuantileFinder(job, cell, Measure::deviation_from(median), sample).quantile(0.5));
  return noise;
}

std::vector<CellNoise> measure(Job& job, const Placement& cube, const NoisePlan& plan) {
  const NoiseCellGrid& grid = plan.grid;
  std::vector<CellNoise> cells(static_cast<std::size_t>(grid.cells().volume()));
  if (grid.largest_cell_voxels() > most_gathered_voxels) {
    for (Index index = 0; index < std::ssize(cells); ++index) {
      job.begin("measuring noise", index, std::ssize(cells));
      cells[index] = measure_in_place(
          job, {cube.id(), grid.voxels_of_cell(grid.cells().voxel_at(index))}, plan.estimator);
    }
    return cells;
  }
  const Partition& partition = cube.partition();
  const BorrowingWork work{
      [&](int client) { return grid.cells_starting_in(partition.owned(client)); },
      [&](const Box& piece) { return grid.voxels_of(piece); },
      [&](const Box& some, Index most_voxels) {
        return cut_into_pieces(
            some, lesser(most_answered_cells, most_voxels / grid.largest_cell_voxels()));
      }};
  run_in_rounds(
      job, "measuring noise", cube.lender(), work,
      [&](const Loans& loans, const Box& piece) {
        return MeasureNoiseCellsStep{loans, grid, piece, plan.estimator};
      },
      [&](const Box& piece, const RawVector<CellNoise>& measured) {
        for (Index index = 0; index < piece.volume(); ++index)
          cells[grid.cells().offset_of(piece.voxel_at(index))] = measured[index];
      });
  return cells;
}

Charge charge_for_cells(Job& job, const NoisePlan& plan, Index bytes_per_cell) {
  return job.team().residency.charge(
      fmt::format("a mini-map of {} cells", shape_text(plan.grid.counts)),
      plan.grid.cells().volume() * bytes_per_cell, "use a larger --cell, or a --box");
}

std::string key_of(const NoisePlan& plan) {
  return fmt::format("{} by {} in {}", shape_text(plan.grid.counts),
                     static_cast<int>(plan.estimator), box_text(plan.grid.box));
}

/// `target` is the cube that gets the map, and `box` the part of it that the map's cells divide.
Clipping hand_out(Job& job, const PlacedCube& placed, const NoisePlan& plan, Placement& target,
                  const Box& box) {
  prepare_bricks(job, target);
  const auto cells = measure_noise(job, placed, plan);
  const Charge filling = charge_for_filling(job, plan);
  MiniMap map = fill_quiet_cells(plan.grid, *cells);
  map.grid.box = box;
  if (is_blank(map.sigmas.front())) {
    throw Error(
        fmt::format("{} has no noise to scale by, since no cell's values vary enough; try a larger "
                    "--cell or --estimator std",
                    placed.metadata.name));
  }
  Clipping clipping{std::make_shared<Holding>(job.cluster()), {}};
  clipping.clip.map = clipping.holding->id();
  // The clients keep each cell's centre and sigma, and the range of significance in each brick.
  clipping.charge = job.team().residency.count(
      2 * Index{sizeof(float)} * (plan.grid.cells().volume() + target.loaded().volume() / 4096));
  for (std::size_t index = 0; index < cells->size(); ++index) {
    clipping.peak = greater(clipping.peak,
                            (double{(*cells)[index].max} - map.centers[index]) / map.sigmas[index]);
  }
  const Partition& partition = target.partition();
  job.run_each([&](int client) {
    return KeepMiniMapStep{clipping.clip.map, target.id(),
                           map.cut(map.grid.cells_around(partition.stored(client)))};
  });
  return clipping;
}

}  // namespace

NoisePlan::NoisePlan(Job& job, const RequestedCube& requested, const wire::NoiseSettings& settings)
    : estimator(settings.estimator() == wire::NoiseSettings::STD ? Estimator::standard_deviation
                                                                 : Estimator::mad) {
  if (!wire::NoiseSettings::Estimator_IsValid(settings.estimator()))
    throw Error("this service does not know that --estimator");
  if (settings.cell_size() != 0 && settings.cell_size() != 3)
    throw field_error("cell", " takes three lengths, as in 30,30,30", Fault::usage);
  Point size{default_cell_size, default_cell_size, default_cell_size};
  for (int axis = 0; axis < settings.cell_size(); ++axis)
    size[axis] =
        Coordinates(job, requested.metadata).length_along(axis, settings.cell(axis), "cell");
  grid = NoiseCellGrid::of(requested.box, size);
  if (grid.cells().volume() > most_cells) {
    throw field_error(
        "cell",
        fmt::format(" gives {} cells, and a mini-map may have {}; use larger cells or a --box",
                    shape_text(grid.counts), most_cells));
  }
}

std::shared_ptr<const std::vector<CellNoise>> measure_noise(Job& job, const PlacedCube& placed,
                                                            const NoisePlan& plan) {
  const auto measure_and_charge = [&] {
    struct Cells {
      Charge charge;
      std::vector<CellNoise> cells;
    };
    const auto made =
        std::make_shared<Cells>(Cells{charge_for_cells(job, plan, sizeof(CellNoise)), {}});
    made->cells = measure(job, *placed.cube, plan);
    return std::shared_ptr<const std::vector<CellNoise>>(made, &made->cells);
  };
  return placed.cube->remembered("noise " + key_of(plan), placed.no_cache, measure_and_charge,
                                 true);
}

Charge charge_for_filling(Job& job, const NoisePlan& plan) {
  // This is for the map itself, the lists that fill it, and a copy that is sent.
  return charge_for_cells(job, plan, 8 * sizeof(float));
}

ClipPlan::ClipPlan(Job& job, const RequestedCube& requested, const wire::ClipSettings& settings)
    : noise(job, requested, settings.noise()), threshold(float_at_or_above(settings.threshold())) {
  if (!std::isfinite(threshold))
    throw field_error("sigma_clip", " must be a finite number of sigmas", Fault::usage);
}

Clipping prepare_clipping(Job& job, const PlacedCube& placed, const ClipPlan& plan) {
  return prepare_clipping(job, placed, plan, *placed.cube, plan.noise.grid.box);
}

Clipping prepare_clipping(Job& job, const PlacedCube& placed, const ClipPlan& plan,
                          Placement& target, const Box& box) {
  Clipping clipping = target.remembered(
      "clipping " + key_of(plan.noise), placed.no_cache,
      [&] { return hand_out(job, placed, plan.noise, target, box); }, true);
  clipping.clip.threshold = plan.threshold;
  return clipping;
}

}  // namespace teravox
