#include <cmath>
#include <set>

#include "common/base/timing.hpp"
#include "common/steps/calibration.hpp"
#include "common/steps/statistics.hpp"
#include "common/steps/voxels.hpp"
#include "server/analysis/quantiles.hpp"
#include "server/calibration/measurements.hpp"
#include "server/service.hpp"

namespace teravox {

namespace {

constexpr int repeats = 3;

/// Clients that draw on one memory divide it.
double memory_of_a_client(const std::vector<ClientDescription>& clients) {
  double least = HUGE_VAL;
  for (const ClientDescription& client : clients) {
    const auto sharing = std::ranges::count_if(clients, [&](const ClientDescription& other) {
      return other.host == client.host && other.memory_pool == client.memory_pool;
    });
    least = lesser(least,
                   static_cast<double>(client.free_bytes.on_device) / static_cast<double>(sharing));
  }
  return least;
}

/// Larger than any cache, and quick even where clients crowd one host's cores.
Box sample_box(Job& job, const Machine& machine) {
  const double memory =
      job.team().residency.memory_limit() > 0
          ? lesser(machine.client_memory_bytes,
                   static_cast<double>(job.team().residency.memory_limit()) / machine.clients)
          : machine.client_memory_bytes;
  const std::vector<ClientDescription>& clients = job.team().clients;
  const auto on_one_host =
      std::ranges::count(clients, clients.front().host, &ClientDescription::host);
  const double wanted =
      machine.backend == "cuda" ? 0x1p28 : 0x1p26 / static_cast<double>(on_one_host);
  const auto side = static_cast<Index>(std::cbrt(lesser(wanted, memory / 16) * machine.clients));
  // Sides that are powers of two would fight over cache sets.
  return {{},
          {greater<Index>(side, 24 * static_cast<Index>(std::cbrt(machine.clients) + 1)) | 1,
           side | 1, side | 1}};
}

void measure_statistics(Job& job, const CubeBox& input, Machine& machine) {
  const double bytes = 4 * static_cast<double>(input.box.volume()) / machine.clients;
  const double step = machine.to_server.latency_s;
  const auto rate = [&](double overhead, const auto& work) {
    const double seconds = typical_seconds(9, work);
    return bytes / greater(seconds / 2, seconds - overhead);
  };
  const Binning binning = make_binning(bin_edges(-5, 50, 1024));
  const std::vector<float> sample = sample_values(job, input);
  machine.stats_bytes_per_s = rate(step, [&] { job.run(SummaryStep{input}); });
  machine.histogram_bytes_per_s = rate(step, [&] { job.run(HistogramStep{input, binning}); });
  machine.median_bytes_per_s =
      rate(5 * step, [&] { QuantileFinder(job, input, {}, sample).quantile(0.5); });
}

/// Repeats are far apart in time, so that a busy moment spoils only one.
void measure_casting(Job& job, HoldingId cube, Machine& machine) {
  constexpr int cases = 2 * TimeCastStep::views;
  std::array<std::vector<double>, cases> times;
  std::array<std::vector<TimeCastStep::Result>, 2> runs;
  for (int number = 0; number < repeats * cases; ++number) {
    job.begin("timing frames", number, repeats * cases);
    const int mode = number % 2;
    TimeCastStep::Result slowest = std::ranges::max(
        job.run(TimeCastStep{cube, static_cast<RenderMode>(mode), number % cases / 2}), {},
        &TimeCastStep::Result::seconds);
    std::vector<double>& so_far = times[number % cases];
    so_far.push_back(slowest.seconds);
    if (so_far.size() == repeats) runs[mode].push_back({slowest.work, median_of(so_far)});
  }
  machine.maximum.cast = fit_costs(runs[static_cast<int>(RenderMode::maximum)]);
  machine.colour.cast = fit_costs(runs[static_cast<int>(RenderMode::colour)]);
}

template <class Rates>
double median_rate(const std::vector<Rates>& clients, double Rates::* field) {
  std::vector<double> rates(clients.size());
  std::ranges::transform(clients, rates.begin(), field);
  return median_of(rates);
}

}  // namespace

void measure_clients(Job& job, const std::string& disk_file, Machine& machine) {
  machine.client_memory_bytes = memory_of_a_client(job.team().clients);
  const Box box = sample_box(job, machine);
  const Residency::Reservation reservation =
      job.team().residency.reserve(job, "the cube to calibrate with", box, false);

  job.begin("timing reads");
  const auto reading = job.run(
      TimeReadingStep{disk_file, lesser(Index{1} << 25, box.volume() / job.cluster().clients())});
  machine.decode_bytes_per_s = median_rate(reading, &ReadRates::decode);
  machine.disk_bytes_per_s = greater(1.0, machine.clients * median_rate(reading, &ReadRates::disk));

  const auto images = job.run(TimeImagesStep{});
  machine.copy_bytes_per_s = median_rate(images, &ImageRates::copy);
  machine.blend_bytes_per_s = median_rate(images, &ImageRates::blend);
  machine.quantise_bytes_per_s = median_rate(images, &ImageRates::quantise);

  job.begin("timing statistics");
  const Holding cube(job.cluster());
  job.run(AllocateStep{cube.id(), box, box});
  job.run(NoiseCubeStep{{cube.id(), box}});
  measure_statistics(job, {cube.id(), box}, machine);
  measure_casting(job, cube.id(), machine);
}

}  // namespace teravox
