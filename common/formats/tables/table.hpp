// Columns of numbers and text, and their forms as CSV, as a FITS extension and as a VOTable.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "common/astro/header_cards.hpp"

namespace teravox {

inline constexpr Index blank_integer = std::numeric_limits<Index>::min();

struct Column {
  enum class Type : std::uint8_t { float64, float32, int32, int64, text };

  std::string name;
  std::string unit;
  std::vector<double> values;  ///< NaN is blank.
  Type type = Type::float64;
  std::string ucd = {};
  /// Text, and numbers that must keep every digit, go here instead of in `values`. "" is blank.
  std::vector<std::string> texts = {};
  /// If a table comes in parts, this is the length in bytes of the longest text in any part. A
  /// width above 0 also lets an int64 column hold blanks.
  Index width = 0;
  std::string frame = {};  ///< A longitude or a latitude has its frame here, as SkyFrame reads it.
  /// An int64 column may have its cells here instead, where no digit is lost.
  std::vector<Index> integers = {};

  [[nodiscard]] Index size() const {
    return std::ssize(values) + std::ssize(texts) + std::ssize(integers);
  }
  /// Returns a value as text. Numbers read back exactly, and a blank gives "".
  [[nodiscard]] std::string text_at(Index row) const;
  /// Appends the same text, for a column that has no `texts`.
  void append_number(std::string& text, Index row) const;
};

/// All columns are equally long.
using Table = std::vector<Column>;

/// Returns null if no column has this name.
const Column* find_column(const Table& table, std::string_view name);

// Each format has a head, which needs only the names and types, and then rows.

std::string csv_head(const Table& table);
/// Text that a spreadsheet would run as a formula gets an apostrophe. A signed angle does not.
std::string csv_rows(const Table& table);
inline std::string csv_text(const Table& table) { return csv_head(table) + csv_rows(table); }
/// The reader takes the apostrophe from all such text, since earlier releases gave angles one too.
bool starts_like_a_formula(std::string_view text);

/// Returns the header of a BINTABLE extension, with `cards` after the structural keys.
std::string fits_table_head(const Table& table, Index rows, const std::string& name,
                            const HeaderCards& cards);
/// FITS text is ASCII, so any other byte becomes a question mark.
std::string fits_table_rows(const Table& table);
/// Returns a whole BINTABLE extension. `as_one_row` makes each column one array, as -TAB needs.
std::string fits_table(const Table& table, const std::string& name, const HeaderCards& cards,
                       bool as_one_row = false);

std::string votable_head(const Table& table, const std::string& name,
                         const std::string& description);
std::string votable_rows(const Table& table);
inline constexpr std::string_view votable_end =
    "</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>\n";

}  // namespace teravox
