// teravox median

#include "common/protocol/operations/median.pb.h"

#include <fmt/core.h>

#include "common/statistics/selection.hpp"
#include "viewer/cli/analysis_options.hpp"
#include "viewer/cli/command.hpp"
#include "viewer/cli/service_link.hpp"
#include "viewer/options/cube_options.hpp"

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

class Median final : public Command {
 public:
  void declare(Options& options) override {
    options.choice<MedianRequest::Method>(
        "--method", {{"select", MedianRequest::SELECT}, {"torben", MedianRequest::TORBEN}},
        "Both are exact. select (default) takes about one pass",
        [this](auto method) { request_.set_method(method); });
    options.flag("--mad", [this] { request_.set_mad(true); }, "Also the median absolute deviation");
    options.value("--percentiles", "P,...", "Also these, from 0 to 100",
                  [this](const std::string& text) {
                    for (const double percent : read_numbers(text, 0))
                      request_.add_percentiles(percent);
                  });
    options.flag("--trace", trace_, "Show each iteration of Torben's method");
    declare_cube(options, *request_.mutable_cube());
    declare_mask(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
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

 private:
  MedianRequest request_;
  bool trace_ = false;
  ServiceLink service_;
};

const CommandRegistration<Median> median_command(
    {40, "median", "The exact median, MAD and percentiles",
     "teravox median cube.fits --mad --percentiles 1,99"});

}  // namespace
}  // namespace teravox
