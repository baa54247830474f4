#include "common/formats/catalogues/joined_angles.hpp"

#include <fmt/format.h>

#include <array>

#include "common/base/text.hpp"
#include "common/formats/catalogues/column_roles.hpp"

namespace teravox {
namespace {

struct AngleParts {
  Field field;
  int first = 0;  ///< This column has the hours or degrees, or both whole angles.
  std::optional<int> sign = {};
  std::vector<std::pair<int, double>> rest = {};  ///< Each is a column and its value's divisor.
};

struct Joining {
  std::array<AngleParts, 2> angles;
  bool shares_a_column = false;
};

std::optional<AngleParts> parts_named(const std::vector<Field>& fields, const std::string& stem,
                                      char first_letter) {
  const std::optional<int> first = column_named(fields, stem + first_letter);
  if (!first) return std::nullopt;
  AngleParts parts{{stem, "", "", Field::Kind::text, fields[*first].frame},
                   *first,
                   column_named(fields, stem + '-')};
  // Old catalogues count tenths of a minute or of a second.
  for (const std::string part : {"m", "s"}) {
    const std::optional<int> whole = column_named(fields, stem + part);
    const std::optional<int> tenths = column_named(fields, (stem + 'd').append(part));
    if (!whole && !tenths) break;
    parts.rest.emplace_back(whole ? *whole : *tenths, whole ? 1 : 10);
  }
  return parts.rest.empty() ? std::nullopt : std::optional(parts);
}

/// SIMBAD's name for the column holds the frame, the epoch and the equinox: (FK4,B1950/1950).
Joining simbad_joining(const std::string& name, int column) {
  const std::size_t open = name.find('(') + 1;
  const std::string system = name.substr(open, name.find_first_of(",)") - open);
  const std::size_t slash = name.find('/');
  const std::string frame =
      system +
      (slash == std::string::npos ? "" : ' ' + name.substr(slash + 1, name.size() - slash - 2));
  const bool is_equatorial = system == "ICRS" || system.starts_with("FK");
  return {
      {AngleParts{{is_equatorial ? "ra" : "coord1.lon", "", "", Field::Kind::text, frame}, column},
       AngleParts{{is_equatorial ? "dec" : "coord1.lat", "", "", Field::Kind::text, frame},
                  column}},
      true};
}

std::optional<Joining> joining_of(const std::vector<Field>& fields) {
  std::optional<Joining> found;
  int tried = 0;
  for (int column = 0; column < std::ssize(fields) && tried < 16; ++column) {
    const std::string& name = fields[column].name;
    if (name.starts_with("coord1 (") && name.ends_with(')')) found = simbad_joining(name, column);
    if (name.size() < 3 || upper_case(name.substr(0, 2)) != "RA" || !name.ends_with('h')) continue;
    ++tried;
    const std::string stem = name.substr(0, name.size() - 1);
    const auto ra = parts_named(fields, stem, 'h');
    auto dec = parts_named(fields, "DE" + stem.substr(2), 'd');
    if (!dec) dec = parts_named(fields, "Dec" + stem.substr(2), 'd');
    // Of several, the modern position ranks highest.
    if (ra && dec &&
        match_role({ra->field}, 0, Role::ra).rank >
            (found ? match_role({found->angles[0].field}, 0, Role::ra).rank : 0))
      found = Joining{{*ra, *dec}};
  }
  return found && best_for(fields, Role::ra).empty() ? found : std::nullopt;
}

class JoinedAngles final : public TableReader {
 public:
  JoinedAngles(std::unique_ptr<TableReader> table, Joining joining)
      : table_(std::move(table)), joining_(std::move(joining)) {
    fields = table_->fields;
    for (const AngleParts& angle : joining_.angles) fields.push_back(angle.field);
    format = table_->format;
    has_decimal_commas = table_->has_decimal_commas;
  }

  bool next() override {
    if (!table_->next()) {
      warnings = table_->warnings;
      return false;
    }
    if (joining_.shares_a_column) {
      const std::string both = table_->text(joining_.angles[0].first);
      const std::size_t sign = lesser(both.size(), both.find_first_of("+-", 1));
      texts_ = {std::string(trimmed(both.substr(0, sign))), both.substr(sign)};
      if (both == "No Coord.") texts_ = {};
    } else {
      texts_ = {joined(joining_.angles[0]), joined(joining_.angles[1])};
    }
    return true;
  }

  [[nodiscard]] TableValue cell(int column) const override {
    const Index added = column - std::ssize(table_->fields);
    return added < 0 ? table_->cell(column) : TableValue(texts_.at(added));
  }

  [[nodiscard]] Index line() const override { return table_->line(); }

 private:
  [[nodiscard]] std::string joined(const AngleParts& parts) const {
    std::string text = table_->text(parts.first);
    if (means_no_value(text)) return "";
    if (parts.sign) text.insert(0, table_->text(*parts.sign));
    for (std::size_t index = 0; index < parts.rest.size(); ++index) {
      const auto [column, divisor] = parts.rest[index];
      const std::string part = table_->text(column);
      // Without minutes, the number would not be read as hours.
      if (means_no_value(part)) return index == 0 ? text + ":00" : text;
      const std::optional<double> number = parse_decimal(part);
      text += ':' + (divisor == 1 || !number ? part : fmt::to_string(*number / divisor));
    }
    return text;
  }

  std::unique_ptr<TableReader> table_;
  Joining joining_;
  std::array<std::string, 2> texts_;
};

}  // namespace

KeyFinder seeing_joined_angles(KeyFinder find_keys) {
  return [find_keys = std::move(find_keys)](const std::vector<Field>& fields) {
    const std::optional<Joining> joining = joining_of(fields);
    if (!joining) return find_keys(fields);
    std::vector<Field> all = fields;
    for (const AngleParts& angle : joining->angles) all.push_back(angle.field);
    std::vector<int> keys = find_keys(all);
    for (int& key : keys) {
      if (key >= std::ssize(fields)) key = joining->angles.at(key - fields.size()).first;
    }
    return keys;
  };
}

std::unique_ptr<TableReader> with_joined_angles(std::unique_ptr<TableReader> table) {
  std::optional<Joining> joining = joining_of(table->fields);
  if (!joining) return table;
  return std::make_unique<JoinedAngles>(std::move(table), std::move(*joining));
}

}  // namespace teravox
