#include "common/formats/catalogues/catalogue.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalogues/joined_angles.hpp"

namespace teravox {
namespace {

Role latitude_role(Role longitude) { return static_cast<Role>(static_cast<int>(longitude) + 1); }

/// Returns the first columns that have the role of a longitude and of its latitude, or none.
std::vector<int> pair_in(const std::vector<Field>& fields, Role longitude) {
  const auto first = best_for(fields, longitude);
  if (first.empty()) return {};
  const auto second = best_for(fields, latitude_role(longitude));
  return second.empty() ? std::vector<int>()
                        : std::vector{first.front().column, second.front().column};
}

/// Prefers a modern equatorial position, then a Galactic one, then any other.
Role usual_longitude(const std::vector<Field>& fields) {
  const std::vector<int> equatorial = pair_in(fields, Role::ra);
  if (!equatorial.empty() &&
      is_modern_equatorial(match_role(fields, equatorial[0], Role::ra).frame))
    return Role::ra;
  if (!pair_in(fields, Role::galactic_longitude).empty()) return Role::galactic_longitude;
  return equatorial.empty() && !pair_in(fields, Role::other_longitude).empty()
             ? Role::other_longitude
             : Role::ra;
}

Role longitude_in(const SkyFrame& frame) {
  if (frame.is_equatorial()) return Role::ra;
  return frame.system == SkyFrame::System::galactic ? Role::galactic_longitude
                                                    : Role::other_longitude;
}

KeyFinder position_finder(const CatalogueChoice& choice) {
  return seeing_joined_angles([choice](const std::vector<Field>& fields) {
    if (!choice.longitude.empty()) {
      const auto first = column_named(fields, choice.longitude);
      const auto second = column_named(fields, choice.latitude);
      return first && second ? std::vector{*first, *second} : std::vector<int>();
    }
    std::vector<int> keys;
    for (const Role role : {Role::ra, Role::galactic_longitude, Role::other_longitude}) {
      if (keys.empty()) keys = pair_in(fields, role);
    }
    return keys;
  });
}

}  // namespace

Catalogue::Catalogue(const std::string& path, const std::string& name,
                     const CatalogueChoice& choice)
    : Catalogue(open_table(path, name, position_finder(choice)), name, choice) {}

Catalogue::Catalogue(std::unique_ptr<TableReader> table, std::string name, CatalogueChoice choice)
    : table_(with_joined_angles(std::move(table))),
      name_(std::move(name)),
      choice_(std::move(choice)) {
  find_position();
}

std::string Catalogue::advice(const std::string& option, const std::string& values) const {
  return choice_.option_suffix.empty()
             ? ""
             : fmt::format("; give --{}{} {}", option, choice_.option_suffix, values);
}

int Catalogue::column(const std::string& column_name) const {
  const std::optional<int> found = column_named(table_->fields, column_name);
  if (!found)
    throw Error(fmt::format("{} has no column '{}'; it has {}", name_, column_name,
                            table_->listed_fields()));
  if (table_->fields[*found].kind == Field::Kind::array)
    throw Error(
        fmt::format("{}: column '{}' holds arrays, which cannot be used", name_, column_name));
  if (std::ranges::count(table_->fields, table_->fields[*found].name, &Field::name) > 1)
    throw Error(fmt::format("{} has two columns called '{}'; rename one", name_, column_name));
  return *found;
}

std::optional<int> Catalogue::name_column() const {
  const std::vector<RoleMatch> names = best_for(table_->fields, Role::name);
  return names.empty() ? std::nullopt : std::optional(names.front().column);
}

RoleMatch Catalogue::only_column_for(Role role, const std::string& chosen) const {
  const std::vector<Field>& fields = table_->fields;
  if (!chosen.empty()) return match_role(fields, column(chosen), role);
  std::vector<RoleMatch> best = best_for(fields, role);
  const bool is_velocity = role == Role::velocity;
  // A UCD can be left on the wrong column when others are taken out.
  for (int other = 0;
       is_velocity && best.size() == 1 && !best[0].has_name && other < std::ssize(fields);
       ++other) {
    const RoleMatch rival = match_role(fields, other, role);
    if (rival.has_name && rival.convention == best[0].convention) best.push_back(rival);
  }
  const std::string remedy =
      is_velocity ? advice("velocity", "COLUMN") : advice("position", "LONGITUDE,LATITUDE");
  if (best.empty())
    throw Error(fmt::format("{} has no columns known to hold a {}; it has {}{}", name_,
                            is_velocity ? "velocity" : "position, such as ra and dec",
                            table_->listed_fields(), remedy));
  // Velocities in two stated conventions say the same.
  if (best.size() > 1 &&
      (!is_velocity || best.size() > 2 || best[0].convention == best[1].convention))
    throw Error(fmt::format("{} is ambiguous: both '{}' and '{}' could be the {}{}", name_,
                            fields[best[0].column].name, fields[best[1].column].name,
                            is_velocity ? "velocity" : "position", remedy));
  return best.front();
}

void Catalogue::find_position() {
  const std::vector<Field>& fields = table_->fields;
  Role role = choice_.frame.empty()
                  ? usual_longitude(fields)
                  : longitude_in(SkyFrame::parse(choice_.frame).value_or(SkyFrame{}));
  if (choice_.frame.empty() && !choice_.longitude.empty()) {
    const int chosen = column(choice_.longitude);
    role = Role::other_longitude;
    for (const Role one : {Role::galactic_longitude, Role::ra}) {
      if (match_role(fields, chosen, one).rank > 0) role = one;
    }
  }
  const RoleMatch longitude = only_column_for(role, choice_.longitude);
  const RoleMatch latitude = only_column_for(latitude_role(role), choice_.latitude);
  find_frame(longitude, latitude, role);
  axes_ = {axis_of(longitude, true), axis_of(latitude, false)};
  find_frame_columns();
  is_plain_icrs_ = to_icrs_.changes_nothing() && frame_columns_.empty() && !sofia_names_ &&
                   std::ranges::all_of(axes_, [this](const Axis& axis) {
                     return axis.degrees_per_number == 1 && table_->has_plain_doubles(axis.column);
                   });
}

Catalogue::Axis Catalogue::axis_of(const RoleMatch& match, bool is_longitude) const {
  const bool is_chosen = is_longitude && !choice_.longitude_unit.empty();
  const std::string& unit = is_chosen ? choice_.longitude_unit : match.unit;
  Axis axis{match.column, 1, is_longitude && frame_.is_equatorial()};
  const std::optional<AngleUnit> kind = angle_unit(unit);
  if (kind == AngleUnit::degrees) {
    axis.says_degrees = true;
    if (is_chosen) axis.has_sexagesimal_hours = false;
  } else if (kind == AngleUnit::sexagesimal_degrees) {
    axis.has_sexagesimal_hours = false;
  } else if (kind == AngleUnit::radians) {
    axis.degrees_per_number = 180 / std::numbers::pi;
  } else if (is_longitude && kind == AngleUnit::hours) {
    axis.degrees_per_number = 15;
  } else if (!unit.empty()) {
    const Field& field = table_->fields[match.column];
    throw Error(fmt::format(
        "{}: column '{}' is in '{}', and a position must be in degrees, radians or hours", name_,
        field.name, field.unit.empty() ? unit : field.unit));
  }
  return axis;
}

Error Catalogue::bad_value(int column, const std::string& cause) const {
  const std::string line = table_->line() > 0 ? fmt::format(" (line {})", table_->line()) : "";
  const std::string text = table_->text(column);
  return Error(fmt::format("{}: row {}{}, column '{}': '{}' {}", name_, row_, line,
                           table_->fields[column].name, text.empty() ? "inf" : text.substr(0, 60),
                           cause));
}

double Catalogue::degrees(const Axis& axis) const {
  const TableValue cell = table_->cell(axis.column);
  if (const auto* number = std::get_if<double>(&cell)) return axis.degrees_per_number * *number;
  const auto* text = std::get_if<std::string_view>(&cell);
  if (text == nullptr) return axis.degrees_per_number * table_->number(axis.column).value_or(blank);

  const std::optional<WrittenAngle> angle = parse_angle(*text);
  if (!angle && means_no_value(*text)) return blank;
  const bool is_longitude = &axis == axes_.data();
  if (!angle || (angle->unit == WrittenAngle::Unit::hours && !is_longitude))
    throw bad_value(axis.column, "is not an angle such as 187.5, 12:30:00 or -00d30m00s");
  if (angle->unit == WrittenAngle::Unit::unmarked) return axis.degrees_per_number * angle->value;
  if (angle->unit != WrittenAngle::Unit::sexagesimal)
    return angle->value * (angle->unit == WrittenAngle::Unit::hours ? 15 : 1);
  if (axis.has_sexagesimal_hours && axis.says_degrees)
    throw bad_value(axis.column, "looks like hours, but the column says degrees" +
                                     advice("ra-unit", "hours or deg"));
  return angle->value * (axis.has_sexagesimal_hours ? 15 : 1);
}

std::optional<SkyPosition> Catalogue::converted_position() const {
  const SkyPosition read{degrees(axes_[0]), degrees(axes_[1])};
  // A right angle in radians, as a float, lies a little beyond the pole.
  const double slack = axes_[1].degrees_per_number > 1 ? 1e-5 : 0;
  if (read.longitude_deg < -180 || read.longitude_deg > 360 + slack)
    throw bad_value(axes_[0].column,
                    "is impossible: a longitude lies between 0 and 360 degrees, or 24 hours");
  if (std::abs(read.latitude_deg) > 90 + slack)
    throw bad_value(axes_[1].column, "is impossible: a latitude lies between -90 and 90 degrees");
  if (std::isnan(read.longitude_deg) || std::isnan(read.latitude_deg)) return std::nullopt;
  SkyPosition position{read.longitude_deg < 0 ? read.longitude_deg + 360 : read.longitude_deg,
                       clamped(read.latitude_deg, -90.0, 90.0)};
  if (position.longitude_deg >= 360) position.longitude_deg -= 360;
  return frame_columns_.empty() && !sofia_names_ ? to_icrs_(position) : row_change()(position);
}

void Catalogue::find_velocity() {
  RoleMatch match = only_column_for(Role::velocity, choice_.velocity);
  const std::string& column_name = table_->fields[match.column].name;
  if (!choice_.convention.empty()) match.convention = choice_.convention;
  if (match.convention == "ZOPT" && choice_.velocity_unit.empty()) {
    velocity_scale_ = speed_of_light;
    match.convention = "VOPT";
  } else {
    const std::string& unit = choice_.velocity_unit.empty() ? match.unit : choice_.velocity_unit;
    const bool is_stated =
        choice_.velocity_unit.empty() && !table_->fields[match.column].unit.empty();
    const std::optional<double> known =
        unit_size(is_stated ? table_->fields[match.column].unit : unit, "m/s");
    if (!known)
      throw Error(fmt::format(
          "{}: column '{}' does not say that it is in km/s or m/s{}", name_, column_name,
          advice("velocity-unit", "km/s or m/s") + advice("convention", "redshift if it is one")));
    velocity_scale_ = *known;
  }
  if (match.convention.empty() || match.convention == "ZOPT")
    throw Error(
        fmt::format("{}: column '{}' does not say whether it is a radio or an optical velocity{}",
                    name_, column_name, advice("convention", "radio or optical")));
  velocity_ = match;
}

std::string Catalogue::convention() const { return velocity_ ? velocity_->convention : ""; }

double Catalogue::velocity(const std::string& convention) const {
  if (!velocity_) return blank;
  const std::optional<double> number = table_->number(velocity_->column);
  if (!number) throw bad_value(velocity_->column, "is not a number");
  const double value = velocity_scale_ * *number;
  if (std::isinf(value) || (velocity_->convention == "VRAD" ? value : -value) >= speed_of_light)
    throw bad_value(velocity_->column, "is an impossible velocity");
  return convention == velocity_->convention || std::isnan(value)
             ? value
             : convert_spectral(value, velocity_->convention, convention, std::nullopt);
}

}  // namespace teravox
