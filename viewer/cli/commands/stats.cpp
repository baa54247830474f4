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

using Summaries = google::protobuf::RepeatedPtrField<wire::Summary>;

/// `times` is empty for channels.
Json summaries_json(const Summaries& all, const char* counted, Index first,
                    const google::protobuf::RepeatedField<double>& times) {
  Json rows = Json::list();
  for (int index = 0; index < all.size(); ++index) {
    const wire::Summary& one = all[index];
    Json row = Json::object({{counted, first + index},
                             {"count", one.count()},
                             {"blank", one.blank()},
                             {"min", one.min()},
                             {"max", one.max()},
                             {"mean", one.mean()},
                             {"std", one.std()},
                             {"sum", sum_in(one)}});
    if (index < times.size()) row.set("time", times[index]);
    rows.add(std::move(row));
  }
  return rows;
}

std::vector<TextRow> summaries_table(const Summaries& all, const char* counted, Index first,
                                     const google::protobuf::RepeatedField<double>& times) {
  std::vector<TextRow> rows{{counted, "count", "blank", "min", "max", "mean", "std", "sum"}};
  if (!times.empty()) rows.back().insert(rows.back().begin() + 1, "time");
  for (int index = 0; index < all.size(); ++index) {
    const wire::Summary& one = all[index];
    rows.push_back({std::to_string(first + index), count_text(one.count()), count_text(one.blank()),
                    number_text(one.min()), number_text(one.max()), number_text(one.mean()),
                    number_text(one.std()), number_text(sum_in(one))});
    if (index < times.size())
      rows.back().insert(rows.back().begin() + 1, number_text(times[index]));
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
    const auto add = [&](const char* field, const auto&... summaries) {
      if (invocation.wants_json) return report.set(field, summaries_json(summaries...));
      report.table(summaries_table(summaries...));
    };
    if (request_.per_channel())
      add("channels", stats.channels(), "channel", stats.first_channel(),
          google::protobuf::RepeatedField<double>());
    if (request_.per_time()) add("steps", stats.steps(), "step", 0, stats.times());
    service_.add_timing(report);
  }
};

const CommandRegistration<Stats> stats_command(
    {20, "stats", "Count, extremes, mean, standard deviation and sum",
     "teravox stats cube.fits --box :,:,10:50 --per-channel"});

}  // namespace
}  // namespace teravox
