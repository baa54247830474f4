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
  velocity,
  name,
  frame
};

/// What a column's name and description say of it in a role.
struct RoleMatch {
  int column = 0;
  int rank = 0;           ///< 0 if nothing says that it has the role.
  std::string unit = {};  ///< In lower case, with letters and digits only.
  std::string frame = {};
  std::string convention = {};  ///< VRAD, VOPT, or ZOPT for a redshift.
  bool has_name = false;        ///< One of the role's usual ones.
};

RoleMatch match_role(const std::vector<Field>& fields, int column, Role role);
/// The columns that share the highest rank.
std::vector<RoleMatch> best_for(const std::vector<Field>& fields, Role role);

enum class AngleUnit : std::uint8_t { degrees, sexagesimal_degrees, radians, hours };
std::optional<AngleUnit> angle_unit(const std::string& written);

/// An exact match, else one in any case.
std::optional<int> column_named(const std::vector<Field>& fields, const std::string& name);

}  // namespace teravox
