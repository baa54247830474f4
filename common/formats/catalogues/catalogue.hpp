// A table whose rows have positions on the sky, and perhaps velocities.
#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <string>

#include "common/astro/angles.hpp"
#include "common/astro/sky_frames.hpp"
#include "common/formats/catalogues/column_roles.hpp"

namespace teravox {

/// These settings override the file. Empty ones are detected automatically.
struct CatalogueChoice {
  std::string longitude = {};
  std::string latitude = {};
  std::string frame = {};           ///< SkyFrame reads this.
  std::string longitude_unit = {};  ///< This is deg or hours.
  std::string velocity = {};
  std::string velocity_unit = {};
  std::string convention = {};  ///< This is VRAD, VOPT, or ZOPT for a redshift.
  /// Errors add this suffix, such as "-a", to options that they name. Without it they name none.
  std::string option_suffix = {};
};

class alignas(64) Catalogue {
 public:
  /// Throws, listing the columns, unless exactly one pair of them holds a position.
  Catalogue(const std::string& path, const std::string& name, const CatalogueChoice& choice);
  Catalogue(std::unique_ptr<TableReader> table, std::string name, CatalogueChoice choice);

  /// Call this before velocity(). It throws unless the column, unit and convention are all known.
  void find_velocity();

  bool next() {
    ++row_;
    return table_->next();
  }
  /// Rows are counted from 0.
  [[nodiscard]] Index row() const { return row_; }
  /// Returns the row's ICRS position, if it has one. Throws, naming the value, if it is impossible.
  [[nodiscard]] std::optional<SkyPosition> position() const {
    if (!is_plain_icrs_) return converted_position();
    const SkyPosition read{table_->plain_double(axes_[0].column),
                           table_->plain_double(axes_[1].column)};
    if (read.longitude_deg >= 0 && read.longitude_deg < 360 && std::abs(read.latitude_deg) <= 90)
      return read;
    return converted_position();
  }
  /// Returns the row's velocity in m/s in the given convention, or NaN if it has none.
  [[nodiscard]] double velocity(const std::string& convention) const;

  [[nodiscard]] const TableReader& table() const { return *table_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::array<int, 2> position_columns() const {
    return {axes_[0].column, axes_[1].column};
  }
  [[nodiscard]] std::optional<int> velocity_column() const {
    return velocity_ ? std::optional(velocity_->column) : std::nullopt;
  }
  [[nodiscard]] std::optional<int> name_column() const;
  /// Returns the frame of the positions in the file. FK5 at J2000 is given as ICRS.
  [[nodiscard]] std::string frame_text() const { return frame_.is_icrs() ? "ICRS" : frame_.text(); }
  /// Returns the frame of a column of the position, and "" for any other or if rows differ.
  [[nodiscard]] std::string frame_of(int column) const;
  /// Returns a column that states the frame, if that is neither ICRS nor Galactic.
  [[nodiscard]] std::optional<int> frame_column() const;
  /// These say what was assumed. They are complete only after the last row.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// Returns VRAD or VOPT, once find_velocity() has been called.
  [[nodiscard]] std::string convention() const;
  /// Throws, listing the columns, if none has this name.
  [[nodiscard]] int column(const std::string& column_name) const;

 private:
  struct Axis {
    int column = 0;
    double degrees_per_number = 1;
    bool has_sexagesimal_hours = false;
    bool says_degrees = false;
  };

  void find_position();
  [[nodiscard]] RoleMatch only_column_for(Role role, const std::string& chosen) const;
  [[nodiscard]] Axis axis_of(const RoleMatch& match, bool is_longitude) const;
  [[nodiscard]] double degrees(const Axis& axis) const;
  [[nodiscard]] std::optional<SkyPosition> converted_position() const;
  void find_frame(const RoleMatch& longitude, const RoleMatch& latitude, Role role);
  void find_frame_columns();
  [[nodiscard]] std::string row_frame_text() const;
  [[nodiscard]] const FrameChange& row_change() const;
  /// Returns the end of a message, such as "; give --frame-a ...", or "" if there are no options.
  [[nodiscard]] std::string advice(const std::string& option, const std::string& values) const;
  [[nodiscard]] Error bad_value(int column, const std::string& cause) const;

  std::unique_ptr<TableReader> table_;
  std::string name_;
  CatalogueChoice choice_;
  std::array<Axis, 2> axes_;
  SkyFrame frame_;
  FrameChange to_icrs_;
  bool is_plain_icrs_ = false;  ///< The positions are stored as doubles, in degrees of ICRS.
  bool name_gives_frame_ = false;
  // Some tables give a frame in each row. The last one is remembered, since rows seldom differ.
  std::vector<int> frame_columns_;
  std::optional<int> sofia_names_;
  mutable std::string last_row_frame_;
  mutable FrameChange last_row_change_;
  mutable std::vector<std::string> warnings_;
  std::optional<RoleMatch> velocity_;
  double velocity_scale_ = 1;
  Index row_ = -1;
};

}  // namespace teravox
