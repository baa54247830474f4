// A set of voxels that is held as runs of pixels, so that one plane serves many channels.
#pragma once

#include <span>
#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// Consecutive pixels of one row.
struct PixelRun {
  Index y = 0;
  Range x;

  friend bool operator==(const PixelRun&, const PixelRun&) = default;
};

/// A set of pixels. Its runs are in storage order, and none is empty or overlaps another.
using PixelRuns = std::vector<PixelRun>;

/// Adds a run that starts no sooner than the last one, and joins the two if they touch.
inline void append_run(PixelRuns& runs, const PixelRun& run) {
  if (run.x.empty()) return;
  if (runs.empty() || runs.back().y != run.y || runs.back().x.end < run.x.begin)
    return runs.push_back(run);
  runs.back().x = hull(runs.back().x, run.x);
}

/// Returns the union of runs that may be in any order.
PixelRuns united(std::vector<PixelRun> runs);
PixelRuns without(const PixelRuns& runs, const PixelRuns& holes);
/// Returns the pixels that lie in a box, whatever its channels.
PixelRuns runs_within(const PixelRuns& runs, const Box& box);
PixelRuns runs_filling(const Box& box);

struct Stencil {
  /// Channels that all have the same pixels.
  struct Layer {
    Range channels;
    PixelRuns runs;
  };

  std::vector<Layer> layers;  ///< These are in order, and none is empty or overlaps another.

  [[nodiscard]] bool empty() const { return layers.empty(); }
  [[nodiscard]] Index bytes() const;
  [[nodiscard]] Box bounds() const;
  [[nodiscard]] bool contains(Voxel voxel) const;
  [[nodiscard]] Stencil within(const Box& box) const;
  /// Returns the voxels whose pixels are also among `pixels`.
  [[nodiscard]] Stencil within(const PixelRuns& pixels) const;

  /// Returns boxes that cover the stencil's voxels in `box`, and skip the wide gaps between its
  /// rows. Each lies in one layer.
  [[nodiscard]] std::vector<Box> parts_in(const Box& box) const;

  /// `values` are those of the box, with x varying fastest.
  void blank_outside(const Box& box, std::span<float> values) const;
};

}  // namespace teravox
