// The mini-map, as three images.

#include <fmt/format.h>

#include <algorithm>

#include "common/protocol/boxes.hpp"
#include "common/protocol/operations/noise.pb.h"
#include "server/analysis/borrowed_noise.hpp"
#include "server/analysis/noise_map.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/image_stream.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

/// Cells differ in size by a voxel, so their middles lie within half a voxel of an even grid.
Sampling sampling_of(const NoiseCellGrid& grid) {
  Sampling sampling{{}, {}, grid.counts};
  for (const int axis : memory_order) {
    sampling.step[axis] = to_point(grid.box.shape())[axis] / to_point(grid.counts)[axis];
    sampling.first[axis] = to_point(grid.box.begin)[axis] + (sampling.step[axis] - 1) / 2;
  }
  return sampling;
}

void send_images(Job& job, const CubeMetadata& cube, Estimator estimator, const MiniMap& map,
                 const std::vector<CellNoise>& cells) {
  warn_of_regridding(job, cube);
  ImageHeader header = header_for(cube, sampling_of(map.grid), {x_axis, y_axis, z_axis}, 3);
  header.cards.set_text("ESTIMATE", estimator == Estimator::mad ? "MAD" : "STD",
                        "Of the noise in each cell");
  ImageStream(job, header).write(map.sigmas);
  header.extensions.clear();
  header.cards.set_text("EXTNAME", "CENTER");
  ImageStream(job, header).write(map.centers);
  header.cards.set_text("EXTNAME", "COUNT");
  header.cards.erase("BUNIT");
  std::vector<float> counts(cells.size());
  std::ranges::transform(cells, counts.begin(),
                         [](const CellNoise& cell) { return static_cast<float>(cell.count); });
  ImageStream(job, header).write(counts);
}

wire::NoiseReply noise(Job& job, const wire::NoiseRequest& request) {
  RequestedCube requested = requested_cube(job, request.cube());
  const NoisePlan plan(job, requested, request.noise());
  const PlacedCube placed = place(job, std::move(requested));
  const auto cells = measure_noise(job, placed, plan);
  const Charge filling = charge_for_filling(job, plan);
  FilledMap filled = fill_sparse_cells(plan.grid, *cells);
  if (const auto padded = std::ranges::count_if(*cells, is_padded); padded > 0) {
    job.warn(
        fmt::format("in {} of {} cells over a tenth of the values are exactly 0, which lowers "
                    "their sigma; --sigma-clip uses their neighbours'",
                    padded, cells->size()));
  }
  if (!request.summary_only())
    send_images(job, placed.metadata, plan.estimator, filled.map, *cells);

  wire::NoiseReply reply;
  reply.set_unit(placed.metadata.unit);
  for (const int axis : memory_order) reply.add_grid(plan.grid.counts[axis]);
  const Partition& partition = placed.cube->partition();
  for (int client = 0; client < partition.clients(); ++client)
    *reply.add_client_boxes() = to_wire(overlap(partition.owned(client), placed.box));
  reply.set_borrowed(filled.borrowed);
  std::vector<float>& sigmas = filled.map.sigmas;
  if (!is_blank(sigmas.front())) std::ranges::sort(sigmas);
  reply.set_sigma_min(sigmas.front());
  reply.set_sigma_median((double{sigmas[(sigmas.size() - 1) / 2]} + sigmas[sigmas.size() / 2]) / 2);
  reply.set_sigma_max(sigmas.back());
  return reply;
}

const OperationRegistration noise_operation(noise);

}  // namespace
}  // namespace teravox
