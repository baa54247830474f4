#include "common/formats/tables/table.hpp"
#include "common/astro/angles.hpp"

#include <fmt/compile.h>
#include <algorithm>
#include <array>
#include <cmath>

namespace teravox {
namespace {

void append_csv(std::string& line, const std::string& cell) {
  // Other readers may split at any of these, or take the line for a comment.
  const auto needs_quotes = [](char letter) {
    return letter == ',' || letter == ';' || letter == '\t' || letter == '"' || letter == '\r' ||
           letter == '\n' || letter == '#';
  };
  if (std::ranges::none_of(cell, needs_quotes) && !cell.starts_with(' ') && !cell.ends_with(' ')) {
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
  std::string text;
  append_number(text, row);
  return text;
}

void Column::append_number(std::string& text, Index row) const {
  const auto append = [&text](auto number) {
    std::array<char, 32> digits{};
    const char* const end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), number);
    text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
  };
  if (!integers.empty()) {
    if (integers[row] != blank_integer) append(integers[row]);
    return;
  }
  const double value = values[row];
  if (std::isnan(value)) return;
  if (type == Type::float32) return append(static_cast<float>(value));
  // A count has the same digits as an integer, which are quicker to find.
  if (type != Type::float64 && value > 0 && value < 1e15 &&
      static_cast<double>(static_cast<Index>(value)) == value)
    return append(static_cast<Index>(value));
  append(value);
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
    for (const Column& column : table) {
      if (column.texts.empty()) {
        column.append_number(lines, row);
        lines += ',';
      } else if (column.type == Column::Type::text && starts_like_a_formula(column.texts[row])) {
        append_csv(lines, guarded(column.texts[row]));
      } else {
        append_csv(lines, column.texts[row]);
      }
    }
    lines.back() = '\n';
  }
  return lines;
}

}  // namespace teravox
