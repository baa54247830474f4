// What the performance model knows of a machine. `teravox calibrate` measures all of it.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "common/performance/card.hpp"
#include "common/rendering/transfer_function.hpp"

namespace teravox {

/// Holds the amount of each kind of work in a stage, or the seconds that a unit of each takes.
template <std::size_t Kinds>
using Terms = std::array<double, Kinds>;

inline constexpr std::array cast_terms{"ray",           "row",   "even_sample",     "dense_sample",
                                       "sparse_sample", "voxel", "transposed_voxel"};
inline constexpr std::array finish_terms{"cell", "covered_pixel", "pixel"};
using CastTerms = Terms<cast_terms.size()>;
using FinishTerms = Terms<finish_terms.size()>;

struct ModeCosts {
  CastTerms cast;
  FinishTerms finish;  ///< The server gathers the screen cells, warps them and colours them.
};

struct Link {
  double latency_s = 0;
  double bytes_per_s = 0;  ///< This is one rank's rate while all its neighbours send too.

  [[nodiscard]] double seconds_for(double bytes) const { return latency_s + bytes / bytes_per_s; }
};

struct Codec {
  double pixels_per_s = 0;  ///< This rate covers both encoding and decoding.
  double bytes_per_pixel = 0;
};

/// The defaults are those of a small workstation. Rates are one client's, while all are busy.
struct Machine {
  std::string backend = "cpu";
  std::string device = "an uncalibrated CPU";
  double clients = 1;
  double clients_per_node = 1;
  double client_memory_bytes = 16e9;

  double disk_bytes_per_s = 1e9;  ///< This rate is for all the clients together.
  double decode_bytes_per_s = 3e9;
  double stats_bytes_per_s = 25e9;
  double histogram_bytes_per_s = 12e9;
  double median_bytes_per_s = 22e9;

  ModeCosts maximum{{1e-9, 2e-8, 1e-10, 2e-10, 8e-9, 1e-10, 6e-10}, {1e-9, 6e-9, 2e-9}};
  ModeCosts colour{{5e-9, 4e-8, 4e-10, 5e-10, 9e-9, 1e-10, 6e-10}, {2e-9, 5e-9, 1e-9}};
  double copy_bytes_per_s = 8e9;
  double blend_bytes_per_s = 6e9;
  double quantise_bytes_per_s = 8e9;
  double server_blend_bytes_per_s = 8e9;
  Codec zstd{1e8, 1};
  Codec jpeg{2e8, 0.15};

  double message_s = 1e-5;  ///< A rank spends this on each message, whatever its size.
  Link within_node{2e-4, 4e9};
  Link between_nodes{2e-4, 3e9};
  Link to_server{3e-4, 3e9};
  Link to_caller{2e-4, 1e9};

  /// If this is set, it predicts casting times in place of the costs above. It is never saved.
  std::optional<Card> card = {};

  [[nodiscard]] const ModeCosts& costs(RenderMode mode) const {
    return mode == RenderMode::maximum ? maximum : colour;
  }
  /// Calls `visit` for each number, with the name that it has in files and on the network.
  void for_each_figure(const std::function<void(const std::string& name, double& value)>& visit);
  /// Throws, naming the figure, if one is out of range.
  void check();
  /// Assumes that each client has this GPU. Figures measured on a GPU are scaled by the bandwidth,
  /// as if the cards were of one kind. Figures from a CPU say nothing about a GPU, so the kernels'
  /// times then come from instruction counts.
  void assume_card(const Card& assumed);
};

}  // namespace teravox
