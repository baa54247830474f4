// Turns a cube's header into axis labels and coordinate text, without asking the service again.
#pragma once

#include <QPointF>
#include <QString>
#include <memory>

#include "common/astro/wcs.hpp"
#include "common/commands/quantities.hpp"
#include "common/protocol/operations/header.pb.h"
#include "viewer/figures/settings.hpp"
#include "viewer/figures/ticks.hpp"

namespace teravox::figures {

/// Returns text from a file or the service, with unprintable characters replaced.
QString shown(const std::string& text);
/// Returns five significant digits and the unit, or "blank" for NaN.
QString value_text(double value, const std::string& unit);
/// Returns text such as "12.30 ± 0.45 Jy". Without an error, it is value_text().
QString measured_text(double value, double error, const std::string& unit);
/// Returns a count with commas between its thousands.
QString count_label(Index count);
/// Returns text such as "step 3, 12.5 s".
QString step_text(Index step, double seconds);
/// Returns the outer edges of a range of voxels, half a voxel beyond the first and last centres.
Interval faces_of(Range voxels);
/// Returns a title such as "Flux (Jy)", or only the quantity if there is no unit.
QString with_unit(const QString& quantity, const std::string& unit);
/// Returns the title of a sky coordinate, such as "RA (J2000)".
QString sky_title(const Wcs& wcs, bool is_longitude);
/// Returns an axis of angles, in arcseconds, arcminutes or degrees as suits their size.
Axis offset_axis(const QString& quantity, Interval range, const Reading& degrees_at);

class CubeFacts {
 public:
  explicit CubeFacts(wire::HeaderReply header);

  [[nodiscard]] const wire::HeaderReply& header() const { return header_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] const std::string& unit() const { return header_.unit(); }
  /// Only the sky and any linear axes are known to this.
  [[nodiscard]] const std::shared_ptr<const Wcs>& wcs() const { return wcs_; }
  /// Says whether x and y measure the same thing, which they do not in a PV diagram.
  [[nodiscard]] bool has_square_pixels() const;

  /// Returns the types that z can be shown in. The default is first, and channel_type is last.
  [[nodiscard]] const std::vector<std::string>& spectral_types() const { return types_; }
  /// Returns `wanted` if the cube can be shown in that type, and otherwise the default type.
  [[nodiscard]] std::string settled_type(const std::string& wanted) const;
  /// Returns a spectral type's name for labels, such as "Radio velocity".
  static QString name_of(const std::string& type);

  /// Returns an axis that is measured in voxels, and labelled with the world coordinates along the
  /// line through `through`. The axis refers to this object, which must outlive it. With no
  /// type, a z that is not spectral is shown in its own unit.
  [[nodiscard]] Axis axis(int axis, Range voxels, Point through, const std::string& type) const;
  /// Returns the z axis, reversed if necessary so that its labels rise.
  [[nodiscard]] Axis rising_z_axis(Range channels, const std::string& type) const;

  /// These two return an empty string if the coordinate is unknown.
  [[nodiscard]] QString sky_text(Point place) const;
  [[nodiscard]] QString spectral_text(double channel, const std::string& type) const;
  /// Returns a channel's value and unit, with the digits that tell it from its neighbours.
  [[nodiscard]] QString channel_text(Index channel, const std::string& type) const;
  /// Returns the voxel's indexes and its world coordinates.
  [[nodiscard]] QString place_text(Voxel voxel, const std::string& type) const;

  [[nodiscard]] QString pixel_text(Voxel pixel) const;
  /// Names the HDU unless it is the first, and the Stokes plane if there are several.
  [[nodiscard]] QString plane_text() const;
  /// Returns the half-power outline of a channel's beam, if any, in pixels from the beam's centre.
  [[nodiscard]] std::vector<QPointF> beam_outline(Index channel) const;

  /// Returns a channel's spectral coordinate in SI units, or the channel itself for channel_type.
  [[nodiscard]] double spectral_at(double channel, const std::string& type) const;

  /// This is the inverse of spectral_at(). It returns nothing for a value beyond the channels.
  [[nodiscard]] std::optional<double> channel_at(double value, const std::string& type) const;
  /// Returns the one unit in which all the channels are shown in a type.
  [[nodiscard]] DisplayUnit display_unit(const std::string& type) const;
  [[nodiscard]] bool is_image() const { return box_.shape().z == 1; }
  /// Returns the area of the first channel's beam in pixels, or 1 if there is no beam.
  [[nodiscard]] double beam_pixels() const;

 private:
  [[nodiscard]] Axis sky_axis(int axis, Range voxels, Point through) const;
  [[nodiscard]] Axis plain_axis(int axis, Range voxels) const;

  wire::HeaderReply header_;
  Box box_;
  std::shared_ptr<const Wcs> wcs_;
  std::vector<std::string> types_;
};

/// A scene keeps the facts alive, because its axes refer to them.
using SharedFacts = std::shared_ptr<const CubeFacts>;

}  // namespace teravox::figures
