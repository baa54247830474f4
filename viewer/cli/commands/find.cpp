// teravox find

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "common/protocol/boxes.hpp"
#include "common/protocol/operations/close.pb.h"
#include "common/protocol/operations/find.pb.h"
#include "common/protocol/tables.hpp"
#include "viewer/cli/correlation_report.hpp"
#include "viewer/cli/cutouts.hpp"
#include "viewer/cli/request_command.hpp"
#include "viewer/cli/table_result.hpp"

namespace teravox {
namespace {

void report_settings(const wire::FindReply::Settings& settings, Report& report) {
  report.set("settings", Json::object({{"threshold", settings.threshold()},
                                       {"fwhms", Json::list(settings.fwhms())},
                                       {"boxcars", Json::list(settings.boxcars())},
                                       {"merge", Json::list(settings.merge())},
                                       {"min_size", Json::list(settings.least_size())},
                                       {"reliability", settings.least_reliability()},
                                       {"dilate", settings.dilate()}}));
  report.line("settings",
              fmt::format("threshold {:g}; fwhms {:.3g}; boxcars {}; merge {}; reliability {:g}",
                          settings.threshold(), fmt::join(settings.fwhms(), ","),
                          fmt::join(settings.boxcars(), ","), fmt::join(settings.merge(), ","),
                          settings.least_reliability()));
}

class Find final : public RequestCommand<wire::FindRequest> {
  void declare_own(Options& options) override {
    options.value("--mask-out", "FILE",
                  "Write the mask, with each source's id as its label, to this .fits file",
                  store_text(mask_path_));
    options.value("--cutouts", "FOLDER",
                  "Write each source's cube, mask, moments, PV diagram and spectrum here",
                  store_text(cutouts_folder_));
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
                   invocation.command_line, Stored::as_integers);
    std::optional<Cutouts> cutouts;
    if (!cutouts_folder_.empty()) cutouts.emplace(cutouts_folder_, output_.overwrite);
    const std::string kept_name = request_.keep_as();
    // The cutouts need the mask in the service, though the user may not.
    if (cutouts && kept_name.empty())
      request_.set_keep_as(fmt::format("cutouts_{:x}", std::random_device()()));
    request_.set_send_mask(mask.has_value());
    request_.set_overwrite(output_.overwrite);
    request_.set_history(invocation.command_line);
    const auto reply =
        service_.call<wire::FindReply>(request_, report, [&mask](const std::string& part) {
          if (mask) mask->take(part);
        });
    const std::shared_ptr<void> closer(nullptr, [&](void* /*nothing*/) {
      if (request_.keep_as() != kept_name) close_mask(report);
    });

    if (!reply.has_box() && has_later_options())
      throw Error("this service is too old for some of these options; start one of this release");
    const Table sources = table_in(reply.sources());
    if (file) file->write(sources, sources.front().size());
    describe(reply, sources, invocation);
    if (mask) {
      mask->commit();
      report.set("mask", mask_path_);
      report.line("wrote", mask_path_);
    }
    commit_table_file(file, output_, report);
    if (cutouts) {
      wire::CubeRef cube = request_.cube();
      cube.set_mask('@' + request_.keep_as());
      cube.clear_mask_by();
      cutouts->write(service_, cube, box_in(reply.box()), sources, invocation);
      report.set("cutouts", cutouts_folder_);
      report.line("cutouts", cutouts_folder_);
    }
    report_kept(kept_name, report);
    service_.add_timing(report);
  }

  /// A service of the first release would ignore these.
  [[nodiscard]] bool has_later_options() const {
    return request_.automatic() || request_.has_least_reliability() || request_.dilate() ||
           !request_.merge().empty() || !request_.exclude().empty();
  }

  void close_mask(Report& report) {
    wire::CloseRequest close;
    close.set_path('@' + request_.keep_as());
    try {
      service_.call<wire::CloseReply>(close, report);
    } catch (const Error& error) {
      report.warn(fmt::format("the service may still hold {}: {}", close.path(), error.what()));
    }
  }

  void describe(const wire::FindReply& reply, const Table& sources,
                const Invocation& invocation) const {
    Report& report = invocation.report;
    if (invocation.wants_json) {
      report.set("sources", rows_as_json(sources));
    } else if (output_.path.empty()) {
      print_rows(sources,
                 {"id", "x", "y", "z", "ra", "dec", "l", "b", "lon", "lat", "frame", "n_pix",
                  "flux_jy_kms", "snr", "rel", "w50_kms", "flag"},
                 report);
    }
    report.line("sources", count_text(sources.front().size()));
    report.set("negative", reply.negative());
    if (request_.cube().mask().empty())
      report.line("negative", count_text(reply.negative()) +
                                  (reply.settings().least_reliability() > 0
                                       ? " left out; the reliability is measured from them"
                                       : " left out; about as many of the sources are noise"));
    if (reply.has_settings()) report_settings(reply.settings(), report);
    if (request_.automatic()) report_correlation(reply.channel_correlation(), report);
    report.set("sky_frame", Json::text_or_null(reply.sky_frame()));
    report_frame(reply.velocity_frame(), report);
  }

  std::string mask_path_;
  std::string cutouts_folder_;
};

const CommandRegistration<Find> find_command(
    {150, "find", "Find and measure sources",
     "teravox find cube.fits --auto -o sources.csv --mask-out mask.fits"});

}  // namespace
}  // namespace teravox
