// A table in any of the formats that people bring, read a row at a time.
#pragma once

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
  std::string frame = {};  ///< As the file declares it, such as "FK5 2000".
};

/// Text lasts until the next row.
using TableValue = std::variant<std::monostate, Index, float, double, std::string_view>;

/// The columns that a reader needs, which hold numbers or angles, or none if these fields lack
/// them. It tells the header from titles, and the wanted table from others in a file.
using KeyFinder = std::function<std::vector<int>(const std::vector<Field>& fields)>;

/// Two are read at once, and must share no cache line.
class alignas(64) TableReader {
 public:
  TableReader() = default;
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  virtual ~TableReader() = default;

  /// Moves to the next row. False at the end.
  virtual bool next() = 0;
  [[nodiscard]] virtual TableValue cell(int column) const = 0;
  /// The row's line, counted from 1, in a file of lines. Otherwise 0.
  [[nodiscard]] virtual Index line() const { return 0; }

  /// A cell as text that keeps every digit, in UTF-8. A blank is empty.
  [[nodiscard]] std::string text(int column) const;
  /// NaN for a blank, and nothing for what is no number.
  [[nodiscard]] std::optional<double> number(int column) const;
  /// "ra, dec, name".
  [[nodiscard]] std::string listed_fields() const;

  std::vector<Field> fields;
  std::string format;  ///< For people.
  bool has_decimal_commas = false;
  std::vector<std::string> warnings;  ///< Complete after the last row.
};

/// Tells the format from the content. If no table has the keys, the result has the fields of the
/// likeliest, for an error to list.
std::unique_ptr<TableReader> open_table(const std::string& path, const std::string& name,
                                        const KeyFinder& find_keys);
std::unique_ptr<TableReader> open_table(Table table);

std::unique_ptr<TableReader> open_text_table(ByteStream stream, const KeyFinder& find_keys);
std::unique_ptr<TableReader> open_fits_table(ByteStream stream, const KeyFinder& find_keys);
std::unique_ptr<TableReader> open_votable(ByteStream stream, const KeyFinder& find_keys);

/// Empty, NaN, NULL, a dash and the like.
bool means_no_value(std::string_view text);

/// A big-endian number, by its letter in a FITS table: B, I, J, K, E or D.
TableValue decode_number(char letter, const char* bytes);

}  // namespace teravox
