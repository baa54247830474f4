// A table in any of the formats that people bring, read a row at a time.
#pragma once

#include <endian.h>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/formats/catalogues/byte_stream.hpp"
#include "common/formats/tables/table.hpp"

namespace teravox {

struct Field {
  enum class Kind : std::uint8_t { undeclared, number, text, array };

  std::string name;
  std::string unit = {};
  std::string ucd = {};
  Kind kind = Kind::undeclared;
  std::string frame = {};  ///< This is as the file declares it, such as "FK5 2000".
};

/// A text value is valid only until the reader moves to the next row.
using TableValue = std::variant<std::monostate, Index, float, double, std::string_view>;

/// Returns the key columns: those of numbers or angles that the caller needs. It returns none if
/// the fields lack them, which tells the header from titles, and the wanted table from others.
using KeyFinder = std::function<std::vector<int>(const std::vector<Field>& fields)>;

/// Two tables are read at once, so the alignment keeps their readers off each other's cache lines.
class alignas(64) TableReader {
 public:
  TableReader() = default;
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  virtual ~TableReader() = default;

  /// Moves to the next row. Returns false at the end.
  virtual bool next() = 0;
  [[nodiscard]] virtual TableValue cell(int column) const = 0;
  /// Returns the row's line number, counted from 1, or 0 if the format has no lines.
  [[nodiscard]] virtual Index line() const { return 0; }

  /// Says whether each cell of a column is a double that plain_double() can read.
  [[nodiscard]] bool has_plain_doubles(int column) const {
    return column < std::ssize(double_offsets_) && double_offsets_[column] >= 0;
  }
  /// Returns the same value as cell(), in a fraction of the time.
  [[nodiscard]] double plain_double(int column) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, binary_row_ + double_offsets_[column], sizeof bits);
    return same_bits<double>(be64toh(bits));
  }

  /// Returns a value as UTF-8 text that keeps every digit. A blank gives "".
  [[nodiscard]] std::string text(int column) const;
  /// Returns NaN for a blank, and nothing for a value that is not a number.
  [[nodiscard]] std::optional<double> number(int column) const;
  /// Lists the columns' names for a message, as in "ra, dec, name".
  [[nodiscard]] std::string listed_fields() const;

  std::vector<Field> fields;
  std::string format;  ///< This describes the format for people to read.
  bool has_decimal_commas = false;
  std::vector<std::string> warnings;  ///< These are complete only after the last row.

 protected:
  // A format with binary rows may set these. A column of anything but big-endian doubles has -1.
  const char* binary_row_ = nullptr;
  std::vector<Index> double_offsets_;
};

/// Detects the format from the content. If no table has the key columns, the result has the fields
/// of the likeliest table, so that an error can list them.
std::unique_ptr<TableReader> open_table(const std::string& path, const std::string& name,
                                        const KeyFinder& find_keys);
std::unique_ptr<TableReader> open_table(Table table);

std::unique_ptr<TableReader> open_text_table(ByteStream stream, const KeyFinder& find_keys);
std::unique_ptr<TableReader> open_fits_table(ByteStream stream, const KeyFinder& find_keys);
std::unique_ptr<TableReader> open_votable(ByteStream stream, const KeyFinder& find_keys);

/// Says whether text stands for a missing value: it is empty, NaN, NULL, a dash or the like.
bool means_no_value(std::string_view text);

/// Decodes a big-endian number whose type has this letter in a FITS table: B, I, J, K, E or D.
TableValue decode_number(char letter, const char* bytes);

}  // namespace teravox
