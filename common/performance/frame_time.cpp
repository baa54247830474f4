#include "common/performance/frame_time.hpp"

#include <algorithm>

#include "common/performance/fit.hpp"
#include "common/performance/work.hpp"
#include "common/rendering/sub_frame.hpp"
#include "common/rendering/tile.hpp"

namespace teravox {

namespace {

/// Follows the time at which each client is ready for its next round.
class ScheduleClock {
 public:
  ScheduleClock(const Machine& machine, const FrameShares& shares, RenderMode mode,
                std::vector<double> ready)
      : machine_(machine),
        shares_(shares),
        bundle_bytes_(channel_count(mode) * double{sizeof(float)}),
        cell_bytes_(mode == RenderMode::maximum ? sizeof(float) : sizeof(ScreenColour)),
        ready_(std::move(ready)) {}

  /// When the server has every cell.
  double seconds_of(Compositor compositor) && {
    const Schedule schedule = make_schedule(compositor, shares_);
    for (const Round& round : schedule.rounds) play(round);
    const double orders =
        machine_.to_server.latency_s + 2 * machine_.message_s * shares_.partition.clients();
    return orders +
           (compositor == Compositor::server ? blend_on_server(schedule) : gather(schedule));
  }

 private:
  struct Load {
    double packing = 0;
    double sending = 0;
    double receiving = 0;
    double blended_bytes = 0;
    int images = 0;
  };

  [[nodiscard]] double bytes_of(Range rows, double width) const {
    return static_cast<double>(rows.size()) * width * bundle_bytes_;
  }
  [[nodiscard]] const Link& link_of(const Transfer& transfer) const {
    return shares_.nodes[transfer.from] == shares_.nodes[transfer.to] ? machine_.within_node
                                                                      : machine_.between_nodes;
  }

  /// Links are full duplex, so a transfer waits for the busier of its two ends.
  void play(const Round& round) {
    std::vector<Load> loads(ready_.size());
    for (const Transfer& transfer : round) {
      const double bytes = bytes_of(transfer.rows, transfer.mean_width);
      loads[transfer.to].blended_bytes += bytes;
      ++loads[transfer.to].images;
      if (transfer.from == transfer.to) continue;
      const double wire =
          machine_.message_s +
          (transfer.through_node_buffer ? 0 : bytes / link_of(transfer).bytes_per_s);
      loads[transfer.from].packing += bytes / machine_.copy_bytes_per_s;
      loads[transfer.from].sending += wire;
      loads[transfer.to].receiving += wire;
    }
    for (std::size_t client = 0; client < ready_.size(); ++client)
      ready_[client] += loads[client].packing;
    std::vector<double> arrived = ready_;
    for (const Transfer& transfer : round) {
      if (transfer.from == transfer.to) continue;
      const double wire = greater(loads[transfer.from].sending, loads[transfer.to].receiving);
      arrived[transfer.to] =
          greater(arrived[transfer.to], ready_[transfer.from] + link_of(transfer).latency_s + wire);
    }
    for (std::size_t client = 0; client < ready_.size(); ++client) {
      const Load& load = loads[client];
      ready_[client] =
          arrived[client] + (load.images > 1 ? load.blended_bytes / machine_.blend_bytes_per_s : 0);
    }
  }

  /// The server takes results one at a time, in the order in which they are ready.
  [[nodiscard]] double receive(std::vector<std::pair<double, double>> times_and_bytes) const {
    std::ranges::sort(times_and_bytes);

    double link_free = 0;
    for (const auto& [time, bytes] : times_and_bytes)
      link_free = greater(link_free, time) + bytes / machine_.to_server.bytes_per_s;
    return greater(std::ranges::max(ready_), link_free);
  }

  [[nodiscard]] double gather(const Schedule& schedule) const {
    const double width = shares_.mean_width(shares_.lattice.bounds);
    std::vector<std::pair<double, double>> tiles;
    for (const auto& [client, rows] : schedule.holders) {
      const double bytes = bytes_of(rows, width);
      tiles.emplace_back(ready_[client] + bytes / machine_.quantise_bytes_per_s,
                         bytes * cell_bytes_ / bundle_bytes_);
    }
    return receive(tiles);
  }

  [[nodiscard]] double blend_on_server(const Schedule& schedule) const {
    std::vector<std::pair<double, double>> images;
    double all_bytes = 0;
    for (const auto& [client, rows] : schedule.holders) {
      const double bytes = bytes_of(rows, shares_.mean_width(shares_.part(client)));
      images.emplace_back(ready_[client] + bytes / machine_.copy_bytes_per_s, bytes);
      all_bytes += bytes;
    }
    const Box& whole = shares_.lattice.bounds;
    const double speed_up = machine_.server_blend_bytes_per_s / machine_.blend_bytes_per_s;
    return receive(images) + all_bytes / machine_.server_blend_bytes_per_s +
           bytes_of(shares_.bundle_rows(whole), shares_.mean_width(whole)) /
               machine_.quantise_bytes_per_s / speed_up;
  }

  const Machine& machine_;
  const FrameShares& shares_;
  double bundle_bytes_;
  double cell_bytes_;
  std::vector<double> ready_;
};

}  // namespace

FrameTime predict_frame(const Machine& machine, const Partition& partition,
                        std::span<const int> nodes, const FramePlan& plan, RenderMode mode,
                        std::optional<Compositor> compositor) {
  const FrameShares shares{
      partition, nodes, plan.lattice, {0, plan.lattice.rows.rays}, plan.bundle()};
  std::vector<double> cast(nodes.size());
  for (int client = 0; client < partition.clients(); ++client) {
    const Box part = shares.part(client);
    cast[client] = machine.card
                       ? machine.card->cast_seconds(plan, part, mode)
                       : seconds_for(cast_work(plan.lattice, part), machine.costs(mode).cast);
  }
  FrameTime best{{},
                 std::ranges::max(cast),
                 HUGE_VAL,
                 seconds_for(finish_work(plan), machine.costs(mode).finish)};
  for (const Compositor candidate : all_compositors) {
    if (compositor ? candidate != compositor : !is_worth_pricing(candidate, partition.clients()))
      continue;
    const double seconds =
        ScheduleClock(machine, shares, mode, cast).seconds_of(candidate) - best.cast;
    if (seconds < best.composite) best = {candidate, best.cast, seconds, best.finish};
  }
  return best;
}

double delivery_seconds(const Machine& machine, double pixels, const Codec* codec) {
  if (codec == nullptr) return machine.to_caller.seconds_for(3 * pixels);
  return pixels / codec->pixels_per_s +
         machine.to_caller.seconds_for(pixels * codec->bytes_per_pixel);
}

std::vector<int> nodes_like(const Machine& machine, int clients) {
  std::vector<int> nodes(static_cast<std::size_t>(clients));
  for (int client = 0; client < clients; ++client)
    nodes[client] = client / static_cast<int>(machine.clients_per_node);
  return nodes;
}

}  // namespace teravox
