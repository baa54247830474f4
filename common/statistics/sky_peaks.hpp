// Where each pixel's spectrum peaks, as a mergeable state.
#pragma once

#include "common/base/raw_vector.hpp"
#include "common/geometry/box.hpp"

namespace teravox {

struct SpectrumPeak {
  float value;  ///< This is minus infinity if no value counted.
  Index channel;
};

struct SkyPeaks {
  /// Returns the peaks for the pixels of a box, before any value has counted.
  static SkyPeaks of(const Box& voxels) {
    const Box pixels = voxels.empty() ? Box{} : voxels.with(z_axis, {0, 1});
    return {pixels, RawVector<SpectrumPeak>(pixels.volume(), {-infinity, 0})};
  }

  /// The pixels of `other` must lie within this one's. Of equal peaks, the first channel's wins.
  void merge(const SkyPeaks& other) {
    const Voxel shape = other.pixels.shape();
    for (Index y = 0; y < shape.y; ++y) {
      const Index row = pixels.offset_of(other.pixels.begin + Voxel{0, y, 0});
      for (Index x = 0; x < shape.x; ++x) {
        const SpectrumPeak& rival = other.peaks[y * shape.x + x];
        SpectrumPeak& peak = peaks[row + x];
        if (rival.value > peak.value || (rival.value == peak.value && rival.channel < peak.channel))
          peak = rival;
      }
    }
  }

  Box pixels;  ///< This box runs from 0 to 1 along z.
  RawVector<SpectrumPeak> peaks;
};

}  // namespace teravox
