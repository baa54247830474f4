// New voxels as weighted means of blocks of old ones, for binning and for new channels.
#pragma once

#include <limits>
#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// A new voxel is sum(scaled x value) / sum(weight), over the old voxels that are not blank. New
/// voxels count from 0 along each axis.
struct Averaging {
  struct Tap {
    float weight;
    float scaled;  ///< This is the weight times any factor that the values need.
  };
  struct Channel {
    Range sources;  ///< If this is empty, the new channel is blank.
    Index first_tap = 0;
    /// A new voxel is blank wherever this old channel is. Only a `bin` of one pixel may have one.
    Index decisive = none;
  };
  static constexpr Index none = -1;
  static constexpr Index endless = std::numeric_limits<Index>::max();

  Voxel corner;        ///< This is the first old voxel.
  Voxel bin{1, 1, 1};  ///< A new pixel covers this many old ones along x and y.
  std::vector<Channel> channels = {};
  std::vector<Tap> taps = {};  ///< There is one for each source of each channel.
  /// Old pixels from here on are left out, so the last bin of a row or a column may be partial.
  Voxel end{endless, endless, endless};
  bool spreads_blanks = false;  ///< If so, a new voxel is blank if any of its old ones is.

  /// Returns the old voxels that a box of new ones needs. They are in at least one channel.
  [[nodiscard]] Box support(const Box& box) const {
    Range sources;
    for (Index z = box.begin.z; z < box.end.z; ++z) sources = hull(sources, channels[z].sources);
    if (sources.empty()) sources = {corner.z, corner.z + 1};
    return {{corner.x + box.begin.x * bin.x, corner.y + box.begin.y * bin.y, sources.begin},
            {lesser(end.x, corner.x + box.end.x * bin.x),
             lesser(end.y, corner.y + box.end.y * bin.y), sources.end}};
  }
};

}  // namespace teravox
