// Streamlines through three cubes, and pathlines through three series.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/astro/lining_up.hpp"
#include "common/astro/units.hpp"
#include "server/analysis/line_tracer.hpp"
#include "server/cubes/alignment.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

void check_trace(const wire::TraceRequest& request) {
  if (request.seeds().empty() || request.seeds_size() % 3 != 0 ||
      request.seeds_size() > 3 * most_seeds ||
      !std::ranges::all_of(request.seeds(), [](double value) { return std::isfinite(value); }))
    throw field_error(
        "seeds", fmt::format(" takes 1 to {} places, each of three finite numbers", most_seeds));
  // The kernels count time in floats.
  const auto is_a_time = [](double time) { return time >= 1e-30 && time <= 1e30; };
  const double duration = std::abs(request.duration());
  if (duration != 0 && !is_a_time(duration))
    throw field_error("duration", " must be 0, or from 1e-30 to 1e30 in size", Fault::usage);
  if (!request.has_dt()) return;
  if (!is_a_time(request.dt()))
    throw field_error("dt",
                      " must be above 0, from 1e-30 to 1e30; a negative --duration goes backward",
                      Fault::usage);
  if (duration / request.dt() > most_line_steps)
    throw field_error("dt",
                      fmt::format(" gives a line over {} steps; make it longer", most_line_steps),
                      Fault::usage);
}

/// One of the three velocities.
struct FlowComponent {
  wire::CubeRef reference;
  RequestedCube cube;
};

FlowComponent component_beside(Job& job, wire::CubeRef reference, const FlowComponent& first) {
  if (!reference.path().starts_with('@')) {
    if (reference.hdu().empty()) reference.set_hdu(first.reference.hdu());
    if (reference.stokes().empty()) reference.set_stokes(first.reference.stokes());
  }
  const RequestedCube cube = requested_beside(job, reference, first.cube);
  const CubeMetadata& own = cube.record->metadata;
  const CubeMetadata& other = first.cube.record->metadata;
  const LiningUp found = line_up(own, other);
  if (own.box != other.box || found.map != VoxelMap{})
    throw Error(fmt::format(
        "{} ({} voxels) is not on the grid of {} ({}){}; resample it with `teravox regrid --like`",
        own.name, shape_text(own.box.shape()), other.name, shape_text(other.box.shape()),
        found.obstacle.empty() || own.box != other.box ? "" : ": " + found.obstacle));
  if (own.unit != other.unit)
    job.warn(fmt::format("{} is in '{}' and {} in '{}'; values are taken as they are", other.name,
                         other.unit, own.name, own.unit));
  return {std::move(reference), cube};
}

/// Returns the seconds from the first step to each that the pathlines may pass, in their direction.
std::vector<double> pathline_times(const std::vector<FlowComponent>& components, bool is_backward) {
  const CubeRecord& first = *components.front().cube.record;
  for (const FlowComponent& component : components) {
    const CubeRecord& own = *component.cube.record;
    if (!own.series)
      throw field_error("pathlines", " needs three series, and " + own.metadata.name + " is none");
    const double slack = 1e-6 * own.series->times.back();
    if (!std::ranges::equal(
            own.series->times, first.series->times,
            [slack](double one, double other) { return std::abs(one - other) <= slack; }))
      throw field_error("pathlines",
                        fmt::format(": the steps of {} are not at the times of those of {}",
                                    own.series->origin.name, first.series->origin.name));
  }
  std::vector<double> times;
  for (Index step = first.step; step >= 0 && step < first.series->steps();
       step += is_backward ? -1 : 1)
    times.push_back(std::abs(first.series->times[step] - first.series->times[first.step]));
  return times;
}

/// The three velocities of one step, shared out as `like` is.
struct PlacedFlow {
  PlacedCube like;
  std::vector<AlignedCube> components = {};

  void add_ids(std::vector<HoldingId>& ids) const {
    for (const AlignedCube& component : components) ids.push_back(component.id());
  }
};

PlacedFlow place_flow(Job& job, const std::vector<FlowComponent>& components,
                      std::optional<Index> step, Index seeds, const PlacedFlow* before) {
  // A line crosses some tens of flow bricks. If all of them cover little, nothing else is read.
  constexpr Index voxels_for_a_seed = Index{1} << 19;
  const Box& box = components.front().cube.box;
  std::optional<PlacedFlow> placed;
  for (const FlowComponent& component : components) {
    RequestedCube cube =
        step ? requested_step(job, component.cube, component.reference, *step) : component.cube;
    cube.box = box;
    if (seeds * voxels_for_a_seed < box.volume()) cube.want = Want::glance;
    if (!placed) placed = {before != nullptr ? before->like : place(job, cube)};
    placed->components.push_back(align(job, cube, {}, placed->like));
  }
  return *placed;
}

void trace_pathlines(Job& job, const std::vector<FlowComponent>& components,
                     const std::vector<double>& times, double duration, Index seeds,
                     LineTracer& tracer) {
  const Index first = components.front().cube.record->step;
  const auto direction = static_cast<Index>(tracer.rule().direction);
  PlacedFlow earlier = place_flow(job, components, first, seeds, nullptr);
  for (Index next = 1; !tracer.is_finished(); ++next) {
    PlacedFlow later = place_flow(job, components, first + direction * next, seeds, &earlier);
    std::vector<HoldingId> ids;
    earlier.add_ids(ids);
    later.add_ids(ids);
    const double length = times[next] - times[next - 1];
    const double end = lesser(duration, times[next]);
    TraceRule rule = tracer.rule();
    rule.stretch = {0, 0, end == duration, static_cast<float>((end - times[next - 1]) / length),
                    static_cast<float>(1 / length)};
    rule.end_at(end);
    tracer.advance(ids, earlier.like.cube->partition(), rule);
    earlier = std::move(later);
  }
}

wire::TraceReply trace(Job& job, const wire::TraceRequest& request) {
  check_trace(request);
  std::vector<FlowComponent> components{{request.cube(), requested_cube(job, request.cube())}};
  for (const wire::CubeRef* other : {&request.along_y(), &request.along_z()})
    components.push_back(component_beside(job, *other, components.front()));
  const RequestedCube& first = components.front().cube;
  if (std::max({first.box.end.x, first.box.end.y, first.box.end.z}) > longest_flow_axis)
    throw Error(fmt::format("a flow may be {} voxels long at the most", longest_flow_axis));
  if (const auto unit = parse_unit(first.metadata.unit); unit && unit->in("m/s"))
    job.warn(
        fmt::format("{} is in '{}', but its values are taken as voxels for each unit of time; "
                    "`teravox calc` can divide them by a voxel's size",
                    first.metadata.name, first.metadata.unit));

  const std::vector<double> times = request.pathlines()
                                        ? pathline_times(components, request.duration() < 0)
                                        : std::vector<double>();
  double duration = std::abs(request.duration());
  if (!times.empty()) duration = lesser(duration, times.back());
  const Index seeds = request.seeds_size() / 3;
  LineTracer tracer(job, request, first.box, duration);
  if (!tracer.is_finished() && request.pathlines()) {
    trace_pathlines(job, components, times, duration, seeds, tracer);
  } else if (!tracer.is_finished()) {
    const PlacedFlow flow = place_flow(job, components, std::nullopt, seeds, nullptr);
    std::vector<HoldingId> ids;
    flow.add_ids(ids);
    tracer.advance(ids, flow.like.cube->partition(), tracer.rule());
  }
  if (request.send_points()) tracer.send_points();
  return tracer.reply();
}

const OperationRegistration trace_operation(trace);

}  // namespace
}  // namespace teravox
