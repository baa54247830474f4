// Sums the covariances of all pairs of an aperture's pixels, by convolving with their correlation.

#include "kernels/api/deviations.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

struct SumStretchPairs {
  static constexpr int lanes = CorrelationTaps::stretch;

  VoxelView deviations;
  Box chunk;
  Voxel reach;
  const float* taps;
  Index lags;
  VoxelView weights;
  PairSum* sums;

  [[nodiscard]] TERAVOX_HOST_DEVICE bool counts_any(Voxel first) const {
    for (Index lag = 0; lag <= lags; ++lag) {
      const float* const row = deviations.at(first + Voxel{0, 0, lag});
      int counted = 0;
      for (int lane = 0; lane < lanes; ++lane) counted += row[lane] != 0 ? 1 : 0;
      if (counted > 0) return true;
    }
    return false;
  }

  /// The place's y counts the stretches of a channel, row by row.
  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const Index in_row = ceil_div(chunk.shape().x, lanes);
    const Voxel first = chunk.begin + Voxel{place.y % in_row * lanes, place.y / in_row, place.z};
    float blurred[lanes]{};  // NOLINT(*-c-arrays)
    const Index rows = counts_any(first) ? 2 * reach.y + 1 : 0;
    const Index columns = 2 * reach.x + 1;
    for (Index y = 0; y < rows; ++y) {
      const float* const row = deviations.at(first - reach + Voxel{0, y, 0});
      for (Index x = 0; x < columns; ++x) {
        const float tap = taps[y * columns + x];
        if (tap == 0) continue;
        for (int lane = 0; lane < lanes; ++lane) blurred[lane] += tap * row[x + lane];
      }
    }
    PairSum* const own = sums + (place.z * in_row * chunk.shape().y + place.y) * (lags + 1);
    const Index size = rows == 0 ? 0 : chunk.end.x - first.x;
    const float* const scales =
        weights.voxels == nullptr ? nullptr : weights.at({first.x, first.y, 0});
    for (Index lag = 0; lag <= lags; ++lag) {
      const float* const row = deviations.at(first + Voxel{0, 0, lag});
      PairSum sum;
      for (int lane = 0; lane < lanes; ++lane) {
        if (lane >= size || row[lane] == 0) continue;
        const double product = double{row[lane]} * blurred[lane];
        // A weight changes so slowly that both pixels of a pair have nearly the same.
        sum.merge({product, scales == nullptr ? product : product * scales[lane] * scales[lane]});
      }
      own[lag] = sum;
    }
  }
};

std::vector<PairSum> sum_pixel_pairs(Resources& resources, const VoxelView& deviations,
                                     const Box& chunk, const CorrelationTaps& taps, Index lags,
                                     const VoxelView& weights) {
  const Voxel shape = chunk.shape();
  std::vector<PairSum> sums(static_cast<std::size_t>(shape.z * (lags + 1)));
  if (chunk.empty()) return sums;
  const Index stretches = ceil_div(shape.x, CorrelationTaps::stretch) * shape.y;
  const float* const values = on_device(resources, taps.values);
  const RawVector<PairSum> parts =
      collect<PairSum>(resources, stretches * std::ssize(sums), [&](PairSum* first) {
        for_each_place(
            resources, Box{{}, {1, stretches, shape.z}},
            SumStretchPairs{deviations, chunk, taps.reach, values, lags, weights, first});
      });
  auto part = parts.begin();
  for (Index z = 0; z < shape.z; ++z) {
    for (Index stretch = 0; stretch < stretches; ++stretch) {
      for (Index lag = 0; lag <= lags; ++lag) sums[z * (lags + 1) + lag].merge(*part++);
    }
  }
  return sums;
}

const KernelRegistration sum_pixel_pairs_form(kernel::sum_pixel_pairs, sum_pixel_pairs);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
