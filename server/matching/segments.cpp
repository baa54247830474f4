#include "server/matching/segments.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "common/steps/xmatch.hpp"
#include "common/transport/order_body.hpp"

namespace teravox {
namespace {

/// A catalogue's chunks in order of band. A segment is a range of them.
struct ChunkList {
  explicit ChunkList(const SkyBins& rows) : bins(rows), starts{0} {
    for (Index band = 0; band < bins.bins(); ++band)
      starts.push_back(starts.back() + bins.chunks_in(band));
  }

  [[nodiscard]] Range in_bands(Range bands) const {
    bands = overlap(bands, {0, bins.bins()});
    return {starts[bands.begin], starts[bands.end]};
  }

  template <class Visit>
  void for_each_row(Range segment, Visit visit) const {
    Index band = std::ranges::upper_bound(starts, segment.begin) - starts.begin() - 1;
    for (Index chunk = segment.begin; chunk < segment.end; ++chunk) {
      while (starts[band + 1] <= chunk) ++band;
      bins.for_each_row(band, chunk - starts[band], visit);
    }
  }

  /// Replaces `rows` with those of a segment for which `is_wanted(row)` is true.
  template <class IsWanted>
  void load(Range segment, RawVector<SkyRow>& rows, IsWanted is_wanted) const {
    rows.clear();
    rows.resize(static_cast<std::size_t>(segment.size() * SkyBins::chunk_rows));
    auto next = rows.begin();
    for_each_row(segment, [&](const SkyRow& row) {
      *next = row;
      next += is_wanted(row) ? 1 : 0;
    });
    rows.erase(next, rows.end());
  }

  const SkyBins& bins;
  std::vector<Index> starts;
};

struct Segments {
  Range a;
  Range b;
};

struct JobPlan {
  std::vector<Segments> jobs;
  /// Bands that would make so many jobs that it pays to cut them into finer ones first.
  std::vector<Segments> crowds;
};

/// Bands are grouped while they fit a segment. A group of A meets only the bands of B within reach.
JobPlan plan_jobs(const ChunkList& a, const ChunkList& b, double radius_bands, Index segment_chunks,
                  bool may_cut_finer) {
  const Index reach = static_cast<Index>(radius_bands + 1e-6) + 1;
  JobPlan plan;
  for (Range group; group.end < a.bins.bins();) {
    group = {group.end, group.end + 1};
    if (a.in_bands(group).empty()) continue;
    const auto fits = [&](Range bands) {
      return greater(a.in_bands(bands).size(), b.in_bands(bands).size()) <= segment_chunks;
    };
    while (group.end < a.bins.bins() && fits({group.begin, group.end + 1})) ++group.end;

    const Range own = a.in_bands(group);
    const Range others = b.in_bands({group.begin - reach, group.end + reach});
    const Index a_parts = ceil_div(own.size(), segment_chunks);
    const Index b_parts = ceil_div(others.size(), 2 * segment_chunks);
    if (may_cut_finer && radius_bands < 0.25 && lesser(a_parts, b_parts) > 2) {
      plan.crowds.push_back({own, others});
      continue;
    }
    for (Index part = 0; part < a_parts * b_parts; ++part)
      plan.jobs.push_back(
          {own.share(part / b_parts, a_parts), others.share(part % b_parts, b_parts)});
  }
  return plan;
}

class Dispatcher {
 public:
  Dispatcher(Job& job, const ChunkList& a, const ChunkList& b, const MatchRule& rule,
             Index most_pairs, const std::function<void(const Matches&)>& take,
             std::vector<Segments> jobs)
      : job_(job),
        a_(a),
        b_(b),
        rule_(rule),
        most_pairs_(most_pairs),
        take_(take),
        jobs_(std::move(jobs)) {}

  void run() {
    const std::stop_callback on_cancel(job_.caller().cancelled, [this] { stop_.request_stop(); });
    {
      // Two for each client, so that its next job is being loaded while it works.
      const int clients = job_.cluster().clients();
      std::vector<std::jthread> feeders;
      feeders.reserve(2 * static_cast<std::size_t>(clients));
      for (int feeder = 0; feeder < lesser<Index>(2 * Index{clients}, std::ssize(jobs_)); ++feeder)
        feeders.emplace_back([=, this] { feed(feeder % clients); });
    }
    if (failure_) throw Error(*failure_);
  }

 private:
  void feed(int client) {
    try {
      MatchSegmentsStep step{{}, {}, rule_, 0, most_pairs_};
      for (Index index = next_++; index < std::ssize(jobs_); index = next_++) {
        if (stop_.stop_requested()) throw cancellation();
        load(jobs_[index], step);
        for (step.done = 0; step.done < std::ssize(step.a) && !step.b.empty();) {
          const auto matches = unpack<Matches>(job_.cluster().run_on(
              client, order_with_room(step, job_.caller().user.id), stop_.get_token()));
          step.done = matches.done;
          const std::scoped_lock lock(mutex_);
          take_(matches);
          job_.begin("matching", index, std::ssize(jobs_));
        }
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = current_error();
      stop_.request_stop();
    }
  }

  void load(const Segments& segments, MatchSegmentsStep& step) const {
    double low = 90;
    double high = -90;
    a_.load(segments.a, step.a, [&](const SkyRow& row) {
      low = lesser(low, row.dec_deg);
      high = greater(high, row.dec_deg);
      return true;
    });
    const double reach = rule_.radius_deg + 1e-7;
    b_.load(segments.b, step.b, [=](const SkyRow& row) {
      return row.dec_deg >= low - reach && row.dec_deg <= high + reach;
    });
  }

  Job& job_;
  const ChunkList& a_;
  const ChunkList& b_;
  MatchRule rule_;
  Index most_pairs_;
  const std::function<void(const Matches&)>& take_;
  std::vector<Segments> jobs_;
  std::atomic<Index> next_ = 0;
  std::stop_source stop_;
  std::mutex mutex_;
  std::optional<Error> failure_;
};

}  // namespace

void match_in_segments(Job& job, const SkyBins& a, const SkyBins& b, const MatchRule& rule,
                       SegmentLimits limits, const std::function<void(const Matches&)>& take) {
  const auto run = [&](const ChunkList& first, const ChunkList& second, const Banding& banding,
                       bool may_cut_finer) {
    JobPlan plan = plan_jobs(first, second, rule.radius_deg * banding.per_deg,
                             ceil_div(limits.rows, SkyBins::chunk_rows), may_cut_finer);
    Dispatcher(job, first, second, rule, 4 * limits.rows, take, std::move(plan.jobs)).run();
    return plan.crowds;
  };
  const ChunkList all_a(a);
  const ChunkList all_b(b);
  for (const Segments& crowd : run(all_a, all_b, {}, true)) {
    double low = 90;
    double high = -90;
    all_a.for_each_row(crowd.a, [&](const SkyRow& row) {
      low = lesser(low, row.dec_deg - rule.radius_deg - 1e-7);
      high = greater(high, row.dec_deg + rule.radius_deg + 1e-7);
    });
    const Index count = clamped<Index>(crowd.a.size() / 32, 16, 2048);
    const Banding finer{count, low, static_cast<double>(count) / (high - low)};
    const auto cut_finer = [&](const ChunkList& list, Range segment) {
      SkyBins bins(count, list.bins.has_velocities(), limits.memory_budget);
      list.for_each_row(segment, [&](const SkyRow& row) {
        if (row.dec_deg >= low && row.dec_deg <= high) bins.add(finer.band_of(row.dec_deg), row);
      });
      bins.close();
      return bins;
    };
    run(ChunkList(cut_finer(all_a, crowd.a)), ChunkList(cut_finer(all_b, crowd.b)), finer, false);
  }
}

}  // namespace teravox
