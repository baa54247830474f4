// teravox histogram

#include "common/protocol/operations/histogram.pb.h"

#include <algorithm>
#include <cmath>
#include "viewer/cli/figure_output.hpp"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

/// The bars are logarithmic, or only the noise would show.
std::vector<TextRow> bins_table(const wire::HistogramReply& histogram) {
  constexpr double longest_bar = 40;
  const double tallest =
      std::log1p(static_cast<double>(std::max<Index>(1, std::ranges::max(histogram.counts()))));
  std::vector<TextRow> rows{{"from", "to", "count"}};
  for (int bin = 0; bin < histogram.counts_size(); ++bin) {
    const double bar =
        std::ceil(longest_bar * std::log1p(static_cast<double>(histogram.counts(bin))) / tallest);
    rows.push_back({number_text(histogram.edges(bin)), number_text(histogram.edges(bin + 1)),
                    count_text(histogram.counts(bin)),
                    std::string(static_cast<std::size_t>(bar), '#')});
  }
  return rows;
}

class Histogram final : public RequestCommand<wire::HistogramRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::png, Format::pdf, Format::svg},
                    "Draw a .png, .pdf or .svg figure, instead of printing");
    figure_.declare(options, FigureOutput::Kind::curve);
  }

  void answer(const Invocation& invocation, Report& report) override {
    const bool is_figure = figure_.begin(output_);
    if (is_figure) figure_.read_header(service_, request_.cube(), report);
    const auto histogram = service_.call<wire::HistogramReply>(request_, report);
    report.set("unit", histogram.unit());
    report.set("edges", Json::list(histogram.edges()));
    report.set("counts", Json::list(histogram.counts()));
    if (!invocation.wants_json && !is_figure) report.table(bins_table(histogram));
    if (!histogram.unit().empty()) report.line("unit", histogram.unit());
    report.count("below", histogram.below());
    report.count("above", histogram.above());
    if (is_figure) {
      *figure_.order.mutable_histogram() = histogram;
      figure_.finish(output_, report);
    }
    service_.add_timing(report);
  }

  FigureOutput figure_;
};

const CommandRegistration<Histogram> histogram_command(
    {30, "histogram", "Exact counts in even bins",
     "teravox histogram cube.fits --bins 40 --range=-0.01,0.05"});

}  // namespace
}  // namespace teravox
