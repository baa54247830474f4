// teravox calibrate

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/base/timing.hpp"
#include "common/protocol/machine_figures.hpp"
#include "common/protocol/operations/calibrate.pb.h"
#include "viewer/cli/request_command.hpp"
#include "viewer/files/machine_file.hpp"

namespace teravox {

namespace {

/// The echo grows until it takes long enough to time, so a slow link costs seconds at most.
Link measure_link(Connection& connection) {
  const auto seconds_of = [&](std::uint32_t bytes, int runs) {
    wire::EchoRequest request;
    request.set_bytes(bytes);
    return typical_seconds(runs, [&] {
      wire::EchoReply reply;
      connection.call(request, reply);
    });
  };
  const double latency = seconds_of(0, 9);
  for (std::uint32_t bytes = 1U << 16U;; bytes *= 4) {
    const double seconds = seconds_of(bytes, 5) - latency;
    if (seconds > 0.2 || bytes == 1U << 22U) return {latency, bytes / greater(1e-5, seconds)};
  }
}

std::string link_text(const Link& link) {
  return fmt::format("{:.3g} ms, {}/s", 1e3 * link.latency_s, size_text(link.bytes_per_s));
}

class Calibrate final : public RequestCommand<wire::CalibrateRequest> {
  void declare_own(Options& options) override {
    output_.declare(options, {Format::json}, "The machine file to write, for `teravox plan`");
  }

  void answer(const Invocation& /*invocation*/, Report& report) override {
    const auto file = output_.open();
    Machine machine = machine_in(service_.call<wire::CalibrateReply>(request_, report).machine());
    machine.to_caller = measure_link(service_.connection(report));
    file->write(machine_text(machine));
    file->commit();

    Json figures = Json::object({{"device", machine.device}});
    machine.for_each_figure(
        [&](const std::string& name, double value) { figures.set(name, value); });
    report.set("machine", std::move(figures));
    report.line("client",
                fmt::format("{}, with {}", machine.device, size_text(machine.client_memory_bytes)));
    report.line("reading", fmt::format("{}/s from disk in all, {}/s a client from the cache",
                                       size_text(machine.disk_bytes_per_s),
                                       size_text(machine.decode_bytes_per_s)));
    report.line(
        "kernels",
        fmt::format("stats {}/s, histogram {}/s, median {}/s, blending {}/s",
                    size_text(machine.stats_bytes_per_s), size_text(machine.histogram_bytes_per_s),
                    size_text(machine.median_bytes_per_s), size_text(machine.blend_bytes_per_s)));
    if (machine.clients_per_node > 1) report.line("within a node", link_text(machine.within_node));
    if (machine.clients > machine.clients_per_node)
      report.line("between nodes", link_text(machine.between_nodes));
    report.line("to the server", link_text(machine.to_server));
    report.line("to here", link_text(machine.to_caller));
    output_.report_written(report);
    service_.add_timing(report);
  }
};

const CommandRegistration<Calibrate> calibrate_command(
    {700, "calibrate", "Measure a service, for `plan` and --compositor auto",
     "teravox calibrate -o machine.json --server run.url --disk-file cube.fits"});

}  // namespace

}  // namespace teravox
