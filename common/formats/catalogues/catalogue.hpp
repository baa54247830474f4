// A table whose rows have positions on the sky, and perhaps velocities.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "common/astro/angles.hpp"
#include "common/astro/sky_frames.hpp"
#include "common/formats/catalogues/column_roles.hpp"

namespace teravox {

/// What the user knows better than the file. Whatever is empty is found out.
struct CatalogueChoice {
  std::string longitude = {};
  std::string latitude = {};
  std::string frame = {};           ///< ICRS or GALACTIC.
  std::string longitude_unit = {};  ///< deg or hours.
  std::string velocity = {};
  std::string velocity_unit = {};
  std::string convention = {};  ///< VRAD, VOPT, or ZOPT for a redshift.
  std::string option_suffix =
      {};  ///< Such as "-a", for errors to name the options. Empty if there are none.
};

class alignas(64) Catalogue {
 public:
  /// Throws, listing the columns, unless just one pair of them holds a position.
  Catalogue(const std::string& path, const std::string& name, const CatalogueChoice& choice);
  Catalogue(std::unique_ptr<TableReader> table, std::string name, CatalogueChoice choice);

  /// Makes velocity() work. Throws unless a column, its unit and its convention are known.
  void find_velocity();

  bool next() {
    ++row_;
    return table_->next();
  }
  /// Counted from 0.
  [[nodiscard]] Index row() const { return row_; }
  /// In ICRS, or nothing if the row has none. Throws, naming the cell, for an impossible one.
  [[nodiscard]] std::optional<SkyPosition> position() const;
  /// In m/s, in a convention. NaN if the row has none.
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
  [[nodiscard]] bool is_galactic() const { return is_galactic_; }
  /// VRAD or VOPT, after find_velocity().
  [[nodiscard]] std::string convention() const;
  /// Throws, listing the columns, if there is no such one.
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
  void check_frame(int column) const;
  /// "; give --frame-a ...", where there are options.
  [[nodiscard]] std::string advice(const std::string& option, const std::string& values) const;
  [[nodiscard]] Error bad_value(int column, const std::string& cause) const;

  std::unique_ptr<TableReader> table_;
  std::string name_;
  CatalogueChoice choice_;
  std::array<Axis, 2> axes_;
  bool is_galactic_ = false;
  std::vector<int> frame_columns_;
  std::optional<RoleMatch> velocity_;
  double velocity_scale_ = 1;
  Index row_ = -1;
};

}  // namespace teravox
