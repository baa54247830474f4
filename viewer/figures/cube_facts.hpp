// What the viewer knows of a cube without asking again: its coordinates, as labels and read-outs.
#pragma once

#include <QPointF>
#include <QString>
#include <memory>

#include "common/astro/wcs.hpp"
#include "common/protocol/operations/header.pb.h"
#include "viewer/figures/ticks.hpp"
#include "viewer/figures/settings.hpp"

namespace teravox::figures {

/// Text from a file or the service, with anything unprintable replaced.
QString shown(const std::string& text);
/// Five digits and the unit, or "blank".
QString value_text(double value, const std::string& unit);
/// The outer faces of some voxels.
Interval faces_of(Range voxels);

class CubeFacts {
 public:
  explicit CubeFacts(wire::HeaderReply header);

  [[nodiscard]] const wire::HeaderReply& header() const { return header_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] const std::string& unit() const { return header_.unit(); }

  /// Those that z can be shown in, the usual one first. Channels are always among them.
  [[nodiscard]] const std::vector<std::string>& spectral_types() const { return types_; }
  /// `wanted` if the cube can give it, else the usual one.
  [[nodiscard]] std::string settled_type(const std::string& wanted) const;
  /// "Radio velocity".
  static QString name_of(const std::string& type);

  /// In voxels, labelled with the world coordinate on the line through a point. The facts must
  /// outlive it.
  [[nodiscard]] Axis axis(int axis, Range voxels, Point through, const std::string& type) const;
  /// The same along z, turned so that its values rise.
  [[nodiscard]] Axis rising_z_axis(Range channels, const std::string& type) const;

  /// Empty where unknown.
  [[nodiscard]] QString sky_text(Point place) const;
  [[nodiscard]] QString spectral_text(double channel, const std::string& type) const;
  /// The voxel and its world coordinates.
  [[nodiscard]] QString place_text(Voxel voxel, const std::string& type) const;

  /// The half-power outline of a channel's beam, in pixels from its centre. Empty without one.
  [[nodiscard]] std::vector<QPointF> beam_outline(Index channel) const;

  /// In SI units, or the channel itself.
  [[nodiscard]] double spectral_at(double channel, const std::string& type) const;

 private:
  [[nodiscard]] Axis sky_axis(int axis, Range voxels, Point through) const;

  wire::HeaderReply header_;
  Box box_;
  std::unique_ptr<Wcs> wcs_;
  std::vector<std::string> types_;
};

}  // namespace teravox::figures
