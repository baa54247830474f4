#include "viewer/cli/plan_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace teravox {

namespace {

std::string duration_text(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", 1e3 * seconds);
  if (seconds < 600) return fmt::format("{:.3g} s", seconds);
  return seconds < 36'000 ? fmt::format("{:.3g} min", seconds / 60)
                          : fmt::format("{:.0f} h", seconds / 3600);
}

}  // namespace

void report_card(const Card& card, Report& report) {
  const auto per_sample = [](const SampleInstructions& counts) {
    return Json::object({{"sharing_rows", counts.sharing_rows},
                         {"separate_rows", counts.separate_rows},
                         {"staged", counts.staged}});
  };
  report.set("card", Json::object({{"memory_bytes_per_s", card.memory_bytes_per_s},
                                   {"instructions_per_s", card.instructions_per_s},
                                   {"host_link_bytes_per_s", card.host_link_bytes_per_s},
                                   {"mip_instructions", per_sample(maximum_instructions)},
                                   {"tf_instructions", per_sample(colour_instructions)},
                                   {"stats_instructions", voxel_instructions.summary},
                                   {"histogram_instructions", voxel_instructions.histogram},
                                   {"median_instructions", voxel_instructions.bracket}}));
  report.line("card", "priced from counts of instructions and bytes, and not from a measured GPU");
}

void report_forecasts(const std::vector<Forecast>& forecasts, Report& report) {
  std::vector<TextRow> rows{{"clients", "memory each", "load", "cast", "composite", "finish",
                             "deliver", "frame", "stats", "histogram", "median", "compositor"}};
  Json list = Json::list();
  for (const Forecast& one : forecasts) {
    Json entry = Json::object({{"clients", one.clients},
                               {"bytes_per_client", one.bytes_per_client},
                               {"fits", one.fits},
                               {"compositor", name_of(one.frame.compositor)}});
    TextRow& row = rows.emplace_back(
        TextRow{std::to_string(one.clients), size_text(static_cast<double>(one.bytes_per_client))});
    for (const auto& [name, seconds] : {std::pair{"load_s", one.load},
                                        {"cast_s", one.frame.cast},
                                        {"composite_s", one.frame.composite},
                                        {"finish_s", one.frame.finish},
                                        {"deliver_s", one.delivery},
                                        {"frame_s", one.frame_seconds()},
                                        {"stats_s", one.stats},
                                        {"histogram_s", one.histogram},
                                        {"median_s", one.median}}) {
      entry.set(name, seconds);
      row.push_back(duration_text(seconds));
    }
    row.emplace_back(name_of(one.frame.compositor));
    if (!one.fits) row.emplace_back("does not fit");
    entry.set("storage", one.fits ? "resident" : "streamed");
    entry.set("streamed", Json::object({{"first_pass_s", one.streamed.first_pass},
                                        {"median_s", one.streamed.median},
                                        {"exact_frame_s", one.streamed.exact_frame},
                                        {"fast_frame_s", one.streamed.fast_frame}}));
    list.add(std::move(entry));
  }
  report.set("predictions", std::move(list));
  report.table(std::move(rows));
}

void report_streaming(const Forecast& one, Report& report) {
  report.line(
      "streamed",
      fmt::format("on {} client{}: {} for the first pass, then {} for a fast frame, {} for an "
                  "exact one and {} for a median",
                  one.clients, one.clients == 1 ? "" : "s", duration_text(one.streamed.first_pass),
                  duration_text(one.streamed.fast_frame), duration_text(one.streamed.exact_frame),
                  duration_text(one.streamed.median)));
}

void report_recommendation(const Forecast& chosen, const Machine& machine, const std::string& cube,
                           Report& report) {
  const Index nodes = ceil_div(chosen.clients, static_cast<Index>(machine.clients_per_node));
  const std::string command =
      fmt::format("mpirun --bind-to none -np {} teravox-server --backend {} --url-file run.url{}",
                  chosen.clients + 1, machine.backend == "cuda" || machine.card ? "cuda" : "auto",
                  cube.empty() ? "" : ' ' + shell_word(cube));
  report.set("recommended", Json::object({{"clients", chosen.clients},
                                          {"nodes", nodes},
                                          {"compositor", name_of(chosen.frame.compositor)},
                                          {"frames_per_second", 1 / chosen.frame_seconds()},
                                          {"mpirun", command}}));
  report.line("recommended", fmt::format("{} client{} on {} node{}, for {:.3g} frames a second",
                                         chosen.clients, chosen.clients == 1 ? "" : "s", nodes,
                                         nodes == 1 ? "" : "s", 1 / chosen.frame_seconds()));
  report.line("start", command);
}

void report_ways(const Forecast& remote, const Forecast& local, double copy_seconds, Index frames,
                 Report& report) {
  struct Way {
    const char* name;
    const char* summary;
    double start;
    double frame;
    double total = 0;
  };
  std::array ways{
      Way{"remote", "run on the cluster and ship frames", remote.load, remote.frame_seconds()},
      Way{"local", "copy the cube and run here", local.fits ? copy_seconds + local.load : HUGE_VAL,
          local.frame.total()}};
  for (Way& way : ways) way.total = way.start + static_cast<double>(frames) * way.frame;
  std::ranges::stable_sort(ways, {}, &Way::total);
  Json list = Json::list();
  const char* label = "best way";
  for (const Way& way : ways) {
    list.add(Json::object({{"way", way.name},
                           {"start_s", way.start},
                           {"frame_s", way.frame},
                           {"total_s", way.total}}));
    report.line(std::exchange(label, "other way"),
                std::isinf(way.total) ? fmt::format("{}: it does not fit", way.summary)
                                      : fmt::format("{}: {} to start, {} with {} frames",
                                                    way.summary, duration_text(way.start),
                                                    duration_text(way.total), count_text(frames)));
  }
  report.set("ways", std::move(list));
}

}  // namespace teravox
