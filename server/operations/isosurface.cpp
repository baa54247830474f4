// Isosurfaces: measured, estimated from a table of spans, or sent as a mesh.
#include <fmt/format.h>
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "common/base/timing.hpp"
#include "common/protocol/operations/isosurface.pb.h"
#include "common/statistics/rounding.hpp"
#include "common/steps/surface.hpp"
#include "server/analysis/quantiles.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/operation.hpp"
#include "server/teams/team.hpp"

namespace teravox {
namespace {

using wire::IsosurfaceRequest;

constexpr Index usual_most_triangles = 20'000'000;
constexpr Index most_triangles = 200'000'000;

/// The steps are finest within the noise, and reach the extremes.
LevelScale scale_for(Job& job, const PlacedCube& placed) {
  const std::vector<float> sample = sample_values(job, placed);
  const Summary summary = summary_of(job, placed);
  if (summary.count == 0) return {};
  std::vector<double> values(sample.begin(), sample.end());
  if (values.empty()) values.push_back(summary.mean);
  const double center = median_of(values);
  for (double& value : values) value = std::abs(value - center);
  return {static_cast<float>(center),
          static_cast<float>(std::max(
              {median_of(values), (double{summary.max} - summary.min) / 32768, double{FLT_MIN}}))};
}

Index estimate_triangles(Job& job, const PlacedCube& placed, float level) {
  const auto [scale, table] = placed.remembered("span table", [&] {
    const LevelScale levels = scale_for(job, placed);
    job.begin("estimating");
    return std::pair(levels, job.merged(SpanTableStep{placed.cube_box(), levels}));
  });
  return table.triangles_at(level, scale);
}

Error too_many(const char* amount, Index triangles, Index limit) {
  return Error(
      fmt::format("this level gives {} {} triangles, and the mesh may have {}; it probably lies in "
                  "the noise, so raise the level, smooth the cube, or take a part of it",
                  amount, triangles, limit));
}

/// A triangle and its share of the vertices lie on a client, in its answer, and in the mesh.
void charge_for_mesh(Job& job, const PlacedCube& placed, float level, Index most) {
  constexpr Index triangle_bytes = 128;
  if (job.team().residency.memory_limit() == 0 ||
      most * triangle_bytes < WorkingMemory::free_bytes / 2)
    return;
  const Index triangles =
      lesser(most, job.merged(MarchStep{placed.cube_box(), level}).size.triangles);
  job.charge(fmt::format("a mesh of {} triangles", triangles), triangles * triangle_bytes,
             "raise the level, or take a --box");
}

void send_mesh(Job& job, const Mesh& mesh) {
  constexpr std::size_t batch = 1U << 18U;
  wire::MeshPart part;
  part.set_all_vertices(std::ssize(mesh.vertices));
  part.set_all_triangles(std::ssize(mesh.triangles));
  const auto send_if = [&](bool is_due) {
    if (!is_due) return;
    job.caller().send_part(part.SerializeAsString());
    part.clear_vertices();
    part.clear_triangles();
  };
  for (const Vec<float>& vertex : mesh.vertices) {
    for (const int axis : memory_order) part.add_vertices(vertex[axis]);
    send_if(part.vertices_size() == 3 * batch);
  }
  for (const auto& triangle : mesh.triangles) {
    for (const std::uint32_t vertex : triangle) part.add_triangles(vertex);
    send_if(part.triangles_size() == 3 * batch);
  }
  send_if(true);
}

wire::IsosurfaceReply isosurface(Job& job, const IsosurfaceRequest& request) {
  if (!std::isfinite(request.level()))
    throw field_error("level", " must be a finite number", Fault::usage);
  if (!IsosurfaceRequest::Work_IsValid(request.work()))
    throw Error("this service cannot do that with an isosurface");
  if (request.most_triangles() < 0 || request.most_triangles() > most_triangles)
    throw field_error("max_triangles", fmt::format(" may be {} at the most", most_triangles));
  const RequestedCube requested = requested_cube(job, request.cube());
  const Voxel shape = requested.box.shape();
  if (std::min({shape.x, shape.y, shape.z}) < 2)
    throw Error(fmt::format("an isosurface needs 2 voxels along each axis, and this is {}",
                            shape_text(shape)));
  const PlacedCube placed = place(job, requested);
  prepare_bricks(job, *placed.cube);
  const float level = float_at_or_below(request.level());

  wire::IsosurfaceReply reply;
  if (request.work() == IsosurfaceRequest::ESTIMATE) {
    reply.set_triangles(estimate_triangles(job, placed, level));
    return reply;
  }
  Index limit = 0;
  if (request.work() == IsosurfaceRequest::SEND_MESH) {
    limit = request.most_triangles() > 0 ? request.most_triangles() : usual_most_triangles;
    // The table costs a pass over the cube, which a level that few bricks span can do without.
    const std::vector<Index> cells = job.run(CountSpanningStep{placed.cube_box(), level});
    if (std::reduce(cells.begin(), cells.end()) > limit) {
      const Index expected = estimate_triangles(job, placed, level);
      if (expected > limit + limit / 4) throw too_many("about", expected, limit);
      // An estimate can be low, and each client alone might then keep within the limit.
      const Index counted =
          cells.size() > 4 ? job.merged(MarchStep{placed.cube_box(), level}).size.triangles : 0;
      if (counted > limit) throw too_many("at least", counted, limit);
    }
    // A mesh cell has at most five triangles.
    charge_for_mesh(job, placed, level, lesser(limit, 5 * std::reduce(cells.begin(), cells.end())));
  }
  job.begin("extracting");
  Surface surface = job.merged(MarchStep{placed.cube_box(), level, limit});
  reply.set_triangles(surface.size.triangles);
  reply.set_vertices(surface.size.vertices);
  reply.set_area(surface.size.area);
  if (limit == 0) return reply;
  if (surface.size.triangles > limit) throw too_many("at least", surface.size.triangles, limit);
  send_mesh(job, assemble(std::move(surface), placed.box));
  return reply;
}

const OperationRegistration isosurface_operation(isosurface);

}  // namespace
}  // namespace teravox
