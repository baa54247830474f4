#include "server/analysis/line_tracer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "server/teams/team.hpp"

namespace teravox {
namespace {

/// Gives each particle to the client that owns the first voxel of the flow cell that it needs. That
/// client's halo has the other voxels.
std::vector<std::vector<Particle>> by_client(const std::vector<Particle>& particles,
                                             const Partition& partition) {
  std::vector<std::vector<Particle>> own(static_cast<std::size_t>(partition.clients()));
  for (const Particle& particle : particles)
    own[partition.owner_of(particle.wanted_cell())].push_back(particle);
  return own;
}

}  // namespace

LineTracer::LineTracer(Job& job, const wire::TraceRequest& request, const Box& box, double duration)
    : job_(job),
      request_(request),
      box_(box),
      duration_(duration),
      rule_(TraceRule::of(box, duration, request.dt(), request.duration() < 0)) {
  const int count = request.seeds_size() / 3;
  job.charge("the seeds", count * Index{4 * sizeof(Particle) + sizeof(End)}, "use fewer");
  for (int line = 0; line < count; ++line) {
    const Point seed{request.seeds(3 * line), request.seeds(3 * line + 1),
                     request.seeds(3 * line + 2)};
    const bool is_inside = rule_.admits(seed);
    ends_.push_back({{0, seed}, 0, is_inside ? Fate::duration : Fate::edge});
    if (request.send_points()) lines_.push_back({{0, seed}});
    if (is_inside && duration > 0)
      waiting_.push_back(Particle::at(seed, flow_cells_of(box, box), line));
  }
  points_ = std::ssize(lines_);
}

void LineTracer::advance(const std::vector<HoldingId>& components, const Partition& partition,
                         const TraceRule& rule) {
  const Holding bricks(job_.cluster());
  std::vector<Particle> moving = std::exchange(waiting_, {});
  while (!moving.empty()) {
    report_progress(moving);
    // A round tells nothing of how far the lines have come.
    const Job::Stage round(job_);
    std::vector<std::vector<Particle>> own = by_client(std::exchange(moving, {}), partition);
    for (TraceStep::Result& result : job_.run_each([&](int client) {
           return TraceStep{
               components, box_, bricks.id(), rule, request_.send_points(), std::move(own[client])};
         })) {
      keep_points(result);
      for (Particle& particle : result.particles) {
        if (particle.fate() == Fate::moving) {
          moving.push_back(particle);
        } else if (particle.fate() == Fate::later) {
          particle.set_fate(Fate::moving);
          waiting_.push_back(particle);
        } else {
          note_end(particle);
        }
      }
    }
  }
}

void LineTracer::report_progress(const std::vector<Particle>& moving) const {
  constexpr Index parts = 1000;
  double left = 0;
  for (const std::vector<Particle>* some : {&moving, &waiting_}) {
    for (const Particle& particle : *some) left += 1 - particle.values[Particle::time] / duration_;
  }
  const auto done = static_cast<Index>(parts * (1 - left / static_cast<double>(ends_.size())));
  job_.begin("tracing", clamped<Index>(done, 0, parts - 1), parts);
}

void LineTracer::keep_points(const TraceStep::Result& result) {
  constexpr Index usual_most_points = 50'000'000;
  const Index most = request_.most_points() > 0 ? request_.most_points() : usual_most_points;
  points_ += std::ssize(result.points);
  if (points_ > most)
    throw field_error(
        "max_points",
        fmt::format(": the lines have over {} points; raise it, or use fewer seeds, a "
                    "shorter --duration or a longer --dt",
                    most));
  if (points_ > charged_points_) {
    // A list that grows may take twice the room of what it holds.
    const Index more = points_ - charged_points_ + points_ / 8;
    job_.charge("the lines' points", more * Index{2 * sizeof(LinePoint)},
                "use fewer seeds, a shorter --duration or a longer --dt");
    charged_points_ += more;
  }
  auto next = result.points.begin();
  for (const TraceStep::Result::Run& run : result.runs) {
    lines_[run.line].insert(lines_[run.line].end(), next, next + run.points);
    next += run.points;
  }
}

void LineTracer::note_end(const Particle& particle) {
  if (particle.fate() == Fate::too_long)
    throw Error(
        fmt::format("the line from seed {} needs over {} steps; check that the velocities are in "
                    "voxels for each unit of time, or give a shorter --duration",
                    particle.line, most_line_steps));
  End& end = ends_[particle.line];
  // A line that has not moved keeps every digit of its seed.
  if (particle.steps_taken() > 0) end.point = LinePoint::from(particle.values);
  end.steps = particle.steps_taken();
  end.fate = particle.fate();
}

double LineTracer::stated_time(const LinePoint& point, Index steps) const {
  const bool is_last = request_.has_dt() ? static_cast<float>(steps) == rule_.fixed.count
                                         : point.time >= duration_ * (1 - 1e-13);
  const double elapsed =
      request_.has_dt() ? static_cast<double>(steps) * request_.dt() : point.time;
  // Adding 0 takes the sign from a zero.
  return rule_.direction * (is_last ? duration_ : elapsed) + 0.0;
}

void LineTracer::send_points() const {
  constexpr int points_in_a_part = 1 << 16;
  wire::LinePart part;
  part.set_all_points(points_);
  Index sent = 0;
  for (std::size_t line = 0; line < lines_.size(); ++line) {
    for (Index step = 0; step < std::ssize(lines_[line]); ++step) {
      const LinePoint& point = lines_[line][step];
      part.add_lines(static_cast<std::uint32_t>(line));
      for (const double value :
           {stated_time(point, step), point.place.x, point.place.y, point.place.z})
        part.add_points(value);
      if (++sent < points_ && part.lines_size() < points_in_a_part) continue;
      job_.begin("sending", sent - 1, points_);
      job_.caller().send_part(part.SerializeAsString());
      part.clear_lines();
      part.clear_points();
    }
  }
}

wire::TraceReply LineTracer::reply() const {
  using Reply = wire::TraceReply;
  Reply reply;
  const bool is_cut_short = duration_ < std::abs(request_.duration());
  for (const End& end : ends_) {
    for (const int axis : memory_order) reply.add_ends(end.point.place[axis]);
    reply.add_times(stated_time(end.point, end.steps));
    reply.add_points(end.steps + 1);
    Reply::Stop stop = end.fate == Fate::duration && !is_cut_short ? Reply::DURATION : Reply::EDGE;
    if (end.fate == Fate::blank_voxel) stop = Reply::BLANK;
    if (end.fate == Fate::still) stop = Reply::STILL;
    reply.add_stopped(stop);
  }
  return reply;
}

}  // namespace teravox
