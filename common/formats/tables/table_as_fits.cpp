#include <endian.h>
#include <fmt/format.h>
#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <numeric>

#include "common/base/text.hpp"
#include "common/formats/fits_layout.hpp"
#include "common/formats/tables/table.hpp"

namespace teravox {
namespace {

using Type = Column::Type;

/// A column's cells in the bytes of a table's rows.
struct CellPlaces {
  char* first;
  Index row_bytes;
  Index rows;

  template <class ValueAt>
  void fill_big_endian(ValueAt value_at) const {
    for (Index row = 0; row < rows; ++row) {
      const auto value = value_at(row);
      if constexpr (sizeof value == 8) {
        const std::uint64_t bits = htobe64(same_bits<std::uint64_t>(value));
        std::memcpy(first + row * row_bytes, &bits, sizeof bits);
      } else {
        const std::uint32_t bits = htobe32(same_bits<std::uint32_t>(value));
        std::memcpy(first + row * row_bytes, &bits, sizeof bits);
      }
    }
  }
};

Index cell_bytes(const Column& column) {
  if (column.type == Type::float32 || column.type == Type::int32) return 4;
  if (column.type != Type::text) return 8;
  Index width = greater<Index>(1, column.width);
  for (const std::string& text : column.texts) width = greater(width, std::ssize(text));
  return width;
}

void fill_cells(const Column& column, CellPlaces places) {
  const auto number = [&](Index row) {
    return column.texts.empty() ? column.values[row]
                                : parse_number(column.texts[row]).value_or(blank);
  };
  const auto integer = [&](Index row) {
    if (!column.integers.empty()) return column.integers[row];
    if (!column.texts.empty()) return parse_integer(column.texts[row]).value_or(blank_integer);
    return std::isnan(column.values[row]) ? blank_integer : static_cast<Index>(column.values[row]);
  };
  switch (column.type) {
    case Type::float64:
      return places.fill_big_endian(number);
    case Type::float32:
      return places.fill_big_endian([&](Index row) { return static_cast<float>(number(row)); });
    case Type::int32:
      return places.fill_big_endian(
          [&](Index row) { return static_cast<std::int32_t>(number(row)); });
    case Type::int64:
      return places.fill_big_endian(integer);
    case Type::text:
      for (Index row = 0; row < places.rows; ++row)
        std::ranges::transform(
            column.texts[row], places.first + row * places.row_bytes,
            [](char letter) { return letter >= ' ' && letter <= '~' ? letter : '?'; });
  }
}

/// FITS wants letters, digits and underscores, and no two names alike in any case.
std::string legal_name(std::string name, std::vector<std::string>& taken) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  name.resize(lesser<std::size_t>(name.size(), 60));
  if (std::ranges::count(taken, upper_case(name)) > 0) name += fmt::format("_{}", taken.size() + 1);
  taken.push_back(upper_case(name));
  return name;
}

/// Each cell is an array of `repeat` numbers, unless that is 0.
HeaderCards table_header(const Table& table, Index rows, Index repeat, const std::string& name) {
  Index row_bytes = 0;
  for (const Column& column : table) row_bytes += cell_bytes(column) * greater<Index>(1, repeat);
  HeaderCards header;
  header.set_text("XTENSION", "BINTABLE");
  header.set_integer("BITPIX", 8);
  header.set_integer("NAXIS", 2);
  header.set_integer("NAXIS1", row_bytes);
  header.set_integer("NAXIS2", rows);
  header.set_integer("PCOUNT", 0);
  header.set_integer("GCOUNT", 1);
  header.set_integer("TFIELDS", std::ssize(table));
  std::vector<std::string> names;
  for (int index = 0; index < std::ssize(table); ++index) {
    const Column& column = table[index];
    const Index count = column.type == Type::text ? cell_bytes(column) : greater<Index>(1, repeat);
    header.set_text(axis_key("TTYPE", index), legal_name(column.name, names));
    header.set_text(axis_key("TFORM", index),
                    fmt::format("{}{}", count, "DEJKA"[static_cast<int>(column.type)]));
    if (!column.unit.empty()) header.set_text(axis_key("TUNIT", index), column.unit);
    if (!column.ucd.empty()) header.set_text(axis_key("TUCD", index), column.ucd);
    if (repeat > 0) header.set_text(axis_key("TDIM", index), fmt::format("(1,{})", repeat));
    if (column.type == Type::int64 && column.width > 0)
      header.set_integer(axis_key("TNULL", index), blank_integer);
  }
  header.set_text("EXTNAME", name);
  return header;
}

}  // namespace

std::string fits_table_head(const Table& table, Index rows, const std::string& name,
                            const HeaderCards& cards) {
  HeaderCards header = table_header(table, rows, 0, name);
  header.append(cards);
  return header.bytes();
}

std::string fits_table_rows(const Table& table) {
  std::vector<Index> widths(table.size());
  std::ranges::transform(table, widths.begin(), cell_bytes);
  const Index rows = table.front().size();
  const Index row_bytes = std::reduce(widths.begin(), widths.end());
  std::string bytes(static_cast<std::size_t>(rows * row_bytes), '\0');
  for (Index index = 0, offset = 0; rows > 0 && index < std::ssize(table);
       offset += widths[index++])
    fill_cells(table[index], {&bytes[offset], row_bytes, rows});
  return bytes;
}

std::string fits_table(const Table& table, const std::string& name, const HeaderCards& cards,
                       bool as_one_row) {
  const Index length = table.front().size();
  HeaderCards header =
      as_one_row ? table_header(table, 1, length, name) : table_header(table, length, 0, name);
  header.append(cards);
  std::string data;
  if (as_one_row) {
    for (const Column& column : table) data += fits_table_rows({column});
  } else {
    data = fits_table_rows(table);
  }
  data.resize(static_cast<std::size_t>(padded_to_blocks(std::ssize(data))), '\0');
  return header.bytes() + data;
}

}  // namespace teravox
