// teravox find
#include "common/protocol/operations/find.pb.h"
#include "common/protocol/tables.hpp"
#include "viewer/cli/request_command.hpp"
#include "viewer/cli/table_result.hpp"

namespace teravox {
namespace {

class Find final : public RequestCommand<wire::FindRequest> {
  void declare_own(Options& options) override {
    options.value("--mask-out", "FILE",
                  "Write the mask, with each source's id as its label, to this .fits file",
                  store_text(mask_path_));
    output_.declare(options, table_formats, "Write the catalogue to this .csv, .fits or .vot file");
  }

  void answer(const Invocation& invocation, Report& report) override {
    if (!mask_path_.empty() && !output_.path.empty() && is_same_file(mask_path_, output_.path))
      throw usage_error("-o and --mask-out name the same file");
    if (!request_.keep_as().empty() && service_.is_private())
      report.warn("--as has no use without --server, since this service ends with the command");
    std::optional<TableWriter> file = open_table_file(output_, "SOURCES", invocation);
    std::optional<ImageFile> mask;
    if (!mask_path_.empty())
      mask.emplace(std::make_unique<OutputFile>(mask_path_, output_.overwrite),
                   invocation.command_line);
    request_.set_send_mask(mask.has_value());
    request_.set_overwrite(output_.overwrite);
    request_.set_history(invocation.command_line);
    const auto reply =
        service_.call<wire::FindReply>(request_, report, [&mask](const std::string& part) {
          if (mask) mask->take(part);
        });

    const Table sources = table_in(reply.sources());
    if (file) file->write(sources, sources.front().size());
    describe(reply, sources, invocation);
    if (mask) {
      mask->commit();
      report.set("mask", mask_path_);
      report.line("wrote", mask_path_);
    }
    commit_table_file(file, output_, report);
    report_kept(request_.keep_as(), report);
    service_.add_timing(report);
  }

  void describe(const wire::FindReply& reply, const Table& sources,
                const Invocation& invocation) const {
    Report& report = invocation.report;
    if (invocation.wants_json) {
      report.set("sources", rows_as_json(sources));
    } else if (output_.path.empty()) {
      print_rows(sources,
                 {"id", "x", "y", "z", "ra", "dec", "l", "b", "lon", "lat", "frame", "n_pix",
                  "flux_jy_kms", "snr", "w50_kms", "flag"},
                 report);
    }
    report.line("sources", count_text(sources.front().size()));
    report.set("negative", reply.negative());
    report.line("negative",
                count_text(reply.negative()) + " left out; about as many of the sources are noise");
    report.set("sky_frame", Json::text_or_null(reply.sky_frame()));
    report_frame(reply.velocity_frame(), report);
  }

  std::string mask_path_;
};

const CommandRegistration<Find> find_command(
    {150, "find", "Find and measure sources",
     "teravox find cube.fits -o sources.csv --mask-out mask.fits"});

}  // namespace
}  // namespace teravox
