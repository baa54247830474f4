// teravox stats

#include "common/protocol/operations/stats.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

/// A service of an earlier release sends no sum.
double sum_in(const wire::Summary& summary) {
  if (summary.has_sum() || summary.count() == 0) return summary.sum();
  return summary.mean() * static_cast<double>(summary.count());
}

Json channels_json(const wire::StatsReply& stats) {
  Json channels = Json::list();
  Index channel = stats.first_channel();
  for (const wire::Summary& one : stats.channels()) {
    channels.add(Json::object({{"channel", channel++},
                               {"count", one.count()},
                               {"blank", one.blank()},
                               {"min", one.min()},
                               {"max", one.max()},
                               {"mean", one.mean()},
                               {"std", one.std()},
                               {"sum", sum_in(one)}}));
  }
  return channels;
}

std::vector<TextRow> channels_table(const wire::StatsReply& stats) {
  std::vector<TextRow> rows{{"channel", "count", "blank", "min", "max", "mean", "std", "sum"}};
  Index channel = stats.first_channel();
  for (const wire::Summary& one : stats.channels()) {
    rows.push_back({std::to_string(channel++), count_text(one.count()), count_text(one.blank()),
                    number_text(one.min()), number_text(one.max()), number_text(one.mean()),
                    number_text(one.std()), number_text(sum_in(one))});
  }
  return rows;
}

class Stats final : public RequestCommand<wire::StatsRequest> {
  void answer(const Invocation& invocation, Report& report) override {
    const auto stats = service_.call<wire::StatsReply>(request_, report);
    report.set("unit", stats.unit());
    report.count("count", stats.all().count());
    report.count("blank", stats.all().blank());
    report.quantity("min", stats.all().min(), stats.unit());
    report.quantity("max", stats.all().max(), stats.unit());
    report.quantity("mean", stats.all().mean(), stats.unit());
    report.quantity("std", stats.all().std(), stats.unit());
    report.quantity("sum", sum_in(stats.all()), stats.unit());
    if (request_.per_channel() && invocation.wants_json)
      report.set("channels", channels_json(stats));
    if (request_.per_channel() && !invocation.wants_json) report.table(channels_table(stats));
    service_.add_timing(report);
  }
};

const CommandRegistration<Stats> stats_command(
    {20, "stats", "Count, extremes, mean, standard deviation and sum",
     "teravox stats cube.fits --box :,:,10:50 --per-channel"});

}  // namespace
}  // namespace teravox
