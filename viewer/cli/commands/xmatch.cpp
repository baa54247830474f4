// teravox xmatch
#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/host/memory.hpp"
#include "common/protocol/operations/xmatch.pb.h"
#include "common/protocol/tables.hpp"
#include "viewer/cli/request_command.hpp"
#include "viewer/cli/table_result.hpp"

namespace teravox {
namespace {

void describe(const wire::CrossMatchReply::Side& side, const std::string& letter, Report& report) {
  report.set("rows_" + letter, side.rows());
  report.set("skipped_" + letter, side.skipped());
  report.set("columns_" + letter,
             Json::object({{"longitude", side.longitude()},
                           {"latitude", side.latitude()},
                           {"frame", side.frame()},
                           {"velocity", Json::text_or_null(side.velocity())},
                           {"convention", Json::text_or_null(side.convention())}}));
  report.line(upper_case(letter),
              fmt::format("{} rows, {} without a position; {}", count_text(side.rows()),
                          count_text(side.skipped()), side.format()));
  std::string used = fmt::format("{} and {} ({})", side.longitude(), side.latitude(), side.frame());
  if (!side.velocity().empty())
    used += fmt::format(", {} ({})", side.velocity(),
                        side.convention() == "VRAD" ? "radio" : "optical");
  report.line("using", used);
}

class CrossMatch final : public RequestCommand<wire::CrossMatchRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, table_formats, "Write the pairs to this .csv, .fits or .vot file");
  }

  void answer(const Invocation& invocation, Report& report) override {
    keep_freed_memory();  // Each part of the table takes the same buffers again.
    std::optional<TableWriter> file = open_table_file(output_, "PAIRS", invocation);
    request_.set_send_pairs(file.has_value());
    request_.set_binary_cells(true);
    request_.set_carry_ids(true);
    const auto reply =
        service_.call<wire::CrossMatchReply>(request_, report, [&file](const std::string& bytes) {
          wire::Table part;
          if (!file || !part.ParseFromString(bytes))
            throw Error("the service sent a damaged table", Fault::unreachable);
          file->write(table_in(part), part.rows());
        });

    describe(reply.a(), "a", report);
    describe(reply.b(), "b", report);
    report.count("pairs", reply.pairs());
    report.set("matched_a", reply.matched_a());
    report.line("matched", count_text(reply.matched_a()) + " rows of A");
    report.set("chance_matches", reply.chance_matches());
    report.line("by chance", "about " + (reply.chance_matches() < 100
                                             ? fmt::format("{:.2g}", reply.chance_matches())
                                             : count_text(std::llround(reply.chance_matches()))));
    commit_table_file(file, output_, report);
    service_.add_timing(report);
  }
};

const CommandRegistration<CrossMatch> xmatch_command(
    {160, "xmatch", "Match two catalogues by position",
     "teravox xmatch sources.csv survey.fits --radius 30arcsec --best -o pairs.csv"});

}  // namespace
}  // namespace teravox
