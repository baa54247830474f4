#include "server/matching/carried_columns.hpp"

#include <algorithm>
#include <array>

#include "common/base/text.hpp"

namespace teravox {
namespace {

using Type = Column::Type;

/// As a number, "007" would lose its zeros, and a long identifier its last digits.
Type type_of(const std::string& cell, bool has_decimal_commas) {
  const std::string_view digits = std::string_view(cell).substr(cell.starts_with('-') ? 1 : 0);
  if (digits.find_first_not_of("0123456789") == std::string_view::npos)
    return parse_integer(cell) && (digits.size() == 1 || !digits.starts_with('0')) ? Type::int64
                                                                                   : Type::text;
  return parse_number(cell) || (has_decimal_commas && parse_decimal(cell)) ? Type::float64
                                                                           : Type::text;
}

}  // namespace

CarriedColumns::CarriedColumns(const Catalogue& catalogue, std::vector<int> columns,
                               SpillBudget memory_budget)
    : columns_(std::move(columns)), cells_(memory_budget / 2), ends_(memory_budget / 2) {
  for (const int column : columns_) {
    const Field& field = catalogue.table().fields[column];
    head_.push_back({field.name,
                     field.unit,
                     {},
                     field.kind == Field::Kind::text ? Type::text : Type::int64,
                     field.ucd,
                     {},
                     1,
                     catalogue.frame_of(column)});
  }
  const Index start = 0;
  ends_.append(&start, sizeof start);
}

void CarriedColumns::keep(const TableReader& table) {
  if (columns_.empty()) return;
  row_.clear();
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    std::string cell = table.text(columns_[index]);
    std::erase(cell, '\0');
    Column& column = head_[index];
    column.width = greater(column.width, std::ssize(cell));
    const TableValue stored = table.cell(columns_[index]);
    if (std::holds_alternative<double>(stored) || std::holds_alternative<float>(stored)) {
      if (column.type == Type::int64) column.type = Type::float64;
    } else if (column.type != Type::text && !means_no_value(cell)) {
      const Type type = type_of(cell, table.has_decimal_commas);
      if (type != Type::int64) column.type = type;
    }
    row_.append(cell).push_back('\0');
  }
  const Index end = cells_.append(row_.data(), std::ssize(row_)) + std::ssize(row_);
  ends_.append(&end, sizeof end);
}

Table CarriedColumns::head(const std::string& suffix) const {
  Table columns = head_;
  for (Column& column : columns) column.name += suffix;
  return columns;
}

void CarriedColumns::append_row(Index row, Table::iterator columns) const {
  if (columns_.empty()) return;
  std::string cells(columns_.size(), '\0');
  if (row >= 0) {
    std::array<Index, 2> span{};
    ends_.read(row * Index{sizeof(Index)}, span.data(), sizeof span);
    cells.resize(static_cast<std::size_t>(span[1] - span[0]));
    cells_.read(span[0], cells.data(), std::ssize(cells));
  }
  for (std::size_t start = 0; start < cells.size(); ++columns) {
    std::string& cell = columns->texts.emplace_back(&cells[start]);
    start += cell.size() + 1;
    if (columns->type == Type::text || parse_number(cell)) continue;
    const std::optional<double> number = parse_decimal(cell);
    cell = number ? Column{"", "", {*number}}.text_at(0) : "";
  }
}

}  // namespace teravox
