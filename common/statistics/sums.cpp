#include "common/statistics/sums.hpp"

namespace teravox {

SkySums SkySums::of(const Box& voxels, int terms) {
  const Box pixels = voxels.empty() ? Box{} : voxels.with(z_axis, {0, 1});
  const auto count = static_cast<std::size_t>(pixels.volume());
  return {pixels, terms, RawVector<float>(count, -infinity), RawVector<double>(terms * count, 0.0)};
}

void SkySums::merge(const SkySums& other) {
  const Voxel shape = other.pixels.shape();
  for (Index y = 0; y < shape.y; ++y) {
    const Index from = y * shape.x;
    const Index to = pixels.offset_of(other.pixels.begin + Voxel{0, y, 0});
    for (Index x = 0; x < shape.x; ++x)
      peaks[to + x] = greater(peaks[to + x], other.peaks[from + x]);
    for (int term = 0; term < terms; ++term) {
      double* const target = sums.data() + term * pixels.volume() + to;
      const double* const source = other.sums.data() + term * other.pixels.volume() + from;
      for (Index x = 0; x < shape.x; ++x) target[x] += source[x];
    }
  }
}

}  // namespace teravox
