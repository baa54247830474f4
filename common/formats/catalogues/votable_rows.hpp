// Decodes a VOTable's values from the text of TABLEDATA or the base64 of BINARY and BINARY2.
#pragma once

#include <deque>
#include <string>
#include <variant>
#include <vector>

#include "common/formats/catalogues/table_reader.hpp"

namespace teravox {

using OwnedValue = std::variant<std::monostate, Index, float, double, std::string>;
using OwnedRow = std::vector<OwnedValue>;

/// Describes how the values of a FIELD are stored.
struct VoStorage {
  /// Throws for a datatype or an arraysize that VOTable does not define.
  VoStorage(const std::string& datatype, const std::string& arraysize);

  [[nodiscard]] OwnedValue from_text(std::string_view text) const;
  [[nodiscard]] OwnedValue from_bytes(std::string_view bytes) const;

  char letter = 'A';  ///< This is the FITS type letter, or U for two-byte characters.
  Index bits = 8;     ///< One element has this many bits.
  Index count = 1;    ///< A value has this many elements, times the stream's count if it `varies`.
  bool varies = false;
  Field::Kind kind = Field::Kind::number;
  std::string null;
};

class BinaryRows {
 public:
  /// An array such as 2x* starts with the count of its elements or, if `counts_slices` is set as
  /// for astropy's files, with the count of its pairs.
  BinaryRows(std::vector<VoStorage> columns, bool has_null_flags, bool counts_slices)
      : columns_(std::move(columns)),
        has_null_flags_(has_null_flags),
        counts_slices_(counts_slices) {}

  /// Takes the next stretch of base64, and adds the rows that it completes.
  void take(std::string_view base64, std::deque<OwnedRow>& rows);
  [[nodiscard]] bool is_between_rows() const { return bytes_.empty(); }

 private:
  /// Returns the bytes used, or 0 if the row is not all there.
  std::size_t read_row(std::string_view bytes, OwnedRow& row);

  std::vector<VoStorage> columns_;
  bool has_null_flags_;
  bool counts_slices_;
  std::string bytes_;
  std::size_t needed_ = 1;  ///< The next row is not tried again with fewer bytes than this.
  std::uint32_t pending_ = 0;
  unsigned pending_bits_ = 0;
};

}  // namespace teravox
