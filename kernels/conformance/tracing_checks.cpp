// Particles, against Runge and Kutta's method in double precision.

#include <array>
#include <cmath>
#include <deque>

#include "kernels/api/tracing.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

/// A swirl about z with some noise, which turns the other way at the second step.
/// One voxel is blank.
struct CheckedFlow {
  Box box;
  std::vector<reference::Cube> cubes;
  std::deque<Uploaded> uploaded;

  CheckedFlow(Device& device, Voxel shape) : box{{3, 2, 1}, Voxel{3, 2, 1} + shape} {
    const Point middle = 0.5 * to_point(box.begin + box.end);
    for (int component = 0; component < Flow::most_components; ++component) {
      cubes.push_back(make_cube(box, [&](Voxel voxel, float noise) {
        const Point arm = (component < 3 ? 0.1 : -0.06) * (to_point(voxel) - middle);
        return voxel == box.begin + Voxel{1, 1, 1}
                   ? blank
                   : static_cast<float>(Point{-arm.y, arm.x, 0.1}[component % 3] + 0.02 * noise);
      }));
      uploaded.emplace_back(device, cubes.back(), box);
    }
  }

  /// Returns NaN outside the cube.
  [[nodiscard]] Point velocity(Point place, double share) const {
    const Box cells = flow_cells_of(box, box);
    const Voxel cell{static_cast<Index>(std::floor(place.x)),
                     static_cast<Index>(std::floor(place.y)),
                     static_cast<Index>(std::floor(place.z))};
    if (!cells.contains(cell)) return {blank, blank, blank};
    Point sum;
    for (Index corner = 0; corner < 8; ++corner) {
      const Voxel voxel = cell + Box{{}, {2, 2, 2}}.voxel_at(corner);
      const Point apart = to_point(voxel) - place;
      const double weight =
          (1 - std::abs(apart.x)) * (1 - std::abs(apart.y)) * (1 - std::abs(apart.z));
      for (const int axis : memory_order)
        sum[axis] +=
            weight * ((1 - share) * cubes[axis].at(voxel) + share * cubes[3 + axis].at(voxel));
    }
    return sum;
  }

  [[nodiscard]] Point stepped(LinePoint from, double step, const TraceRule& rule) const {
    const auto at = [&](double part, Point slope) {
      const Point place = from.place + part * step * rule.direction * slope;
      return std::isnan(place.x + place.y + place.z)
                 ? place
                 : velocity(place, (from.time + part * step) * rule.stretch.share_rate);
    };
    const Point first = at(0, {});
    const Point second = at(0.5, first);
    const Point third = at(0.5, second);
    return from.place + step * rule.direction / 6 * (first + 2.0 * (second + third) + at(1, third));
  }
};

void expect_line(const CheckedFlow& flow, const TraceRule& rule, const Particle& particle,
                 const std::vector<LinePoint>& line) {
  expect(std::ssize(line) == 1 + particle.steps_taken(), "the number of a line's points");
  for (std::size_t index = 1; index < line.size(); ++index) {
    const Point wanted =
        flow.stepped(line[index - 1], line[index].time - line[index - 1].time, rule);
    const Point move = line[index].place - line[index - 1].place;
    for (const int axis : memory_order)
      expect_near(line[index].place[axis], wanted[axis], 1e-5, "the end of a step");
    expect(rule.fixed.count > 0 || dot(move, move) < 1, "a chosen step's length");
  }
  if (particle.fate() == Fate::duration)
    return expect_near(line.back().time, rule.stretch.end, 1e-5, "a line's duration");
  expect(particle.fate() == Fate::edge || particle.fate() == Fate::blank_voxel, "a line's fate");
  if (rule.fixed.count == 0) return;
  const Point next = flow.stepped(line.back(), rule.fixed.length, rule);
  expect(std::isnan(next.x + next.y + next.z) || !rule.admits(next), "the reason for a line's end");
}

void check_lines(Device& device, const CheckedFlow& checked, const Flow& flow,
                 const TraceRule& rule, Index count) {
  constexpr Index most_steps = 5;
  std::vector<Particle> particles;
  std::vector<std::vector<LinePoint>> lines;
  for (std::int32_t line = 0; line < count; ++line) {
    Point seed;
    for (const int axis : memory_order) {
      const double part = static_cast<double>(scrambled(3U * line + axis) % 1000 + 1) / 1002;
      seed[axis] = std::lerp(double{rule.low[axis]}, double{rule.high[axis]}, part);
    }
    particles.push_back(Particle::at(seed, flow.cells, line));
    lines.push_back({LinePoint::from(particles.back().values)});
  }
  std::vector<LinePoint> points(static_cast<std::size_t>(count * most_steps));
  for (bool has_moved = true; std::exchange(has_moved, false);) {
    kernel::advance_particles(device, flow, rule, most_steps, particles, points);
    for (Index line = 0; line < count; ++line) {
      const Index taken = 1 + particles[line].steps_taken() - std::ssize(lines[line]);
      expect(taken <= most_steps && particles[line].line == line, "a particle's pause");
      lines[line].insert(lines[line].end(), &points[line * most_steps],
                         &points[line * most_steps] + taken);
      has_moved = has_moved || taken > 0;
    }
  }
  for (Index line = 0; line < count; ++line)
    expect_line(checked, rule, particles[line], lines[line]);
}

void check_tracing(Device& device, Voxel shape) {
  const CheckedFlow checked(device, shape);
  Flow flow;
  flow.cells = flow_cells_of(checked.box, checked.box);
  for (int component = 0; component < Flow::most_components; ++component)
    flow.components[component] = Flow::Component::of(checked.uploaded[component].view());
  constexpr double duration = 6;
  for (const bool is_unsteady : {false, true}) {
    for (const double dt : {0.0, 0.375}) {
      flow.is_unsteady = is_unsteady;
      TraceRule rule = TraceRule::of(checked.box, duration, dt, is_unsteady == (dt > 0));
      if (is_unsteady) rule.stretch = {duration, 0, true, 1, 1 / duration};
      check_lines(device, checked, flow, rule, shape.x > 30 ? 700 : 20);
    }
  }
}

/// A particle goes through the flow bricks that are there, in whatever slots, and waits at the
/// first that is not.
void check_flow_bricks(Device& device) {
  const Voxel side = FlowBricks::cells() + Voxel{1, 1, 1};
  const Box slots{{}, {side.x, side.y, 2 * side.z}};
  const Uploaded along(
      device,
      make_cube(slots,
                [&](Voxel voxel, float /*noise*/) { return voxel.z < side.z ? 2.0F : 1.0F; }),
      slots);
  const Uploaded across(
      device, make_cube(slots, [](Voxel /*voxel*/, float /*noise*/) { return 0.0F; }), slots);
  std::vector<FlowBricks::Entry> entries(4);
  for (const Index slot : {0, 1}) {
    const Index brick = FlowBricks::brick_of({32 * (1 - slot), 20, 40});
    entries[FlowBricks{entries.data(), 4}.entry_of(brick)] = {brick, slot};
  }
  const DeviceBuffer<FlowBricks::Entry> table(device, entries);
  const Box box{{}, {200, 50, 50}};
  const Flow::Component still = Flow::Component::of(across.view());
  const Flow flow{{Flow::Component::of(along.view()), still, still},
                  false,
                  flow_cells_of(box, box),
                  {1, 1, 1},
                  {table.data(), 4}};
  std::array particles{Particle::at({0.25, 20.5, 40.5}, flow.cells, 0)};
  kernel::advance_particles(device, flow, TraceRule::of(box, 100, 0.5, false), 1000, particles, {});
  expect(particles[0].fate() == Fate::moving && particles[0].wanted_cell() == Voxel{64, 20, 40},
         "the flow cell that a particle waits for");
  expect_near(LinePoint::from(particles[0].values).time, 47.5, 0.6, "the time in two flow bricks");
}

void add_tracing_checks(std::vector<Check>& checks) {
  add_at_two_sizes(checks, "tracing", check_tracing, {37, 29, 11});
  checks.push_back({"tracing through flow bricks", check_flow_bricks});
}

const CheckRegistration tracing_checks(add_tracing_checks);

}  // namespace
}  // namespace teravox::conformance
