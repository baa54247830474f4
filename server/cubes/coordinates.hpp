// Turns the positions, lengths and ranges of a request into voxels.
#pragma once

#include <cmath>
#include <string>

#include "common/astro/cube_metadata.hpp"
#include "common/protocol/cube.pb.h"
#include "server/job.hpp"

namespace teravox {

/// Measures small steps on the sky in a requested length's unit, which is pixels or degrees.
struct SkyMetric {
  double xx = 1;
  double xy = 0;
  double yy = 1;

  [[nodiscard]] double length(double x, double y) const {
    return std::sqrt(xx * x * x + 2 * xy * x * y + yy * y * y);
  }
};

/// Errors name the option passed as `field`. Any assumption made becomes a warning of the job.
class Coordinates {
 public:
  /// `spectral_type` is the one that the request asked for, if any. It settles what km/s means.
  Coordinates(Job& job, const CubeMetadata& cube, std::string spectral_type = "")
      : job_(job), cube_(cube), spectral_type_(std::move(spectral_type)) {}

  /// Takes x,y if `count` is 2, and x,y,z if it is 3. The point may lie outside the cube.
  [[nodiscard]] Point point(const wire::Position& position, int count, const char* field) const;
  [[nodiscard]] double channel(const wire::Quantity& spectral, const char* field) const;

  /// Returns the whole cube if the reference has no box. Throws if the box has no voxel in it.
  [[nodiscard]] Box box(const wire::CubeRef& reference) const;

  /// Returns the channels between bounds that are given as in a box. They may lie beyond the cube.
  [[nodiscard]] Range channels(const wire::Bounds& bounds, const char* field) const;
  /// Returns the spectral type that a quantity is in, such as FREQ or VRAD.
  [[nodiscard]] std::string type_of(const wire::Quantity& spectral, const char* field) const;

  /// These two throw unless the place lies in the box. A position without z gets the box's first
  /// channel.
  [[nodiscard]] Point point_in(const Box& box, const wire::Position& position, int count,
                               const char* field) const;
  [[nodiscard]] Index plane_in(const Box& box, int axis, const wire::Quantity& place,
                               const char* field) const;
  /// Returns the length in voxels, at the middle of the cube. Throws unless it is more than 0.
  [[nodiscard]] double length_along(int axis, const wire::Quantity& length,
                                    const char* field) const;
  [[nodiscard]] SkyMetric metric_at(Point place, const wire::Quantity& length,
                                    const char* field) const;
  /// Writes a length of some voxels along an axis in the unit in which `like` was typed.
  [[nodiscard]] std::string length_text(int axis, double voxels, const wire::Quantity& like,
                                        const char* field) const;
  /// Converts from the frame of typed positions to the cube's or, if `is_backward`, the other way.
  [[nodiscard]] FrameChange frame_change(const char* field, bool is_backward = false) const;

 private:
  struct Interval {
    double low;
    double high;
  };

  /// Throws if one sky coordinate alone does not fix a pixel axis.
  void require_unrotated(const char* field) const;
  /// `typed` is what gave the place, and `hint` is added to the error.
  [[nodiscard]] double within(const Box& box, int axis, double place, const wire::Quantity& typed,
                              const char* field, const std::string& hint = "") const;
  [[nodiscard]] bool takes_right_ascension(const char* field) const;
  /// Says what a box spans along an axis, in the unit, notation and frame of `like`.
  [[nodiscard]] std::string span_text(const Box& box, int axis, const wire::Quantity& like,
                                      const char* field) const;
  /// Returns advice if bare numbers would lie in the cube as degrees, and otherwise "".
  [[nodiscard]] std::string degrees_hint(const wire::Position& position, const char* field) const;
  [[nodiscard]] const Wcs& sky(const char* field) const;
  [[nodiscard]] double degrees(const wire::Quantity& angle, bool is_longitude,
                               const char* field) const;
  [[nodiscard]] Interval channel_interval(const wire::Bounds& bounds, const char* field) const;
  [[nodiscard]] Interval sky_interval(const wire::CubeRef& reference, int axis) const;

  Job& job_;
  const CubeMetadata& cube_;
  std::string spectral_type_;
};

Index nearest_voxel(Range range, double place);

/// Warns of what the header leaves in doubt about coordinates. Call it if a result depends on them.
void warn_of_coordinates(Job& job, const CubeMetadata& cube);
/// Does the same for a file with resampled or reordered sky axes, and warns if distortion is lost.
void warn_of_regridding(Job& job, const CubeMetadata& cube);

}  // namespace teravox
