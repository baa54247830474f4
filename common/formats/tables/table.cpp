#include "common/formats/tables/table.hpp"
#include "common/astro/angles.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

namespace teravox {
namespace {

void append_csv(std::string& line, const std::string& cell) {
  // Other readers may split at any of these, or take the line for a comment.
  if (cell.find_first_of(",;\t\"\r\n#") == std::string::npos && !cell.starts_with(' ') &&
      !cell.ends_with(' ')) {
    line += cell;
  } else {
    line += '"';
    for (const char letter : cell) line.append(letter == '"' ? 2 : 1, letter);
    line += '"';
  }
  line += ',';
}

std::string guarded(const std::string& text) {
  const bool is_signed_angle = text.find_first_of("+-") == 0 && parse_angle(text);
  return starts_like_a_formula(text) && !is_signed_angle ? '\'' + text : text;
}

}  // namespace

std::string Column::text_at(Index row) const {
  if (!texts.empty()) return texts[row];
  if (std::isnan(values[row])) return "";
  return type == Type::float32 ? fmt::to_string(static_cast<float>(values[row]))
                               : fmt::to_string(values[row]);
}

const Column* find_column(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Column::name);
  return found == table.end() ? nullptr : &*found;
}

bool starts_like_a_formula(std::string_view text) {
  return !text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos;
}

std::string csv_head(const Table& table) {
  std::string line;
  for (const Column& column : table) append_csv(line, guarded(column.name));
  line.back() = '\n';
  return line;
}

std::string csv_rows(const Table& table) {
  std::string lines;
  for (Index row = 0; row < table.front().size(); ++row) {
    for (const Column& column : table)
      append_csv(lines, column.type == Column::Type::text ? guarded(column.texts[row])
                                                          : column.text_at(row));
    lines.back() = '\n';
  }
  return lines;
}

}  // namespace teravox
