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
    sent.set_width(column.width);
    sent.set_frame(column.frame);
    message.set_rows(column.size());
  }
  return message;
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
                     sent.frame()});
    const bool has_texts = sent.type() == wire::Table::Column::TEXT || !sent.texts().empty();
    if (!wire::Table::Column::Type_IsValid(sent.type()) ||
        table.back().size() != table.front().size() || (has_texts && !sent.values().empty()))
      throw Error("a table's columns are malformed");
  }
  if (table.empty()) throw Error("a table has no columns");
  return table;
}

}  // namespace teravox
