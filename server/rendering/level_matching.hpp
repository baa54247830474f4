// Makes a fast frame as bright as the exact one. The two take different numbers of samples, and mix
// neighbours differently, so the same noise reaches different levels in them. A model of Gaussian
// noise predicts both levels, and the fast frame's values are shifted by the difference.
#pragma once

#include <array>
#include <span>

#include "common/rendering/frame_plan.hpp"

namespace teravox {

struct NoiseTexture {
  double center = 0;
  double sigma = 0;
  Point correlation;  ///< This is between neighbouring voxels along each axis.
};

/// Describes what a fast frame samples.
struct DrawnFrom {
  const FramePlan& plan;
  Voxel size{1, 1, 1};  ///< Each value stands for this many voxels.
  double fraction = 1;  ///< This part of the values are distinct. The others repeat them.
};

/// Maps the values of a fast frame to those of the exact one. It is linear between its knots, and a
/// constant shift beyond them, so a bright source moves by less than the noise.
class LevelMatch {
 public:
  /// Changes nothing.
  LevelMatch() = default;
  LevelMatch(const NoiseTexture& noise, RenderMode mode, const FramePlan& exact,
             const DrawnFrom& drawn);

  [[nodiscard]] double to_drawn(double exact) const;
  void to_exact(std::span<float> values) const;
  /// Returns the function that colours drawn values as `function` colours exact ones.
  [[nodiscard]] TransferFunction for_drawn_values(const TransferFunction& function) const;

 private:
  static constexpr std::size_t knots = 4;
  bool is_identity_ = true;
  std::array<double, knots> exact_{};
  std::array<double, knots> drawn_{};
};

}  // namespace teravox
