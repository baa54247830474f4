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
  /// CFITSIO sees only the descriptor, so none of its rules for file names apply. `name` is what
  /// errors call the file.
  FitsHandle(const Descriptor& file, std::string name);
  FitsHandle(const FitsHandle&) = delete;
  FitsHandle& operator=(const FitsHandle&) = delete;
  ~FitsHandle();

  /// HDUs count from 0. False if there is no such HDU, or it cannot be read.
  bool move_to(int hdu);

  /// The same for a binary table with this EXTNAME and EXTVER.
  bool move_to(std::string name, int version);

  // The rest is about the current HDU.

  /// The length of each axis. Empty for a table, and for an image with no data.
  [[nodiscard]] std::vector<Index> image_axes();
  [[nodiscard]] bool is_tile_compressed();
  /// For a tile-compressed image, BITPIX and NAXIS are those of the image, not of its table.
  [[nodiscard]] HeaderCards header();
  /// A keyword as stored. Empty if it is missing.
  [[nodiscard]] std::string keyword(const std::string& key);
  /// Where the data lie in the file, without their padding.
  [[nodiscard]] Range data_bytes();

  /// Reads a range of each axis, scaled, with nulls as NaN.
  void read_compressed(const std::vector<Range>& ranges, float* values);

  struct Column {
    std::vector<double> values;
    std::string unit;
  };
  /// The first number in each row. Nothing if there is no such column.
  [[nodiscard]] std::optional<Column> column(const std::string& name);

  struct Array {
    std::vector<Index> shape;
    std::vector<double> values;
  };
  /// Returns the array in the first row of a column, or nothing if it cannot be read.
  [[nodiscard]] std::optional<Array> array(const std::string& name);

 private:
  struct File;
  HeaderCards stored_header();
  void check(int status, const char* action) const;
  [[nodiscard]] int column_number(const std::string& name);

  std::string name_;
  std::unique_ptr<File> file_;
};

}  // namespace teravox
