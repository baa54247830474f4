// Tables as they cross the network.
#pragma once

#include "common/base/error.hpp"
#include "common/formats/tables/table.hpp"
#include "common/protocol/table.pb.h"

namespace teravox {

inline wire::Table to_wire(const Table& table) {
  wire::Table message;
  for (const Column& column : table) {
    wire::Table::Column& sent = *message.add_columns();
    sent.set_name(column.name);
    sent.set_unit(column.unit);
    sent.set_ucd(column.ucd);
    sent.set_type(static_cast<wire::Table::Column::Type>(column.type));
    sent.mutable_values()->Add(column.values.begin(), column.values.end());
    sent.mutable_texts()->Add(column.texts.begin(), column.texts.end());
    sent.mutable_integers()->Add(column.integers.begin(), column.integers.end());
    sent.set_width(column.width);
    sent.set_frame(column.frame);
    message.set_rows(column.size());
  }
  return message;
}

/// Keeps the columns and their memory, for the next part of the same table.
inline void clear_rows(wire::Table& message) {
  for (wire::Table::Column& column : *message.mutable_columns()) {
    column.clear_values();
    column.clear_texts();
    column.clear_integers();
    column.clear_joined_texts();
  }
}

/// Throws unless the message has columns, and they are all equally long.
inline Table table_in(const wire::Table& message) {
  Table table;
  table.reserve(static_cast<std::size_t>(message.columns_size()));
  for (const wire::Table::Column& sent : message.columns()) {
    table.push_back({sent.name(),
                     sent.unit(),
                     {sent.values().begin(), sent.values().end()},
                     static_cast<Column::Type>(sent.type()),
                     sent.ucd(),
                     {sent.texts().begin(), sent.texts().end()},
                     sent.width(),
                     sent.frame(),
                     {sent.integers().begin(), sent.integers().end()}});
    Column& column = table.back();
    std::string_view joined = sent.joined_texts();
    for (auto end = joined.find('\0'); end != std::string_view::npos; end = joined.find('\0')) {
      column.texts.emplace_back(joined.substr(0, end));
      joined.remove_prefix(end + 1);
    }
    const bool has_texts = sent.type() == wire::Table::Column::TEXT || !column.texts.empty();
    const bool may_have_integers =
        sent.type() == wire::Table::Column::INT64 && !has_texts && sent.values().empty();
    if (!wire::Table::Column::Type_IsValid(sent.type()) || column.size() != table.front().size() ||
        (has_texts && !sent.values().empty()) || !joined.empty() ||
        (!may_have_integers && !sent.integers().empty()))
      throw Error("a table's columns are malformed");
  }
  if (table.empty()) throw Error("a table has no columns");
  return table;
}

}  // namespace teravox
