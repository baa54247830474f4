// teravox trace

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "viewer/cli/request_command.hpp"
#include "viewer/files/line_file.hpp"
#include "viewer/files/seed_file.hpp"

namespace teravox {
namespace {

constexpr std::array stop_names{"duration", "edge", "blank", "still"};

const char* stop_name(int stop) {
  return wire::TraceReply::Stop_IsValid(stop) ? stop_names.at(stop) : "unknown";
}

Json lines_json(const wire::TraceReply& reply) {
  Json lines = Json::list();
  for (int line = 0; line < reply.times_size(); ++line) {
    Json one = Json::object();
    one.set("end", Json::list(std::span(reply.ends().data() + Index{3} * line, 3)));
    one.set("time", reply.times(line));
    one.set("points", reply.points(line));
    one.set("stopped", stop_name(reply.stopped(line)));
    lines.add(std::move(one));
  }
  return lines;
}

void describe_lines(const wire::TraceReply& reply, Report& report) {
  constexpr int most_rows = 20;
  std::vector<TextRow> rows{{"line", "x", "y", "z", "time", "points", "stopped"}};
  for (int line = 0; line < std::min(most_rows, reply.times_size()); ++line) {
    rows.push_back({std::to_string(line), number_text(reply.ends(3 * line)),
                    number_text(reply.ends(3 * line + 1)), number_text(reply.ends(3 * line + 2)),
                    number_text(reply.times(line)), count_text(reply.points(line)),
                    stop_name(reply.stopped(line))});
  }
  report.table(std::move(rows));
  std::string counts;
  for (int stop = 0; stop < std::ssize(stop_names); ++stop) {
    if (const Index count = std::ranges::count(reply.stopped(), stop); count > 0)
      counts +=
          fmt::format("{}{} {}", counts.empty() ? "" : ", ", count_text(count), stop_name(stop));
  }
  report.line("lines", count_text(reply.times_size()) +
                           (reply.times_size() > most_rows ? "; --json gives all their ends" : ""));
  report.line("stopped", counts);
}

class Trace final : public RequestCommand<wire::TraceRequest> {
  void declare_own(Options& options) override {
    options.value("--seeds", "TABLE",
                  "A table on your machine with the columns x, y and z, in voxels",
                  store_text(seeds_));
    output_.declare(options, {Format::csv, Format::ply, Format::vtk},
                    "Write every point of the lines to this .csv, .ply or .vtk file");
  }

  void answer(const Invocation& invocation, Report& report) override {
    if (seeds_.empty()) throw usage_error("--seeds is needed, as in --seeds seeds.csv");
    std::vector<std::string> warnings;
    const std::vector<double> seeds = read_seeds(seeds_, warnings);
    for (const std::string& warning : warnings) report.warn(warning);
    request_.mutable_seeds()->Assign(seeds.begin(), seeds.end());
    const Index lines = std::ssize(seeds) / 3;
    std::optional<LineFile> file;
    if (!output_.path.empty()) {
      request_.set_send_points(true);
      const auto binary =
          output_.format == Format::ply ? LineFile::Format::ply : LineFile::Format::vtk;
      file.emplace(output_.open(), output_.format == Format::csv ? LineFile::Format::csv : binary,
                   lines, invocation.command_line);
    }
    const auto reply =
        service_.call<wire::TraceReply>(request_, report, [&](const std::string& part) {
          if (file) file->take(part);
        });
    if (reply.ends_size() != 3 * lines || reply.times_size() != lines ||
        reply.points_size() != lines || reply.stopped_size() != lines)
      throw Error("the service sent damaged lines", Fault::unreachable);
    if (file) file->commit();
    invocation.wants_json ? report.set("lines", lines_json(reply)) : describe_lines(reply, report);
    output_.report_written(report);
    service_.add_timing(report);
  }

  std::string seeds_;
};

const CommandRegistration<Trace> trace_command(
    {145, "trace", "Streamlines or pathlines through three cubes of velocities",
     "teravox trace vx.fits vy.fits vz.fits --seeds seeds.csv --duration 100 -o lines.vtk"});

}  // namespace
}  // namespace teravox
