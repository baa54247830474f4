// A step is what the server asks of every client at once: a struct of arguments with a `name` and a
// `Result`. This file has what steps share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/geometry/box.hpp"
#include "common/statistics/mask_rule.hpp"

namespace teravox {

/// Names something that the clients keep between steps, such as a cube. The server chooses it.
using HoldingId = std::uint64_t;

/// A voxel counts if both the labels and the stencil admit it. An id of 0 admits every voxel.
struct HeldMask {
  HoldingId labels = 0;  ///< This cube is partitioned like the one it masks.
  MaskRule rule;
  HoldingId stencil = 0;
  /// If this is set, each voxel of the stencil reads as 1, and the cube is not read at all.
  bool shows_stencil = false;
};

/// Names a box of a cube that the clients hold.
struct CubeBox {
  HoldingId cube = 0;
  Box box;
  HeldMask mask = {};
};

/// Lists the box of a cube that each client needs for a step. It borrows what others hold of that.
struct Loans {
  HoldingId cube = 0;
  std::vector<Box> wanted;
};

template <class State>
struct PerChannel {
  Index first_channel = 0;
  std::vector<State> channels;
};

struct Nothing {};

}  // namespace teravox
