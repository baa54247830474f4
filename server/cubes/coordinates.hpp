// Turns the positions, lengths and ranges of a request into voxels.
#pragma once

#include <string>

#include "common/fits/cube_description.hpp"
#include "common/protocol/cube.pb.h"
#include "server/job.hpp"

namespace teravox {

/// Errors name the option given. What had to be assumed becomes a warning of the job.
class Coordinates {
 public:
  /// `spectral_type` is the one that the request asked for, if any. It settles what km/s means.
  Coordinates(Job& job, const CubeDescription& cube, std::string spectral_type = "")
      : job_(job), cube_(cube), spectral_type_(std::move(spectral_type)) {}

  /// Takes x,y if `count` is 2, and x,y,z if it is 3. The point may lie outside the cube.
  [[nodiscard]] Point point(const wire::Position& position, int count, const char* option) const;
  [[nodiscard]] double channel(const wire::Quantity& spectral, const char* option) const;

  /// The whole cube if the reference has no box. Throws if no voxel is left.
  [[nodiscard]] Box box(const wire::CubeRef& reference) const;

 private:
  struct Interval {
    double low;
    double high;
  };

  [[nodiscard]] const Wcs& sky(const char* option) const;
  [[nodiscard]] double degrees(const wire::Quantity& angle, bool is_longitude,
                               const char* option) const;
  [[nodiscard]] std::string type_of(const wire::Quantity& spectral, const char* option) const;
  [[nodiscard]] Interval channel_interval(const wire::Bounds& bounds) const;
  [[nodiscard]] Interval sky_interval(const wire::CubeRef& reference, int axis) const;

  Job& job_;
  const CubeDescription& cube_;
  std::string spectral_type_;
};

/// Passes on what the header leaves in doubt about coordinates, for results that depend on them.
void warn_of_coordinates(Job& job, const CubeDescription& cube);

}  // namespace teravox
