// Turns a cube's header into axis labels and coordinate text, without asking the service again.
#pragma once

#include <QPointF>
#include <QString>
#include <memory>

#include "common/astro/wcs.hpp"
#include "common/protocol/operations/header.pb.h"
#include "viewer/figures/settings.hpp"
#include "viewer/figures/ticks.hpp"

namespace teravox::figures {

/// Returns text from a file or the service, with unprintable characters replaced.
QString shown(const std::string& text);
/// Returns five significant digits and the unit, or "blank" for NaN.
QString value_text(double value, const std::string& unit);
/// Returns the outer edges of a range of voxels, half a voxel beyond the first and last centres.
Interval faces_of(Range voxels);

class CubeFacts {
 public:
  explicit CubeFacts(wire::HeaderReply header);

  [[nodiscard]] const wire::HeaderReply& header() const { return header_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] const std::string& unit() const { return header_.unit(); }

  /// Returns the types that z can be shown in. The default is first, and channel_type is last.
  [[nodiscard]] const std::vector<std::string>& spectral_types() const { return types_; }
  /// Returns `wanted` if the cube can be shown in that type, and otherwise the default type.
  [[nodiscard]] std::string settled_type(const std::string& wanted) const;
  /// Returns a spectral type's name for labels, such as "Radio velocity".
  static QString name_of(const std::string& type);

  /// Returns an axis that is measured in voxels, and labelled with the world coordinates along the
  /// line through `through`. The axis refers to this object, which must outlive it.
  [[nodiscard]] Axis axis(int axis, Range voxels, Point through, const std::string& type) const;
  /// Returns the z axis, reversed if necessary so that its labels rise.
  [[nodiscard]] Axis rising_z_axis(Range channels, const std::string& type) const;

  /// These two return an empty string if the coordinate is unknown.
  [[nodiscard]] QString sky_text(Point place) const;
  [[nodiscard]] QString spectral_text(double channel, const std::string& type) const;
  /// Returns the voxel's indexes and its world coordinates.
  [[nodiscard]] QString place_text(Voxel voxel, const std::string& type) const;

  /// Returns the half-power outline of a channel's beam, if any, in pixels from the beam's centre.
  [[nodiscard]] std::vector<QPointF> beam_outline(Index channel) const;

  /// Returns a channel's spectral coordinate in SI units, or the channel itself for channel_type.
  [[nodiscard]] double spectral_at(double channel, const std::string& type) const;

 private:
  [[nodiscard]] Axis sky_axis(int axis, Range voxels, Point through) const;

  wire::HeaderReply header_;
  Box box_;
  std::unique_ptr<Wcs> wcs_;
  std::vector<std::string> types_;
};

}  // namespace teravox::figures
