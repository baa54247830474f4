// Compositing as data: who sends which rows of rays to whom, and in what order they blend.
#pragma once

#include <cstdint>
#include <vector>

#include "common/geometry/partition.hpp"
#include "common/rendering/lattice.hpp"

namespace teravox {

enum class Compositor : std::uint8_t {
  server,       ///< Every client sends its sub-frame to the server, which blends them.
  direct_send,  ///< Every client owns a band of the frame, and blends what the others send it.
};

/// `from` and `to` are the same client for the rows that it keeps.
struct Transfer {
  int from = 0;
  int to = 0;
  Range rows;
};

/// After a round, a client holds the blend of the transfers to it, which are listed front to back.
using Round = std::vector<Transfer>;

struct Schedule {
  std::vector<Round> rounds;
  /// The clients front to back, if what they hold at the end overlaps and the server must blend
  /// it. Empty if each then holds finished rays.
  std::vector<int> server_blends;
};

/// The schedule for some rows of a frame.
Schedule make_schedule(Compositor compositor, const Partition& partition, const Lattice& lattice,
                       Range rows);

}  // namespace teravox
