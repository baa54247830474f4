// teravox find
#include "common/protocol/operations/find.pb.h"
#include "common/protocol/tables.hpp"
#include "viewer/cli/analysis_options.hpp"
#include "viewer/cli/image_result.hpp"
#include "viewer/cli/table_result.hpp"
#include "viewer/options/cube_options.hpp"
#include "viewer/options/quantities.hpp"

namespace teravox {
namespace {

class Find final : public Command {
 public:
  void declare(Options& options) override {
    options.value("--threshold", "SIGMA", "Detect beyond this many times the noise (default 5)",
                  [this](const std::string& text) { request_.set_threshold(read_number(text)); });
    options.value("--fwhms", "W,...",
                  "The Gaussians on the sky, in pixels or as angles (default 0,3,6)",
                  [this](const std::string& text) {
                    *request_.mutable_fwhms() = read_position(text).coordinates();
                  });
    options.value("--boxcars", "W,...",
                  "The odd widths along z, in channels or spectral units (default 0,3,7,15)",
                  [this](const std::string& text) {
                    *request_.mutable_boxcars() = read_position(text).coordinates();
                  });
    options.value("--replace", "SIGMA",
                  "The size that detected voxels take before the next filter (default 2)",
                  [this](const std::string& text) { request_.set_replacement(read_number(text)); });
    options.value("--min-size", "X,Y,Z",
                  "Drop detections under this many voxels along any axis (default 5,5,5)",
                  [this](const std::string& text) {
                    const Voxel least = read_counts(text);
                    for (const int axis : memory_order) request_.add_least_size(least[axis]);
                  });
    declare_noise(options, *request_.mutable_noise());
    options.value("--mask-out", "FILE",
                  "Write the mask, with each source's id as its label, to this .fits file",
                  store_text(mask_path_));
    options.value("--as", "NAME", "Keep that mask in the service, as @NAME",
                  [this](const std::string& text) {
                    request_.set_keep_as(text.substr(text.starts_with('@') ? 1 : 0));
                  });
    output_.declare(options, table_formats, "Write the catalogue to this .csv, .fits or .vot file");
    declare_cube(options, *request_.mutable_cube());
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
    if (!mask_path_.empty() && mask_path_ == output_.path)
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
    if (!request_.keep_as().empty()) {
      report.set("name", '@' + request_.keep_as());
      report.line("kept", '@' + request_.keep_as());
    }
    service_.add_timing(report);
  }

 private:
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

  wire::FindRequest request_;
  std::string mask_path_;
  OutputOptions output_;
  ServiceLink service_;
};

const CommandRegistration<Find> find_command(
    {150, "find", "Find and measure sources",
     "teravox find cube.fits -o sources.csv --mask-out mask.fits"});

}  // namespace
}  // namespace teravox
