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

  /// Writes the voxels of a box, x fastest.
  void fill(const Box& box, float* voxels) const;

 private:
  struct Galaxy {
    Point center;
    double radius;          ///< In pixels.
    double axis_ratio;      ///< The cosine of the inclination.
    double position_angle;  ///< In radians from x.
    double rotation;        ///< Along the line of sight, in channels.
    double dispersion;      ///< In channels.
    double peak;            ///< In units of the noise.
    Box reach;

    [[nodiscard]] double brightness_at(Voxel voxel) const;
  };

  Box box_;
  std::uint64_t seed_;
  std::vector<Galaxy> galaxies_;
};

}  // namespace teravox
