// The owner of a CFITSIO handle. One thread uses it at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/astro/header_cards.hpp"
#include "common/geometry/box.hpp"
#include "common/host/descriptor.hpp"

namespace teravox {

class FitsHandle {
 public:
  /// CFITSIO sees only the descriptor, so none of its rules for file names apply. The descriptor
  /// must outlive the handle. `name` is what errors call the file.
  FitsHandle(const Descriptor& file, std::string name);
  FitsHandle(const FitsHandle&) = delete;
  FitsHandle& operator=(const FitsHandle&) = delete;
  ~FitsHandle();

  /// HDUs count from 0. Returns false if there is no such HDU, or it cannot be read.
  bool move_to(int hdu);

  /// Moves to the table with this EXTNAME and EXTVER, or returns false.
  bool move_to(const std::string& name, int version);

  /// Names the damaged header that a move could not pass, and its fault. It is otherwise empty.
  [[nodiscard]] const std::string& damage() const { return damage_; }

  // The functions below work on the current HDU.

  /// Returns the length of each axis. The list is empty for a table or an image with no data.
  [[nodiscard]] std::vector<Index> image_axes();
  [[nodiscard]] bool is_tile_compressed();
  /// For a tile-compressed image, BITPIX and NAXIS are those of the image, not of its table.
  [[nodiscard]] HeaderCards header();
  /// Returns a keyword's value as it is stored, or "" if it is missing.
  [[nodiscard]] std::string keyword(const std::string& key);
  /// Returns the bytes of the file that the data occupy, without their padding.
  [[nodiscard]] Range data_bytes();

  /// Returns up to `most_bytes` of a compressed tile, as it is stored. Rows count from 0.
  [[nodiscard]] std::string compressed_tile(Index row, Index most_bytes);
  /// Reads a range of each axis, scaled, with nulls as NaN.
  void read_compressed(const std::vector<Range>& ranges, float* values);

  struct Column {
    std::vector<double> values;
    std::string unit;
  };
  /// Returns the first number in each row of a column, or nothing if there is no such column.
  [[nodiscard]] std::optional<Column> column(const std::string& name);

  struct Array {
    std::vector<Index> shape;
    std::vector<double> values;
  };
  /// Returns the array in the first row of a column, or nothing if it cannot be read.
  [[nodiscard]] std::optional<Array> array(const std::string& name);

 private:
  struct File;
  bool enter(int hdu);
  bool enter_next_unchecked();
  HeaderCards stored_header();
  void check(int status, const char* action) const;
  [[nodiscard]] int column_number(const std::string& name);

  std::string name_;
  int descriptor_;
  std::unique_ptr<File> file_;
  int checked_hdus_ = 1;  ///< CFITSIO is never moved beyond these.
  std::string damage_;
};

}  // namespace teravox
