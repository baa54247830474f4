// Which of a table's columns hold the position, the velocity and the name: by UCD, or by name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/formats/catalogues/table_reader.hpp"

namespace teravox {

enum class Role : std::uint8_t {
  ra,
  dec,
  galactic_longitude,
  galactic_latitude,
  other_longitude,  ///< These two are ecliptic or supergalactic.
  other_latitude,
  velocity,
  name,
  frame
};

/// Says how well a column's name and description fit a role.
struct RoleMatch {
  int column = 0;
  int rank = 0;           ///< Higher is better. It is 0 if nothing suggests the role.
  std::string unit = {};  ///< This is in lower case, with letters and digits only.
  std::string frame = {};
  std::string convention = {};  ///< This is VRAD, VOPT, or ZOPT for a redshift.
  bool has_name = false;        ///< The column has one of the usual names for the role.
  bool name_gives_frame = false;
};

RoleMatch match_role(const std::vector<Field>& fields, int column, Role role);
/// Returns the columns that share the highest rank for a role.
std::vector<RoleMatch> best_for(const std::vector<Field>& fields, Role role);

enum class AngleUnit : std::uint8_t { degrees, sexagesimal_degrees, radians, hours };
std::optional<AngleUnit> angle_unit(const std::string& written);

/// Prefers an exact match, and otherwise ignores case.
std::optional<int> column_named(const std::vector<Field>& fields, const std::string& name);

}  // namespace teravox
