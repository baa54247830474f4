#include "common/rendering/schedule.hpp"

namespace teravox {
namespace {

Round direct_send(const Partition& partition, const Lattice& lattice, Range rows) {
  const Range covered = overlap(rows, lattice.rows_covered(lattice.bounds));
  Round round;
  for (const int from : partition.front_to_back(lattice.direction())) {
    const Range rendered = lattice.rows_covered(overlap(partition.owned(from), lattice.bounds));
    for (int to = 0; to < partition.clients(); ++to) {
      const Range sent = overlap(rendered, covered.share(to, partition.clients()));
      if (!sent.empty()) round.push_back({from, to, sent});
    }
  }
  return round;
}

}  // namespace

Schedule make_schedule(Compositor compositor, const Partition& partition, const Lattice& lattice,
                       Range rows) {
  Schedule schedule;
  if (compositor == Compositor::server) {
    schedule.server_blends = partition.front_to_back(lattice.direction());
  } else if (partition.clients() > 1) {
    schedule.rounds.push_back(direct_send(partition, lattice, rows));
  }
  return schedule;
}

}  // namespace teravox
