// teravox median

#include "common/protocol/operations/median.pb.h"

#include <fmt/format.h>

#include "common/statistics/selection.hpp"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

using wire::MedianRequest;

void add_trace(const wire::MedianReply& reply, Report& report) {
  Json trace = Json::list();
  std::vector<TextRow> rows{{"iteration", "guess", "min", "max", "less", "greater", "equal"}};
  for (const wire::MedianReply::Iteration& step : reply.trace()) {
    trace.add(Json::object({{"guess", step.guess()},
                            {"min", step.min()},
                            {"max", step.max()},
                            {"less", step.less()},
                            {"greater", step.greater()},
                            {"equal", step.equal()}}));
    rows.push_back({std::to_string(rows.size()), number_text(step.guess()), number_text(step.min()),
                    number_text(step.max()), count_text(step.less()), count_text(step.greater()),
                    count_text(step.equal())});
  }
  report.set("trace", trace);
  report.table(rows);
}

class Median final : public RequestCommand<MedianRequest> {
  void declare_own(Options& options) override {
    options.flag("--trace", trace_, "Show each iteration of Torben's method");
  }

  void answer(const Invocation& /*invocation*/, Report& report) override {
    if (trace_ && request_.method() != MedianRequest::TORBEN)
      report.warn("--trace is empty without --method torben");
    const auto reply = service_.call<wire::MedianReply>(request_, report);
    report.set("unit", reply.unit());
    report.quantity("median", reply.median(), reply.unit());
    if (reply.has_mad()) {
      report.quantity("mad", reply.mad(), reply.unit());
      report.quantity("mad_std", mad_to_sigma * reply.mad(), reply.unit());
    }
    if (!reply.percentiles().empty()) report.set("percentiles", Json::list(reply.percentiles()));
    for (int index = 0; index < reply.percentiles_size(); ++index) {
      report.line(fmt::format("{}%", request_.percentiles(index)),
                  quantity_text(reply.percentiles(index), reply.unit()));
    }
    report.count("count", reply.count());
    report.count("passes", reply.passes());
    if (trace_) add_trace(reply, report);
    service_.add_timing(report);
  }

  bool trace_ = false;
};

const CommandRegistration<Median> median_command(
    {40, "median", "The exact median, MAD and percentiles",
     "teravox median cube.fits --mad --percentiles 1,99"});

}  // namespace
}  // namespace teravox
