// Passes particles among the clients until their lines end, and gathers those lines.
#pragma once

#include "common/protocol/operations/trace.pb.h"
#include "common/steps/tracing.hpp"
#include "server/job.hpp"
#include "server/teams/placement.hpp"

namespace teravox {

class LineTracer {
 public:
  /// `duration` has no sign. It is less than the request's if a series ends sooner.
  LineTracer(Job& job, const wire::TraceRequest& request, const Box& box, double duration);

  [[nodiscard]] const TraceRule& rule() const { return rule_; }
  [[nodiscard]] bool is_finished() const { return waiting_.empty(); }

  /// Moves every particle to its end, or to the end of the rule's stretch of time.
  void advance(const std::vector<HoldingId>& components, const Partition& partition,
               const TraceRule& rule);

  void send_points() const;
  [[nodiscard]] wire::TraceReply reply() const;

 private:
  struct End {
    LinePoint point;
    Index steps = 0;
    Fate fate = Fate::edge;
  };

  void keep_points(const TraceStep::Result& result);
  void note_end(const Particle& particle);
  /// Returns the time that the caller is told, which has a sign and no error of rounding.
  [[nodiscard]] double stated_time(const LinePoint& point, Index steps) const;
  void report_progress(const std::vector<Particle>& moving) const;

  Job& job_;
  const wire::TraceRequest& request_;
  Box box_;
  double duration_;
  TraceRule rule_;
  std::vector<Particle> waiting_;
  std::vector<End> ends_;
  std::vector<std::vector<LinePoint>> lines_;  ///< This is empty unless the points are to be sent.
  Index points_ = 0;
  Index charged_points_ = 0;
};

}  // namespace teravox
