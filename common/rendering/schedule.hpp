// Compositing as data: who sends which rows of bundles to whom, and in what order they blend.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/geometry/partition.hpp"
#include "common/rendering/frame_plan.hpp"

namespace teravox {

enum class Compositor : std::uint8_t {
  server,         ///< Every client sends its sub-frame to the server, which blends them.
  direct_send,    ///< Every client owns a band of the frame, and blends what the others send it.
  binary_swap,    ///< The halves of each subtree share out the rows that they cover.
  shared_memory,  ///< Direct send through shared memory within a node, then binary swap.
  swap_and_tree,  ///< Binary swap within groups, then far groups send everything to near ones.
};

inline constexpr std::array all_compositors{Compositor::server, Compositor::direct_send,
                                            Compositor::binary_swap, Compositor::shared_memory,
                                            Compositor::swap_and_tree};

/// Returns the name that --compositor takes.
const char* name_of(Compositor compositor);

/// Describes some rows of a frame and the clients that render them. It owns none of its references.
struct FrameShares {
  const Partition& partition;
  std::span<const int> nodes;  ///< This has the node of each client.
  const Lattice& lattice;
  Range rows;  ///< These are rows of rays, not of bundles.
  ScreenCellSize bundle;

  /// Returns the voxels that a client samples.
  [[nodiscard]] Box part(int client) const {
    return overlap(partition.owned(client), lattice.bounds);
  }
  [[nodiscard]] Range bundle_rows(const Box& part) const {
    return cells_of(overlap(rows, lattice.rows_covered(part)), bundle.rows);
  }
  /// Returns the mean number of bundles that a part covers in a row.
  [[nodiscard]] double mean_width(const Box& part) const;
};

/// `from` and `to` are the same client for the rows that it keeps.
struct Transfer {
  int from = 0;
  int to = 0;
  Range rows;
  float mean_width = 0;  ///< Only the performance model uses this.
  bool through_node_buffer = false;
};

/// The transfers to a client are listed front to back, and it then holds their blend. A client that
/// a round does not name keeps what it has.
using Round = std::vector<Transfer>;

struct Holder {
  int client = 0;
  Range rows;
};

/// After the rounds, each row is complete on exactly one holder. With Compositor::server there are
/// no rounds, and the holders overlap and are listed front to back.
struct Schedule {
  std::vector<Round> rounds;
  std::vector<Holder> holders;
};

Schedule make_schedule(Compositor compositor, const FrameShares& shares);

}  // namespace teravox
