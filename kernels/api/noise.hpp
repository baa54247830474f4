// Noise that a device makes for itself, since no disk could fill a card as quickly.
#pragma once

#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox {

/// Returns the sum of four uniform numbers, scaled to mean 0 and standard deviation 1. It is nearly
/// Gaussian, but its magnitude never exceeds 3.46. Every back end gives the same bits.
TERAVOX_HOST_DEVICE inline float noise_at(Index seed) {
  const std::uint64_t bits = scrambled(static_cast<std::uint64_t>(seed));
  int sum = 0;
  for (unsigned shift = 0; shift < 64; shift += 16)
    sum += static_cast<int>(bits >> shift & 0xffffU);
  return static_cast<float>(sum - 2 * 0xffff) / 37837;
}

namespace kernel {

/// Sets each voxel of a chunk to noise_at(offset), where the offset is within the `whole` cube.
inline Kernel<void(const Box& whole, const Box& chunk, const VoxelTarget& target)> fill_with_noise{
    "fill with noise"};

}  // namespace kernel

}  // namespace teravox
