// Finds the separator and the header of a table in text, among titles, comments and units.
#pragma once

#include <span>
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

  /// If the header's names are aligned to the right, these are their ends.
  std::vector<std::size_t> column_ends = {};

  /// Reads the first record of the text. A line that is aligned with the header is cut by position,
  /// which keeps its empty values and the spaces within its names.
  void read(std::string_view text, Record& record) const;
  /// Says whether a record has one value for each column, ignoring extra empty ones at its end.
  [[nodiscard]] bool has_room_for(const Record& record) const;
  /// Says whether a record fits the columns and has something like a number in a key column.
  [[nodiscard]] bool is_data(const Record& record) const;
};

using Lines = std::span<const std::string_view>;

/// Returns a file's first lines: any comments and keywords, up to 16 MiB, and 2,000 lines more.
/// They are valid until the stream is used again.
std::vector<std::string_view> head_of(ByteStream& stream);

/// If there are no lines, the layout has no fields.
TextLayout find_layout(Lines lines, const KeyFinder& find_keys);

/// Returns a line without the marks that start a comment.
std::string_view uncommented(std::string_view line);

}  // namespace teravox
