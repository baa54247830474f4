// Writes a table to a file in parts, so that it need never be whole in memory.
#pragma once

#include <memory>
#include <string>

#include "common/formats/tables/table.hpp"
#include "common/host/output_file.hpp"

namespace teravox {

enum class TableFormat : std::uint8_t { csv, fits, votable };

class TableWriter {
 public:
  /// `origin` says what made the table, in the formats that have a place for that.
  TableWriter(std::unique_ptr<OutputFile> file, TableFormat format, std::string name,
              std::string origin)
      : file_(std::move(file)),
        format_(format),
        name_(std::move(name)),
        origin_(std::move(origin)) {}

  /// Every part must have the same columns. `rows` is the total over all the parts.
  void write(const Table& part, Index rows);
  /// Throws unless all the announced rows were written.
  void commit();
  /// Says whether a character was replaced because the format could not hold it.
  [[nodiscard]] bool lost_letters() const { return lost_letters_; }

 private:
  [[nodiscard]] std::string head(const Table& part, Index rows) const;

  std::unique_ptr<OutputFile> file_;
  TableFormat format_;
  std::string name_;
  std::string origin_;
  Index unwritten_ = -1;  ///< This many rows are still to come. It is -1 before the first part.
  Index data_bytes_ = 0;
  bool lost_letters_ = false;
};

}  // namespace teravox
