// Finds the separator and the header of a table in text, among titles, comments and units.
#pragma once

#include "common/formats/catalogues/table_reader.hpp"
#include "common/formats/catalogues/text_records.hpp"

namespace teravox {

struct TextLayout {
  char separator = ',';
  std::vector<Field> fields;
  std::vector<int> keys;
  std::size_t data_start = 0;
  Index data_line = 1;
  bool has_decimal_commas = false;
  Index rival_line = 0;  ///< If not 0, the comment on this line could be the header too.

  /// Says whether a record has one value for each column, ignoring extra empty ones at its end.
  [[nodiscard]] bool has_room_for(const Record& record) const;
  /// Says whether a record fits the columns and has something like a number in a key column.
  [[nodiscard]] bool is_data(const Record& record) const;
};

/// `text` is the start of a file. If it has no lines, the layout has no fields.
TextLayout find_layout(std::string_view text, const KeyFinder& find_keys);

/// Returns a line without the marks that start a comment.
std::string_view uncommented(std::string_view line);

}  // namespace teravox
