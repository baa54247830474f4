#include "common/performance/forecast.hpp"
#include "common/rendering/fast_plan.hpp"

#include <algorithm>

namespace teravox {

namespace {

/// Four rounds of selection, and the sample and the pass before them.
constexpr int steps_of_a_median = 6;
constexpr double median_sample_bytes = 1 << 20;
constexpr double counter_bytes = 8 * 2048;

Index most_bytes(const Partition& partition) {
  Index most = 0;
  for (int client = 0; client < partition.clients(); ++client)
    most = greater(most, partition.bytes_needed(client));
  return most;
}

FrameTime mean_frame(const Machine& machine, const Workload& workload, const Partition& partition,
                     Compositor compositor) {
  // A half turn has every kind of view.
  constexpr int views = 18;
  const Box box{{}, workload.shape};
  const double z_scale = default_z_scale(workload.shape);
  const std::vector<int> nodes = nodes_like(machine, partition.clients());
  FrameTime mean{compositor};
  for (int view = 0; view < views; ++view) {
    const Camera camera{180.0 * view / views,
                        workload.elevation_deg,
                        middle_of(box),
                        workload.width,
                        workload.height,
                        default_scale(workload.shape, z_scale, workload.width, workload.height),
                        z_scale};
    const FrameTime one =
        predict_frame(machine, partition, nodes,
                      plan_for_mode(plan_frame(camera, box, workload.preview), workload.mode),
                      workload.mode, compositor);
    mean.cast += one.cast / views;
    mean.composite += one.composite / views;
    mean.finish += one.finish / views;
  }
  return mean;
}

}  // namespace

Forecast forecast(const Machine& machine, const Workload& workload, int clients) {
  const Box box{{}, workload.shape};
  const Partition partition(box, clients);
  Forecast result{.clients = clients,
                  .bytes_per_client = most_bytes(partition),
                  .frame = {.composite = HUGE_VAL}};
  result.fits = static_cast<double>(result.bytes_per_client) <= machine.client_memory_bytes;
  for (const Compositor candidate : all_compositors) {
    if (workload.compositor ? candidate != workload.compositor
                            : !is_worth_pricing(candidate, clients))
      continue;
    const FrameTime frame = mean_frame(machine, workload, partition, candidate);
    if (frame.total() < result.frame.total()) result.frame = frame;
  }
  const double pixels = static_cast<double>(workload.width) * workload.height;
  result.delivery = lesser(delivery_seconds(machine, pixels, nullptr),
                           delivery_seconds(machine, pixels, &machine.zstd));

  double bytes = 0;
  for (int client = 0; client < clients; ++client)
    bytes = greater(bytes, 4 * static_cast<double>(partition.owned(client).volume()));
  result.load = greater(bytes / machine.decode_bytes_per_s,
                        4 * static_cast<double>(box.volume()) / machine.disk_bytes_per_s);
  const auto step = [&](double result_bytes) {
    return machine.to_server.seconds_for(clients * result_bytes) + 2 * clients * machine.message_s;
  };
  const double asking = machine.to_caller.latency_s;
  result.stats = asking + step(0) + bytes / machine.stats_bytes_per_s;
  result.histogram = asking + step(counter_bytes / 2) + bytes / machine.histogram_bytes_per_s;
  result.median = asking + steps_of_a_median * step(counter_bytes) +
                  median_sample_bytes / machine.to_server.bytes_per_s +
                  bytes / machine.median_bytes_per_s;

  // The disk works ahead while a client decodes and computes. A first pass runs three light
  // kernels.
  const auto pass = [&](double computing) {
    return greater(result.load, bytes / machine.decode_bytes_per_s + computing);
  };
  const Coarsening coarsening = Coarsening::of(box);
  const double z_scale = default_z_scale(workload.shape);
  const Camera oblique{30,
                       workload.elevation_deg,
                       middle_of(box),
                       workload.width,
                       workload.height,
                       default_scale(workload.shape, z_scale, workload.width, workload.height),
                       z_scale};
  const FrameTime fast =
      predict_frame(machine, partition.coarsened(coarsening), nodes_like(machine, clients),
                    plan_fast_frame(oblique, box, coarsening, {0, -1}).frame, workload.mode,
                    result.frame.compositor);
  result.streamed = {pass(3 * bytes / machine.stats_bytes_per_s), pass(result.median),
                     pass(result.frame.total()) + result.delivery, fast.total() + result.delivery};
  return result;
}

std::optional<int> fewest_clients(const Machine& machine, Voxel shape, int most) {
  const Box box{{}, shape};
  const double least =
      std::ceil(4 * static_cast<double>(box.volume()) / machine.client_memory_bytes);
  for (auto clients = static_cast<int>(std::clamp(least, 1.0, most + 1.0)); clients <= most;
       ++clients) {
    if (static_cast<double>(most_bytes({box, clients})) <= machine.client_memory_bytes)
      return clients;
  }
  return std::nullopt;
}

const Forecast* recommend(const std::vector<Forecast>& forecasts, double frames_per_second) {
  double best = HUGE_VAL;
  for (const Forecast& one : forecasts) {
    if (one.fits) best = lesser(best, one.frame_seconds());
  }
  const double wanted = best <= 1 / frames_per_second ? 1 / frames_per_second : 1.1 * best;
  const auto found = std::ranges::find_if(
      forecasts, [&](const Forecast& one) { return one.fits && one.frame_seconds() <= wanted; });
  return found == forecasts.end() ? nullptr : &*found;
}

}  // namespace teravox
