// The cells of a catalogue that go into the table of pairs, kept digit for digit.
#pragma once

#include <string>
#include <vector>

#include "common/formats/catalogues/table_reader.hpp"
#include "server/matching/spill.hpp"

namespace teravox {

class CarriedColumns {
 public:
  CarriedColumns(const TableReader& table, std::vector<int> columns, Index memory_budget);

  /// The table's current row.
  void keep(const TableReader& table);

  /// Without rows, and of the narrowest types that hold every cell.
  [[nodiscard]] Table head(const std::string& suffix) const;
  /// Adds a row's cells to columns made by head(). Those of row -1 are blank.
  void append_row(Index row, Table::iterator columns) const;

 private:
  std::vector<int> columns_;
  Table head_;
  Spill cells_;
  Spill ends_;
  std::string row_;
};

}  // namespace teravox
