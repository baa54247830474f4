// A made-up HI survey: rotating disc galaxies in white noise. A seed and a shape fix every voxel.
#pragma once

#include <cstdint>
#include <vector>

#include "common/astro/header_cards.hpp"
#include "common/geometry/box.hpp"

namespace teravox {

class SyntheticSurvey {
 public:
  SyntheticSurvey(Voxel shape, std::uint64_t seed);

  [[nodiscard]] HeaderCards cards() const;
  [[nodiscard]] Index galaxy_count() const { return std::ssize(galaxies_); }

  /// Writes the voxels of a box, with x varying fastest.
  void fill(const Box& box, float* voxels) const;

 private:
  struct Galaxy {
    Point center;
    double radius;          ///< The radius is in pixels.
    double axis_ratio;      ///< The cosine of the inclination.
    double position_angle;  ///< This is in radians from the x axis.
    double rotation;        ///< The rotation speed along the line of sight, in channels.
    double dispersion;      ///< The velocity dispersion, in channels.
    double peak;            ///< The peak brightness, in units of the noise.
    Box reach;

    [[nodiscard]] double brightness_at(Voxel voxel) const;
  };

  Box box_;
  std::uint64_t seed_;
  std::vector<Galaxy> galaxies_;
};

}  // namespace teravox
