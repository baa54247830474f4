#include "viewer/files/seed_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalogues/column_roles.hpp"
#include "common/geometry/particle.hpp"

namespace teravox {
namespace {

std::vector<int> seed_columns(const std::vector<Field>& fields) {
  std::vector<int> columns;
  for (const char* name : {"x", "y", "z"}) {
    const std::optional<int> column = column_named(fields, name);
    if (!column) return {};
    columns.push_back(*column);
  }
  return columns;
}

}  // namespace

std::vector<double> read_seeds(const std::string& path, std::vector<std::string>& warnings) {
  const auto table = open_table(path, path, seed_columns);
  const std::vector<int> columns = seed_columns(table->fields);
  if (columns.empty())
    throw Error(
        fmt::format("{} needs the columns x, y and z; it has {}", path, table->listed_fields()));
  for (const int column : columns) {
    const Field& field = table->fields[column];
    const std::string unit = letters_and_digits(field.unit);
    if (!unit.empty() && !unit.starts_with("pix") && !unit.starts_with("vox") &&
        !unit.starts_with("chan"))
      throw Error(fmt::format("{}: the column '{}' is in '{}', and seeds are in voxels", path,
                              field.name, field.unit));
  }
  std::vector<double> seeds;
  Index empty_rows = 0;
  for (Index row = 0; table->next(); ++row) {
    // A spreadsheet writes an empty row as its separators.
    if (std::ranges::all_of(columns, [&](int column) { return table->text(column).empty(); })) {
      ++empty_rows;
      continue;
    }
    if (std::ssize(seeds) == 3 * most_seeds)
      throw Error(fmt::format("{} has over {} seeds", path, most_seeds));
    for (const int column : columns) {
      if (!std::isfinite(seeds.emplace_back(table->number(column).value_or(blank))))
        throw Error(fmt::format("{}: row {}, column '{}': '{}' is not a number of voxels", path,
                                row, table->fields[column].name, table->text(column)));
    }
  }
  if (seeds.empty()) throw Error(path + " has no rows, so there is nothing to trace");
  warnings = table->warnings;
  if (empty_rows > 0)
    warnings.push_back(fmt::format("{}: rows without x, y and z give no line, and there are {}",
                                   path, empty_rows));
  return seeds;
}

}  // namespace teravox
