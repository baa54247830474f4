// A stored cell is a byte for its kind, and then either a number in eight bytes or a text and a
// NUL.
#include "server/matching/carried_columns.hpp"

#include <fmt/compile.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "common/base/text.hpp"
#include "common/protocol/table.pb.h"

namespace teravox {
namespace {

using Type = Column::Type;

enum class CellKind : char { nothing, integer, float32, float64, text };
constexpr std::size_t number_cell_bytes = 9;
/// This is the length of -2.2250738585072014e-308.
constexpr Index longest_number_text = 24;

struct StoredCell {
  CellKind kind = CellKind::nothing;
  std::uint64_t bits = 0;  ///< A float32 is widened to a double.
  std::string_view text = {};
};

StoredCell take_cell(std::string_view& row) {
  if (row.empty()) return {};
  StoredCell cell{static_cast<CellKind>(row.front())};
  if (cell.kind == CellKind::text) {
    cell.text = row.substr(1, row.find('\0', 1) - 1);
    row.remove_prefix(cell.text.size() + 2);
  } else {
    std::memcpy(&cell.bits, &row[1], sizeof cell.bits);
    row.remove_prefix(number_cell_bytes);
  }
  return cell;
}

/// Returns the kind `text` for a value that has no binary form.
StoredCell binary_cell(const TableValue& value) {
  if (const auto* real = std::get_if<double>(&value))
    return {CellKind::float64, same_bits<std::uint64_t>(*real)};
  if (const auto* real = std::get_if<float>(&value))
    return {CellKind::float32, same_bits<std::uint64_t>(double{*real})};
  if (const auto* whole = std::get_if<Index>(&value); whole != nullptr && *whole != blank_integer)
    return {CellKind::integer, same_bits<std::uint64_t>(*whole)};
  return {std::holds_alternative<std::monostate>(value) ? CellKind::nothing : CellKind::text};
}

/// Returns the double with the same shortest digits, so that 0.1 stays 0.1.
[[gnu::noinline]] double with_digits_of(float value) {
  std::array<char, longest_number_text> digits{};
  char* const end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
  return parse_number({digits.data(), end}).value_or(blank);
}

double real_in(const StoredCell& cell) {
  const auto value = same_bits<double>(cell.bits);
  if (cell.kind == CellKind::nothing || !std::isfinite(value)) return blank;
  return cell.kind == CellKind::float64 ? value : with_digits_of(static_cast<float>(value));
}

void append_as_text(std::string& text, const StoredCell& cell, Type type) {
  if (cell.kind == CellKind::integer) {
    text += fmt::to_string(same_bits<Index>(cell.bits));
  } else if (cell.kind == CellKind::text && (type == Type::text || parse_number(cell.text))) {
    text += cell.text;
  } else {
    const double number =
        cell.kind == CellKind::text ? parse_decimal(cell.text).value_or(blank) : real_in(cell);
    if (!std::isnan(number)) text += fmt::to_string(number);
  }
}

/// As a number, "007" would lose its zeros, and a long identifier its last digits.
Type type_of(std::string_view cell, bool has_decimal_commas) {
  const std::string_view digits = cell.substr(cell.starts_with('-') ? 1 : 0);
  if (std::ranges::all_of(digits, [](char letter) { return letter >= '0' && letter <= '9'; }))
    return parse_integer(cell) && (digits.size() == 1 || !digits.starts_with('0')) ? Type::int64
                                                                                   : Type::text;
  return parse_number(cell) || (has_decimal_commas && parse_decimal(cell)) ? Type::float64
                                                                           : Type::text;
}

}  // namespace

CarriedColumns::CarriedColumns(const Catalogue& catalogue, const CarriedChoice& choice,
                               SpillBudget memory_budget)
    : as_binary_(choice.as_binary),
      rows_(memory_budget),
      row_(choice.columns.size() * number_cell_bytes, '\0') {
  for (const int column : choice.columns) {
    const Field& field = catalogue.table().fields[column];
    const bool is_text = field.kind == Field::Kind::text;
    columns_.push_back({column,
                        {field.name,
                         field.unit,
                         {},
                         is_text ? Type::text : Type::int64,
                         field.ucd,
                         {},
                         1,
                         catalogue.frame_of(column)},
                        as_binary_ && !is_text});
  }
}

void CarriedColumns::keep_row(const TableReader& table) {
  const auto keep_number = [this](CellKind kind, std::uint64_t bits) {
    char* const place = &row_[std::exchange(row_bytes_, row_bytes_ + number_cell_bytes)];
    place[0] = static_cast<char>(kind);
    std::memcpy(place + 1, &bits, sizeof bits);
  };
  row_bytes_ = 0;
  for (Carried& column : columns_) {
    if (column.may_be_binary && table.has_plain_doubles(column.source)) {
      column.has_reals = true;
      keep_number(CellKind::float64, same_bits<std::uint64_t>(table.plain_double(column.source)));
      continue;
    }
    const TableValue value = table.cell(column.source);
    const StoredCell cell = binary_cell(value);
    if (cell.kind == CellKind::float64 || cell.kind == CellKind::float32) column.has_reals = true;
    if (cell.kind == CellKind::text || !column.may_be_binary) {
      keep_text(table, value, column);
      continue;
    }
    if (cell.kind == CellKind::integer) column.has_integers = true;
    keep_number(cell.kind, cell.bits);
  }
  rows_.add({row_.data(), row_bytes_});
}

void CarriedColumns::keep_text(const TableReader& table, const TableValue& value, Carried& column) {
  const auto* const given = std::get_if<std::string_view>(&value);
  const bool is_plain = given != nullptr && std::ranges::all_of(*given, [](unsigned char letter) {
                          return letter > 0 && letter < 128;
                        });
  std::string converted;
  if (!is_plain) {
    converted = table.text(column.source);
    std::erase(converted, '\0');
  }
  const std::string_view cell = is_plain ? *given : converted;
  column.has_texts = true;
  column.head.width = greater(column.head.width, std::ssize(cell));
  if (given != nullptr && column.head.type != Type::text && !means_no_value(cell)) {
    const Type type = type_of(cell, table.has_decimal_commas);
    if (type != Type::int64) column.head.type = type;
  }
  // Any numbers that follow in the row find their room made.
  const std::size_t room = row_bytes_ + cell.size() + 2 + columns_.size() * number_cell_bytes;
  if (row_.size() < room) row_.resize(room);
  row_[row_bytes_++] = static_cast<char>(CellKind::text);
  row_bytes_ += cell.copy(&row_[row_bytes_], cell.size());
  row_[row_bytes_++] = '\0';
}

Table CarriedColumns::head(const std::string& suffix) const {
  Table table;
  for (const Carried& column : columns_) {
    Column& head = table.emplace_back(column.head);
    head.name += suffix;
    if (head.type == Type::int64 && column.has_reals) head.type = Type::float64;
    if (column.may_be_binary && !column.is_binary() && (column.has_reals || column.has_integers))
      head.width = greater(head.width, longest_number_text);
  }
  return table;
}

void CarriedColumns::append_row(std::string_view row, wire::Table& part, int first_column) const {
  auto target = part.mutable_columns()->begin() + first_column;
  for (const Carried& column : columns_) {
    const StoredCell cell = take_cell(row);
    wire::Table::Column& sent = *target++;
    if (!as_binary_) {
      append_as_text(*sent.add_texts(), cell, column.head.type);
    } else if (!column.is_binary()) {
      append_as_text(*sent.mutable_joined_texts(), cell, column.head.type);
      sent.mutable_joined_texts()->push_back('\0');
    } else if (column.has_reals) {
      sent.add_values(real_in(cell));
    } else {
      sent.add_integers(cell.kind == CellKind::integer ? same_bits<Index>(cell.bits)
                                                       : blank_integer);
    }
  }
}

}  // namespace teravox
